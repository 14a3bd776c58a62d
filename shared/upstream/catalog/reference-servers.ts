import { localLaunch, reviewed, type CatalogEntry } from './catalog-entry.ts';

const maker = 'Model Context Protocol project';
const DOCS = 'https://github.com/modelcontextprotocol/servers/tree/main/src';

export const REFERENCE_SERVERS: CatalogEntry[] = [
  {
    name: 'filesystem',
    title: 'Filesystem',
    description: 'Read, search and edit the files in one folder.',
    maker,
    docsUrl: `${DOCS}/filesystem`,
    launch: localLaunch('npx', ['-y', '@modelcontextprotocol/server-filesystem@2026.8.31', '{{folder}}']),
    inputs: [{ key: 'folder', label: 'Folder', kind: 'folder', help: 'It can reach nothing outside this.' }],
    perAgent: false,
    tools: {
      ...reviewed(
        'read',
        ['untrusted'],
        `read_file read_text_file read_media_file read_multiple_files list_directory list_directory_with_sizes
        directory_tree search_files`,
      ),
      ...reviewed('read', [], 'get_file_info list_allowed_directories'),
      ...reviewed('write', [], 'write_file create_directory move_file'),
      // It answers with a diff, which quotes the file.
      ...reviewed('write', ['untrusted'], 'edit_file'),
    },
    hints: { destructive: /^(?:write|edit|move)_file$/, openWorld: false },
  },
  {
    name: 'memory',
    title: 'Memory',
    description: 'A knowledge graph that agents keep between conversations.',
    maker,
    docsUrl: `${DOCS}/memory`,
    launch: localLaunch('npx', ['-y', '@modelcontextprotocol/server-memory@2026.8.31']),
    inputs: [],
    perAgent: false,
    tools: {
      // An agent can store untrusted content here for a later conversation.
      ...reviewed('read', ['untrusted'], 'read_graph search_nodes open_nodes'),
      ...reviewed('write', [], 'create_entities create_relations add_observations'),
      ...reviewed('destroy', [], 'delete_entities delete_observations delete_relations'),
    },
    hints: { destructive: /^delete_/, openWorld: false },
  },
  {
    name: 'git',
    title: 'Git',
    description: 'Read the history of one repository, stage and commit.',
    maker,
    docsUrl: `${DOCS}/git`,
    launch: localLaunch('uvx', ['mcp-server-git==2026.10.19', '--repository', '{{folder}}']),
    inputs: [{ key: 'folder', label: 'Repository', kind: 'folder', help: 'The folder that holds .git.' }],
    perAgent: false,
    tools: {
      ...reviewed(
        'read',
        ['untrusted'],
        'git_status git_diff git_diff_staged git_diff_unstaged git_log git_show git_branch',
      ),
      ...reviewed('write', [], 'git_add git_commit git_reset git_create_branch git_checkout'),
    },
  },
  {
    name: 'fetch',
    title: 'Fetch',
    description: 'Read a web page as Markdown.',
    maker,
    docsUrl: `${DOCS}/fetch`,
    launch: localLaunch('uvx', ['mcp-server-fetch==2026.10.24']),
    inputs: [],
    perAgent: false,
    hosts: ['*'],
    tools: reviewed('read', ['untrusted', 'outbound'], 'fetch'),
  },
  {
    name: 'time',
    title: 'Time',
    description: 'Tell the time, and convert it between time zones.',
    maker,
    docsUrl: `${DOCS}/time`,
    launch: localLaunch('uvx', ['mcp-server-time==2026.10.19']),
    inputs: [],
    perAgent: false,
    tools: reviewed('read', [], 'get_current_time convert_time'),
  },
  {
    name: 'thinking',
    title: 'Sequential Thinking',
    description: 'A scratchpad for working through a problem in steps.',
    maker,
    docsUrl: `${DOCS}/sequentialthinking`,
    launch: localLaunch('npx', ['-y', '@modelcontextprotocol/server-sequential-thinking@2026.8.31']),
    inputs: [],
    perAgent: true,
    tools: reviewed('read', [], 'sequentialthinking'),
    hints: { destructive: null, openWorld: false },
  },
];

import { NO_GRANTS } from '#shared/grants.ts';
import { BLANK_TOOL, type Param, type ToolDefinition } from '#shared/tool-definition.ts';

export interface Template {
  id: 'module' | 'function' | 'note' | 'json' | 'api' | 'program';
  title: string;
  summary: string;
  tool: ToolDefinition;
}

function text(name: string, description: string, testValue: string): Param {
  return { name, type: 'STRING', required: true, description, testValue };
}

export const TEMPLATES: Template[] = [
  {
    id: 'module',
    title: 'A TypeScript module',
    summary: 'Its schemas, grants and tests are all in the code, with defineTool.',
    tool: {
      ...BLANK_TOOL,
      name: 'count_words',
      description: 'Counts the words in a text.',
      codeType: 'Typescript',
      code: `import { defineTool } from 'gatehouse/tool';

export default defineTool({
  name: 'count_words',
  description: 'Counts the words in a text.',
  // JSON Schema, or zod
  input: {
    type: 'object',
    properties: { text: { type: 'string' } },
    required: ['text'],
  },
  grants: {},
  tests: [{ args: { text: 'one two' }, expect: { words: 2 } }],
  run({ text }) {
    return { words: text.match(/\\S+/g)?.length ?? 0 };
  },
});
`,
      module: { entry: 'tool.ts', files: {}, packages: [], bundle: '' },
      inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
      tests: [{ name: '', arguments: { text: 'one two' }, expected: { words: 2 } }],
    },
  },
  {
    id: 'function',
    title: 'A pure function',
    summary: 'Computes a result from its arguments, with no network or file access.',
    tool: {
      ...BLANK_TOOL,
      name: 'reading_time',
      description: 'Counts the words of a text and estimates the minutes it takes to read.',
      params: [text('text', 'The text to measure', 'The quick brown fox')],
      code: `const words = text.match(/\\S+/g) ?? [];

return {
  words: words.length,
  minutes: Math.ceil(words.length / 230),
};
`,
      tests: [{ name: 'Empty text', arguments: { text: '' }, expected: { words: 0, minutes: 0 } }],
    },
  },
  {
    id: 'note',
    title: 'Save a note to a file',
    summary: 'Writes in the workspace, after you approve each call.',
    tool: {
      ...BLANK_TOOL,
      name: 'save_note',
      description: 'Saves a note as a Markdown file in the notes folder of the workspace.',
      params: [
        text('title', 'Becomes the heading and the file name', 'Shopping list'),
        text('text', 'The body of the note, in Markdown', 'Milk and eggs'),
      ],
      code: `const words = title.toLowerCase().match(/[\\p{L}\\p{N}]+/gu);
if (!words) throw new Error('The title needs a word.');

const path = \`notes/\${words.join('-')}.md\`;
safety.fs.writeText(path, \`# \${title}\\n\\n\${text}\\n\`);
return \`Saved \${path}\`;
`,
      grants: { ...NO_GRANTS, fileWrite: true },
    },
  },
  {
    id: 'json',
    title: 'Fetch public JSON',
    summary: 'Reads from one named host, and returns only what matters.',
    tool: {
      ...BLANK_TOOL,
      name: 'repo_stars',
      description: 'Returns the stars and open issues of a public GitHub repository.',
      params: [text('owner', 'The user or organisation', 'nodejs'), text('repo', 'The repository', 'node')],
      code: `const path = [owner, repo].map(encodeURIComponent).join('/');
const response = await fetch(\`https://api.github.com/repos/\${path}\`, {
  headers: { 'user-agent': 'gatehouse' },
});
if (!response.ok) throw new Error(\`GitHub answered \${response.status}.\`);

const found = response.json();
return { stars: found.stargazers_count, openIssues: found.open_issues_count };
`,
      grants: { ...NO_GRANTS, networkMode: 'allowlist', hostsAllow: ['api.github.com'], readOnly: true },
    },
  },
  {
    id: 'api',
    title: 'An internal API with a key',
    summary: 'Calls your own service with a secret that agents never see.',
    tool: {
      ...BLANK_TOOL,
      name: 'find_order',
      description: 'Looks up an order by its number.',
      params: [text('id', 'The order number', '1001')],
      variables: [
        { name: 'baseUrl', value: 'https://api.example.com' },
        { name: 'apiKey', value: '${INTERNAL_API_KEY}' },
      ],
      code: `// Point baseUrl at your service, and list its host under Access.
const url = \`\${baseUrl}/orders/\${encodeURIComponent(id)}\`;
const response = await fetch(url, {
  headers: { authorization: \`Bearer \${apiKey}\` },
});
if (response.status === 404) return \`There is no order \${id}.\`;
if (!response.ok) throw new Error(\`The API answered \${response.status}.\`);

return response.json();
`,
      grants: { ...NO_GRANTS, networkMode: 'allowlist', hostsAllow: ['api.example.com'], readOnly: true },
    },
  },
  {
    id: 'program',
    title: 'Run a program',
    summary: 'Runs one exact command with no shell. You approve every call.',
    tool: {
      ...BLANK_TOOL,
      name: 'git_status',
      description: 'Shows the branch and the changed files of the Git repository in the workspace.',
      code: `// It runs in the tool's root folder. Change that under Access.
const git = safety.exec('git', ['status', '--short', '--branch']);

return git.code === 0 ? git.stdout : \`Git said: \${git.stderr}\`;
`,
      grants: { ...NO_GRANTS, commands: ['git status --short --branch'] },
    },
  },
];

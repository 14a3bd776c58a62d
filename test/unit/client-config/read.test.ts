import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { readClientConfig } from '../../../electron/clients/config/read.ts';

const read = (config, projectDir: string | null = null) =>
  readClientConfig(typeof config === 'string' ? config : JSON.stringify(config), {
    home: '/home/me',
    projectDir,
  });
const one = (entry, projectDir: string | null = null) =>
  read({ mcpServers: { docs: entry } }, projectDir).servers[0];
const notesOf = (server) => server.notes.map(({ kind, text }) => `${kind}: ${text}`).join('\n');
const NPX = { command: 'npx', args: ['-y', 'docs'] };
const URL = 'https://example.com/mcp';

describe('where the servers are', () => {
  it.each([
    ['mcpServers', { mcpServers: { docs: NPX } }],
    ["VS Code's mcp.json", { inputs: [], servers: { docs: { type: 'stdio', ...NPX } } }],
    ["VS Code's settings", { 'editor.tabSize': 2, mcp: { servers: { docs: NPX } } }],
    ["VS Code's workspace file", { folders: [], settings: { mcp: { servers: { docs: NPX } } } }],
    ['a snippet', { docs: NPX }],
    ['a snippet without braces', `"docs": ${JSON.stringify(NPX)},`],
    ['a list', { mcpServers: [{ name: 'docs', ...NPX }] }],
    ['other letter case', { MCPServers: { docs: { Command: 'npx', Args: ['-y', 'docs'] } } }],
    [
      'JSON as it is typed',
      '\uFEFF// mine\r\n{"mcpServers": {"//": "x", /* a */ "docs": {"command": "npx", "args": ["-y", "docs",],},},}\r\n',
    ],
    [
      'TOML',
      '\uFEFF# mine\r\nmodel = "x"\r\n[mcp_servers.docs]\r\ncommand = "npx"\r\nargs = [\r\n"-y", \'docs\',\r\n]\r\n',
    ],
    ['a fenced snippet', `\`\`\`json\r\n${JSON.stringify({ docs: NPX })}\r\n\`\`\`\r\n`],
    ['TOML from a page', '[mcp_servers.docs]\rcommand\u00A0=\u00A0"npx"\rargs = ["-y", "docs"]'],
    ['a whole command line', { mcpServers: { docs: { command: 'npx -y docs' } } }],
    ['half a command line', { mcpServers: { docs: { command: 'npx -y', args: ['docs'] } } }],
    ['arguments as one text', { mcpServers: { docs: { command: 'npx', args: '-y docs' } } }],
    ['nulls', { mcpServers: { gone: null, docs: { ...NPX, env: null, cwd: null, url: null } } }],
  ])('reads %s', (_, config) => {
    const launch = { transport: 'stdio', ...NPX, env: [], cwd: null };
    expect(read(config)).toMatchObject({ servers: [{ name: 'docs', launch, notes: [] }], problems: [] });
  });

  it.each([
    '',
    ' \r\n',
    '\uFEFF',
    '// none',
    '{}',
    '{"mcpServers": null}',
    'model = "x"',
    '{"a": 1, "statusLine": {"command": "x"}}',
  ])('finds none in %j', (text) => expect(read(text)).toEqual({ servers: [], problems: [] }));

  it("reads Claude Code's projects, each in its own folder", () => {
    const projects = {
      '/a': { mcpServers: { docs: NPX }, disabledMcpServers: ['docs'] },
      '/b': { history: [] },
    };
    expect(read({ mcpServers: { docs: NPX }, projects }).servers).toMatchObject([
      { name: 'docs', section: null, disabled: false, launch: { cwd: null } },
      { name: 'docs-2', entry: 'docs', section: '/a', disabled: true, launch: { cwd: '/a' } },
    ]);
  });

  it('tidies names, and never takes one that is fine', () => {
    const entries = [
      'My Docs',
      'my-docs',
      'local',
      '@scope/café',
      'github.com/some-owner/some-long-server',
      '文档',
      '__proto__',
    ];
    const { servers } = read({ mcpServers: Object.fromEntries(entries.map((name) => [name, NPX])) });
    expect(servers.map(({ name }) => name)).toEqual([
      'My-Docs-2',
      'my-docs',
      'local-server',
      'scope-cafe',
      'some-long-server',
      'server',
      'proto__',
    ]);
  });
});

describe('a remote server', () => {
  it.each([
    [{ url: URL }, 'http'],
    [{ httpUrl: URL }, 'http'],
    [{ serverUrl: URL }, 'http'],
    [{ type: 'streamable-http', url: URL }, 'http'],
    [{ type: 'SSE', url: URL }, 'sse'],
    [{ command: 'npx', args: ['-y', 'mcp-remote@latest', URL, '3334'] }, 'http'],
    [{ command: 'cmd', args: ['/c', 'npx', 'mcp-remote', URL, '--transport', 'sse-only'] }, 'sse'],
  ])('is read from %j', (entry, transport) => {
    expect(one(entry).launch).toEqual({ transport, url: URL, headers: [], oauth: {} });
  });

  it('takes a header as it was copied from a page', () => {
    const { launch } = one({ url: URL, headers: { Authorization: 'Bearer\u00A0abc\n' } });
    expect(launch).toMatchObject({ headers: [{ value: 'Bearer abc' }] });
  });

  it("takes Codex's headers", () => {
    const toml = `[mcp_servers.docs]\nurl = "${URL}"\nbearer_token_env_var = "DOCS_TOKEN"\nenabled = false\nhttp_headers = { X-Region = "eu" }\n[mcp_servers.docs.env_http_headers]\nX-Team = "TEAM"`;
    const headers = [
      { name: 'X-Region', value: 'eu', secret: false },
      { name: 'X-Team', value: '${TEAM}', secret: false },
      { name: 'Authorization', value: 'Bearer ${DOCS_TOKEN}', secret: true },
    ];
    expect(read(toml).servers).toMatchObject([{ disabled: true, launch: { headers } }]);
  });

  it.each([
    { auth: { CLIENT_ID: 'id', CLIENT_SECRET: '${env:S}', scopes: ['a', 'b'] } },
    { oauth: { clientId: 'id', clientSecret: '${S}', scopes: 'a b' } },
  ])('takes the OAuth client in %j', (client) => {
    expect(one({ url: URL, ...client }).launch).toMatchObject({
      oauth: { clientId: 'id', clientSecret: '${S}', scope: 'a b' },
    });
  });

  it('takes the headers of mcp-remote from its variables, and keeps a wrapper that does more', () => {
    const wrapper = {
      command: 'npx',
      args: ['mcp-remote', URL, '--header', 'Authorization:${AUTH}'],
      env: { AUTH: 'Bearer abc' },
    };
    expect(one(wrapper).launch).toMatchObject({
      headers: [{ name: 'Authorization', value: 'Bearer abc', secret: true }],
    });
    expect(one({ ...wrapper, args: [...wrapper.args, '--ignore-tool', 'drop'] }).launch.transport).toBe(
      'stdio',
    );
    expect(one({ ...wrapper, env: { ...wrapper.env, HTTPS_PROXY: 'proxy' } }).launch.transport).toBe('stdio');
  });
});

describe('variables', () => {
  it.each([
    ['${env:TOKEN}', '${TOKEN}'],
    ['$MY_TOKEN', '${MY_TOKEN}'],
    ['$HOME/notes', '${HOME}/notes'],
    [String.raw`%APPDATA%\notes`, '${APPDATA}\\notes'],
    ['${PORT:-80}', '${PORT:-80}'],
    ['${workspaceFolder}${/}${workspaceFolderBasename}', '/code/app/app'],
    ['${userHome}/notes', '/home/me/notes'],
    ['pa$SWORD', 'pa$SWORD'],
    ['$2b$10$ABC', '$2b$10$ABC'],
    ['$ECRET1', '$ECRET1'],
    [8080, '8080'],
    [false, 'false'],
  ])('turn %s into %s', (written, value) => {
    expect(
      one({ command: 'run', args: [written], env: { A: written, B: null } }, '/code/app').launch,
    ).toMatchObject({ args: [value], env: [{ name: 'A', value }] });
  });

  it('are left to the shell in its script', () => {
    const entry = { command: 'bash', args: ['-c', 'run $MY_DIR ${OWN} ${env:OTHER}'], env: { OWN: 'x' } };
    expect(one(entry).launch).toMatchObject({ args: ['-c', 'run $MY_DIR $OWN ${OTHER}'] });
  });

  it('that VS Code asks for become secrets named after the server', () => {
    const inputs = [
      { id: 'api-key', description: 'Your key', password: true },
      { id: 'region', default: 'eu' },
    ];
    const [server] = read({
      inputs,
      servers: { docs: { command: 'run', env: { K: '${input:api-key}', R: '${input:region}' } } },
    }).servers;
    const env = [
      { value: '${DOCS_API_KEY}', secret: true },
      { value: '${DOCS_REGION:-eu}', secret: false },
    ];
    expect(server.launch).toMatchObject({ env });
    expect(notesOf(server)).toContain(
      'action: The client asked you for "Your key". Store it with "gatehouse secret set DOCS_API_KEY".',
    );
  });

  it('that Codex passes on become references', () => {
    expect(read('[mcp_servers.a]\ncommand = "run"\nenv_vars = ["HOST"]').servers[0].launch).toMatchObject({
      env: [{ name: 'HOST', value: '${HOST}' }],
    });
  });
});

describe('paths', () => {
  it.each([
    String.raw`C:\Program Files\nodejs\node.exe`,
    '/Applications/My App.app/server',
    '/opt/My App - beta/server',
  ])('keep %s as one program', (command) =>
    expect(one({ command }).launch).toMatchObject({ command, args: [] }),
  );

  it('are resolved against the home and the project', () => {
    expect(one({ command: '~/bin/node a.js', cwd: './tools', envFile: '.env' }, '/app')).toMatchObject({
      launch: { command: '/home/me/bin/node', args: ['a.js'], cwd: '/app/tools' },
      envFile: '/app/.env',
    });
  });
});

it.each([
  [{ command: 'run', env: { API_KEY: '<your key>' } }, 'action: API_KEY still holds a placeholder'],
  [{ command: 'run', args: ['${workspaceFolder}'] }, 'action: ${PROJECT_FOLDER} stands for the project'],
  [{ command: 'run', args: ['${config:python.path}'] }, 'which only the client can fill in'],
  [{ command: 'node', args: ['dist/server.js'] }, 'action: It uses a relative path'],
  [{ command: 'run', excludeTools: ['drop'] }, 'action: The client leaves out these tools: drop'],
  [{ command: 'run', enabled_tools: ['get'] }, 'action: The client uses only these tools: get'],
  [{ url: URL, headersHelper: 'sign' }, 'action: The client runs a command to get its headers'],
  [{ url: `${URL}?k=\${env:AWS_SECRET}` }, 'info: It is given AWS_SECRET'],
  [{ command: 'run', disabled: true }, 'info: It is disabled'],
])('notes what needs the user in %j', (entry, note) => expect(notesOf(one(entry))).toContain(note));

describe('what cannot be read', () => {
  it.each([
    [{}, 'neither a "command" nor a "url"'],
    ['npx', 'neither a "command" nor a "url"'],
    [{ command: ' ' }, '"command" is empty'],
    [{ command: 'a | b' }, 'needs a shell'],
    [{ command: 'run', args: [{}] }, 'item 1 of "args" must be text'],
    [{ command: 'run', env: 'A=1' }, '"env" must be a table'],
    [{ command: 'run', url: URL }, 'both a "command" and a URL'],
    [{ type: 'ws', url: URL }, 'use stdio, http or sse'],
    [{ command: 'run', cwd: 'x'.repeat(33_000) }, 'over the limit of 32 KB'],
    [{ command: 'run', env: { ID: 2 ** 60 } }, 'ID in "env" must be text in quotes'],
    [{ command: 'run', args: ['a\0'] }, 'holds a NUL character'],
    [{ url: URL, headers: { Key: 'a\nb' } }, 'the header Key holds a line break'],
    [{ url: 'example.com' }, 'must start with https://'],
    [{ url: URL, bearer_token_env_var: `ghp_${'a1B2'.repeat(9)}` }, 'the name of a variable'],
  ])('is named, and stops no other: case %$', (bad, problem) => {
    const { servers, problems } = read({ mcpServers: { bad, docs: NPX } });
    expect(servers).toMatchObject([{ name: 'docs' }]);
    expect(problems).toEqual([expect.stringMatching(/^bad: /)]);
    expect(problems[0]).toContain(problem);
  });

  it.each(['{\n"token": "hunter2" "a": 1}', '[a]\ntoken = hunter2'])(
    'has its line given and not quoted: %j',
    (text) => {
      const [problem] = read(text).problems;
      expect(problem).toContain('line 2');
      expect(problem).not.toContain('hunter2');
    },
  );

  it('never throws, and gives only servers that can be stored', async () => {
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom('run', URL, 'sse', '""', '${input:}'),
    );
    const entry = fc.dictionary(
      fc.constantFrom('command', 'args', 'env', 'url', 'headers', 'type', 'cwd', 'oauth'),
      value,
    );
    await fc.assert(
      fc.property(fc.dictionary(fc.string(), entry), (mcpServers) => {
        const { servers } = read({ mcpServers });
        expect(servers.filter((server) => !serverConfigSchema.safeParse(server).success)).toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

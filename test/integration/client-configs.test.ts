import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { configViewOf } from '../../electron/clients/import/candidates.ts';
import { discoverConfigs } from '../../electron/clients/import/discover.ts';
import { latestVersion, packageQuerySchema } from '../../electron/clients/import/latest-version.ts';
import { folderWith } from '../support/client-configs.ts';

const CONFIG = { mcpServers: { docs: { command: 'run' } } };

async function discover(
  platform,
  home,
  { environment = {}, projectDir = undefined as string | undefined } = {},
) {
  const configs = await discoverConfigs({ platform, home, environment }, projectDir);
  return configs.map((config) => configViewOf(config, { configs: [], mcpUrl: 'http://127.0.0.1:5000/mcp' }));
}

describe('discovery', () => {
  it.each([
    ['darwin', 'Library/Application Support/Claude/claude_desktop_config.json', 'Claude Desktop'],
    ['win32', 'AppData/Roaming/Claude/claude_desktop_config.json', 'Claude Desktop'],
    [
      'win32',
      'AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json',
      'Claude Desktop',
    ],
    ['darwin', 'Library/Application Support/Code/User/profiles/1a/mcp.json', 'VS Code'],
    ['win32', 'AppData/Roaming/Code - Insiders/User/mcp.json', 'VS Code'],
    ['linux', '.config/Code/User/settings.json', 'VS Code'],
    ['linux', '.claude.json', 'Claude Code'],
    ['linux', '.cursor/mcp.json', 'Cursor'],
    ['linux', '.codex/config.toml', 'Codex'],
    ['linux', '.gemini/settings.json', 'Gemini CLI'],
    ['linux', '.config/devin/mcp_config.json', 'Devin Desktop'],
    ['darwin', '.config/devin/config.json', 'Devin Desktop'],
    ['win32', 'AppData/Roaming/devin/mcp_config.json', 'Devin Desktop'],
    ['linux', '.codeium/windsurf/mcp_config.json', 'Windsurf'],
  ])('on %s finds %s, once', async (platform, file, client) => {
    const home = folderWith({ [file]: CONFIG });
    expect(await discover(platform, home, { projectDir: home })).toMatchObject([
      { client, path: join(home, file), servers: [{ name: 'docs', launch: { cwd: null } }] },
    ]);
  });

  it('follows a variable that moves a config', async () => {
    const environment = { CODEX_HOME: folderWith({ 'config.toml': '[mcp_servers.docs]\ncommand = "run"' }) };
    expect(await discover('linux', folderWith({}), { environment })).toMatchObject([{ client: 'Codex' }]);
  });

  it('goes on past a missing, empty, broken or unreadable config', async () => {
    const home = folderWith({
      '.claude.json': '',
      '.cursor/mcp.json': '{"mcpServers": {',
      '.codeium/windsurf/mcp_config.json': CONFIG,
      '.gemini/settings.json': Buffer.from('\uFEFF{}', 'utf16le'),
    });
    mkdirSync(join(home, '.codex/config.toml'), { recursive: true });
    expect(
      (await discover('linux', home)).map(({ client, servers, problems }) => [
        client,
        servers.length,
        ...problems,
      ]),
    ).toEqual([
      ['Claude Code', 0],
      ['Cursor', 0, expect.stringContaining('is not valid JSON')],
      ['Codex', 0, 'is not a file'],
      ['Gemini CLI', 0, expect.stringContaining('save it as UTF-8')],
      ['Windsurf', 1],
    ]);
  });

  it("leaves out Gatehouse's own entries, but not a server that only takes its name", async () => {
    const mcpServers = {
      bridge: { command: 'npx', args: ['gatehouse', 'stdio', '--agent', 'a'] },
      usual: { url: 'http://localhost:4283/mcp' },
      running: { url: 'http://127.0.0.1:5000/mcp' },
      other: { url: 'http://127.0.0.1:5001/mcp' },
      gatehouse: { url: 'https://example.com/mcp' },
    };
    expect(await discover('linux', folderWith({ '.claude.json': { mcpServers } }))).toMatchObject([
      { hasGatehouse: true, servers: [{ name: 'other' }, { name: 'gatehouse' }] },
    ]);
  });

  it('names each plain-text secret and its file, and never gives a value', async () => {
    const docs = {
      command: 'run',
      args: ['--token', 'value-1'],
      env: { PASSWORD: 'value-2', KEY: '${env:KEY}', HOST: 'db' },
      envFile: '${workspaceFolder}/.env',
    };
    const projectDir = folderWith({
      '.vscode/mcp.json': { servers: { docs, lost: { command: 'run', envFile: 'gone' } } },
      '.env': '\uFEFFAPI_KEY="value-3"\r\nHOST=other\r\n',
    });
    const configs = await discover('linux', folderWith({}), { projectDir });
    const [server, lost] = configs[0].servers;
    const file = join(projectDir, '.vscode/mcp.json');
    expect(server.plainSecrets).toEqual([
      { label: 'PASSWORD', file },
      { label: 'API_KEY', file: join(projectDir, '.env') },
      { label: 'arg.token', file },
    ]);
    expect(server.launch).toMatchObject({
      cwd: projectDir,
      env: [{}, {}, { name: 'HOST', value: 'db' }, {}],
    });
    expect(lost.notes).toEqual([{ kind: 'action', text: expect.stringContaining('there is no such file') }]);
    expect(JSON.stringify(configs)).not.toContain('value-');
  });
});

describe.skipIf(process.platform === 'win32')('the version to pin', () => {
  function standIn(program, printed, status = 0) {
    const cwd = folderWith({});
    // The real programs must be out of reach.
    vi.stubEnv('PATH', cwd);
    onTestFinished(() => void vi.unstubAllEnvs());
    writeFileSync(
      join(cwd, program),
      `#!/bin/sh\nread -r line\necho "$* $line" > asked\nprintf '%s\\n' '${printed}'\nexit ${status}\n`,
    );
    chmodSync(join(cwd, program), 0o755);
    return { cwd, environment: { PATH: cwd }, signal: new AbortController().signal };
  }
  const asked = ({ cwd }) => readFileSync(join(cwd, 'asked'), 'utf8').trim();

  it('comes from npm, within the range that the config has', async () => {
    const where = standIn('npm', '["1.10.0", "1.9.0"]');
    expect(await latestVersion({ ecosystem: 'npm', name: '@a/b', version: '^1' }, where)).toBe('1.10.0');
    expect(asked(where)).toBe('view @a/b@^1 version --json');
  });

  it('comes from uv, which may build nothing', async () => {
    const where = standIn('uv', 'mcp-git==2026.1.14');
    expect(await latestVersion({ ecosystem: 'pypi', name: 'mcp-git', version: null }, where)).toBe(
      '2026.1.14',
    );
    expect(asked(where)).toMatch(/^pip compile - .*--no-build .* mcp-git$/);
  });

  it.each([
    ['uv', '', 0, 'npm is not installed'],
    ['npm', '{"error": {}}', 1, 'npm could not look the package up'],
    ['npm', '"latest"', 0, 'No release of a was found'],
  ])('is refused when %s prints %j and exits %i', async (program, printed, status, message) => {
    await expect(
      latestVersion({ ecosystem: 'npm', name: 'a' }, standIn(program, printed, status)),
    ).rejects.toThrow(message);
  });

  it.each([
    { name: '--registry=x' },
    { name: 'owner/repo' },
    { name: 'a', version: 'github:a/b' },
    { name: 'a', version: '..' },
  ])('is not asked for %j', (query) =>
    expect(packageQuerySchema.safeParse({ ecosystem: 'npm', ...query }).success).toBe(false),
  );
});

import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { CLIENT_IDS } from '#shared/connect-views.ts';
import { readJsonc } from '#shared/jsonc.ts';
import { INSTALLATION } from '../../../electron/base/installation.ts';
import { gatehouse } from '../../support/cli.ts';
import { asUserIn, folderWith } from '../../support/client-configs.ts';
import { ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { scriptedServer, upstreamTool } from '../../support/servers.ts';
import { bridgedHome, launchClient } from '../../support/stdio.ts';

const CURSOR = '.cursor/mcp.json';
const MINE =
  '{\n  // mine\n  "mcpServers": {\n    "docs": { "url": "https://example.com/mcp?token=hunter22" }\n  }\n}\n';

function setUp(files = {}, home = bridgedHome()) {
  const user = folderWith(files);
  const run = (...args) => gatehouse(home, args, { env: asUserIn(user) });
  const read = (name = CURSOR) => readFileSync(join(user, name), 'utf8');
  return {
    home,
    user,
    run,
    read,
    connect: (...args) => run('agent', 'connect', ...args),
    entries: (name = CURSOR) => readJsonc(read(name)).value.mcpServers,
    agents: async () => (await run('agent', 'list', '--json')).json.map(({ name }) => name),
  };
}

/** The package as npm installs it, so that its launcher builds nothing. */
function installedCopy() {
  const root = join(scratchFolder(), 'with space');
  for (const part of ['bin', 'scripts/launcher', 'package.json'])
    cpSync(join(INSTALLATION.root, part), join(root, part), { recursive: true });
  symlinkSync(join(INSTALLATION.root, 'dist'), join(root, 'dist'), 'junction');
  return { ...INSTALLATION, root };
}

describe('agent connect', { timeout: 180_000 }, () => {
  it('writes, for each client, a command that works with no PATH and holds no token', async () => {
    const host = await startTestHost({
      home: bridgedHome(),
      trustTerminal: true,
      installation: installedCopy(),
    });
    await host.publish(ECHO);
    const { connect } = setUp({}, host.home);
    const { status, stdout } = await connect(...CLIENT_IDS, '--preset', 'local', '--json');
    expect(status).toBe(0);
    for (const { client, path } of stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))) {
      const text = readFileSync(path, 'utf8');
      expect(text).not.toContain('gatehouse_');
      const table = { codex: 'mcp_servers', vscode: 'servers' }[client] ?? 'mcpServers';
      const { command, args, env } = (client === 'codex' ? parse(text) : JSON.parse(text))[table].gatehouse;
      const agent = await launchClient({ command, args, env: { ...env, PATH: '' } }, 'sdk 1.x');
      expect(await agent.call('echo', { text: client })).toBe(client);
      await agent.client.close();
    }
    expect((await host.rows({ types: ['call'], agentsOnly: true })).map(({ agent }) => agent)).toEqual(
      CLIENT_IDS,
    );
    expect((await connect('--json')).json.map(({ state }) => state)).toEqual(
      CLIENT_IDS.map(() => 'connected'),
    );
  });

  it('shows a masked diff, changes nothing on a dry run or a second run, and undoes to the byte', async () => {
    const { connect, read, agents, home } = setUp({ [CURSOR]: MINE });
    const dry = await connect('Cursor', '--dry-run');
    expect(dry.stdout).toMatch(/^\+ +"gatehouse": \{$/m);
    expect(dry.stdout).toContain('token=[hidden]');
    expect([read(), await agents()]).toEqual([MINE, ['default']]);

    const { json, stdout } = await connect('cursor', '--json');
    expect(stdout).not.toContain('hunter22');
    expect(readFileSync(json.backup, 'utf8')).toBe(MINE);
    const connected = read();
    expect((await connect('cursor', '--json')).json).toMatchObject({ changed: false, diff: '' });
    expect(read()).toBe(connected);

    expect((await connect('cursor', '--undo')).status).toBe(0);
    expect([read(), await agents()]).toEqual([MINE, ['default']]);
    expect(readdirSync(join(home, 'client-backups'))).toEqual(['index.json']);
    expect((await connect('cursor', '--undo')).stderr).toContain('nothing to undo');
  });

  it("edits a project's file through its link, and keeps its mode", async () => {
    const { connect, user, entries } = setUp({ 'dotfiles/mcp.json': MINE });
    const [target, link] = [join(user, 'dotfiles/mcp.json'), join(user, 'project/.mcp.json')];
    mkdirSync(join(user, 'project'));
    symlinkSync('../dotfiles/mcp.json', link);
    chmodSync(target, 0o664);
    const { mode } = statSync(target);
    await connect('claude-code', '--config', link);
    expect(Object.keys(entries('dotfiles/mcp.json'))).toEqual(['docs', 'gatehouse']);
    expect([lstatSync(link).isSymbolicLink(), statSync(target).mode]).toEqual([true, mode]);
    expect(readdirSync(join(user, 'dotfiles'))).toEqual(['mcp.json']);
    expect(existsSync(join(user, '.claude.json'))).toBe(false);
  });

  it('leaves a malformed config alone, and goes on with the others', async () => {
    const broken = '{\n  "mcpServers": {\n    "a" {}\n';
    const taken = JSON.stringify({ mcpServers: { gatehouse: { command: 'another-program' } } });
    const { connect, read, agents } = setUp({
      [CURSOR]: broken,
      '.gemini/settings.json': '',
      '.claude.json': taken,
    });
    const { status, stderr } = await connect('cursor', 'claude-code', 'gemini', 'codex');
    expect(status).toBe(1);
    expect(stderr).toMatch(
      /Cursor: .*mcp\.json is not valid JSON: .*line 3[^]*another server named "gatehouse"/,
    );
    expect([read(), read('.claude.json')]).toEqual([broken, taken]);
    expect(await agents()).toEqual(['codex', 'default', 'gemini-cli']);
    expect((await connect()).stdout).toMatch(/cursor +unreadable[^]*codex +connected[^]*windsurf +not found/);
    expect((await connect('claude')).status).toBe(2);
  });

  it('reuses an agent and never widens it, and takes a pasted token out of the config', async () => {
    const pasted = {
      url: 'http://127.0.0.1:4283/mcp',
      headers: { Authorization: 'Bearer gatehouse_x' },
      timeout: 9,
    };
    const { connect, run, entries, agents } = setUp({ [CURSOR]: { mcpServers: { gh: pasted } } });
    await run('agent', 'add', 'cursor', '--tools', 'local/echo');
    expect((await connect('cursor', '--preset', 'all')).stderr).toContain('never widens');
    expect(entries()).toEqual({ gh: pasted });

    expect((await connect('cursor', '--json')).json.profile.tools).toEqual(['local/echo']);
    expect(Object.keys(entries().gh)).toEqual(['type', 'command', 'args', 'env', 'timeout']);
    await connect('cursor', '--undo');
    expect([entries(), await agents()]).toEqual([{ gh: pasted }, ['cursor', 'default']]);
  });

  it('waits for a yes in the window, and is refused if the file changed meanwhile', async () => {
    const host = await startTestHost({ home: bridgedHome() });
    const { connect, read, user, agents, entries } = setUp({ [CURSOR]: MINE }, host.home);
    async function answer(approve, meanwhile = () => {}) {
      const command = connect('cursor');
      await expect.poll(() => host.control.consents.list.query()).toHaveLength(1);
      const [{ id, title }] = await host.control.consents.list.query();
      expect(title).toBe('Connect Cursor as the agent cursor');
      meanwhile();
      await host.control.consents.decide.mutate({ id, approve });
      return command;
    }
    expect((await answer(false)).stderr).toContain('denied');
    const edited = MINE.replace('mine', 'edited');
    expect((await answer(true, () => writeFileSync(join(user, CURSOR), edited))).stderr).toContain(
      'changed since',
    );
    expect([read(), await agents()]).toEqual([edited, ['default']]);
    expect((await answer(true)).status).toBe(0);
    expect(entries()).toHaveProperty('gatehouse');
  });

  it('moves only servers that work behind Gatehouse, and an undo keeps later edits', async () => {
    const [command, ...args] = scriptedServer({ tools: [upstreamTool('get_note', 'Gets a note.')] }).command;
    const notes = { command, args, env: { API_TOKEN: 'hunter2222' } };
    const mcpServers = { notes, typo: { command: '/no/such/program' }, off: { command, disabled: true } };
    const { connect, run, entries, read, user } = setUp({
      [CURSOR]: JSON.stringify({ mcpServers }, null, 2),
    });
    expect((await connect('cursor')).stdout).toContain(
      'reaches notes, typo without Gatehouse. Add --move-servers',
    );

    const { status, stdout, stderr } = await connect('cursor', '--move-servers');
    expect(stdout).toMatch(/Moved notes .* Awaiting review before Cursor gets them: 1/);
    expect(stdout).not.toContain('hunter2222');
    expect([status, stderr]).toEqual([1, expect.stringContaining('typo stays in the client')]);
    expect(Object.keys(entries())).toEqual(['typo', 'off', 'gatehouse']);
    expect((await run('server', 'show', 'notes', '--json')).json.tools).toMatchObject([
      { state: 'AWAITING_REVIEW' },
    ]);

    writeFileSync(
      join(user, CURSOR),
      read().replace('"mcpServers": {', '$&\n    // new\n    "later": { "url": "u" },'),
    );
    await connect('cursor', '--undo');
    expect(entries()).toEqual({ ...mcpServers, later: { url: 'u' } });
    expect(read()).toContain('// new');
  });

  it('asks before a terminal launches a server, and before it puts one back outside the gate', async () => {
    const host = await startTestHost({ home: bridgedHome() });
    const server = scriptedServer({ tools: [] });
    const table = `[mcp_servers.notes] # mine\ncommand = ${JSON.stringify(server.command[0])}\nargs = ${JSON.stringify(server.command.slice(1))}\n`;
    const { connect, read, user } = setUp({ '.codex/config.toml': table }, host.home);
    async function approve(fact, ...flags) {
      const launches = server.launches().length;
      const command = connect('codex', ...flags);
      await expect.poll(() => host.control.consents.list.query()).toHaveLength(1);
      const [{ id, details }] = await host.control.consents.list.query();
      expect(details.join('\n')).toContain(fact);
      expect(server.launches()).toHaveLength(launches);
      await host.control.consents.decide.mutate({ id, approve: true });
      expect((await command).status).toBe(0);
    }
    await approve(server.command[1], '--move-servers');
    expect(read('.codex/config.toml')).not.toContain('notes');
    writeFileSync(join(user, '.codex/config.toml'), `model = "x"\n${read('.codex/config.toml')}`);
    await approve('reaches notes without Gatehouse', '--undo');
    expect(read('.codex/config.toml')).toBe(`model = "x"\n\n${table}`);
  });
});

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { readJsonc } from '#shared/jsonc.ts';
import { INSTALLATION } from '../../../electron/base/installation.ts';
import { hookTokenOf } from '../../../electron/state/agents/stdio-credentials.ts';
import { gatehouse } from '../../support/cli.ts';
import { asUserIn, folderWith } from '../../support/client-configs.ts';
import { ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { bridgedHome, bridgeLaunch, launchClient } from '../../support/stdio.ts';

const FILES = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  'gemini-cli': '.gemini/settings.json',
  cursor: '.cursor/hooks.json',
};
const CLIENTS = Object.keys(FILES);
const CLAUDE = FILES['claude-code'];
const POLICY = '.gemini/policies/gatehouse.toml';
const GROUP = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint --token=hunter2222' }] };
const asSaved = (data) => `\uFEFF// mine\n${JSON.stringify(data, null, '\t')}\n`.replaceAll('\n', '\r\n');
const MINE = {
  [CLAUDE]: asSaved({ model: 'x', hooks: { PreToolUse: [GROUP] } }),
  [FILES.codex]: asSaved({ hooks: { PreToolUse: [GROUP], Stop: [] } }),
  [FILES['gemini-cli']]: asSaved({ hooks: { BeforeTool: [GROUP] } }),
  [FILES.cursor]: asSaved({ version: 1, hooks: { preToolUse: [{ command: 'lint' }] } }),
};

function setUp(files = {}, home = bridgedHome(), env = {}) {
  const user = folderWith(files);
  const run = (...args) => gatehouse(home, args, { env: { ...asUserIn(user), ...env } });
  const read = (name) => readFileSync(join(user, name), 'utf8');
  const data = (name) => readJsonc(read(name).replace('\uFEFF', '')).value;
  const write = (name, text) => {
    mkdirSync(dirname(join(user, name)), { recursive: true });
    writeFileSync(join(user, name), text);
  };
  const connect = (...args) => run('agent', 'connect', ...args);
  return {
    home,
    user,
    run,
    read,
    data,
    write,
    connect,
    has: (name) => existsSync(join(user, name)),
    edit: (name, from, to) => write(name, read(name).replace(from, to)),
    handler: (name, event) => {
      const item = data(name).hooks[event].at(-1);
      return item.hooks?.[0] ?? item;
    },
    statuses: async () =>
      Object.fromEntries((await connect('--json')).json.map((each) => [each.client, each.hooks])),
  };
}

describe('agent connect --hooks', { timeout: 180_000 }, () => {
  it("keeps the user's hooks and layout, changes nothing the second time, and undoes to the byte", async () => {
    const { connect, read, data, handler, has, home } = setUp(MINE);
    const texts = () => Object.fromEntries(Object.values(FILES).map((name) => [name, read(name)]));
    const dry = await connect(...CLIENTS, '--hooks', '--dry-run');
    expect(dry.stdout).toMatch(/^\+.* hook gemini --agent gemini-cli --mark \[hidden\] --home /m);
    expect(dry.stdout).not.toContain('hunter2222');
    expect(texts()).toEqual(MINE);

    const { status, stdout } = await connect(...CLIENTS, '--hooks');
    expect([status, stdout]).toEqual([0, expect.stringContaining('Run /hooks in Codex')]);
    const installed = texts();
    for (const text of Object.values(installed)) {
      expect(text).toMatch(/^\uFEFF\/\/ mine\r\n/);
      expect(text).not.toMatch(/[^\r]\n|^ /m);
    }
    expect(Object.values(FILES).map((name) => Object.keys(data(name).hooks).toSorted().join(' '))).toEqual([
      'ConfigChange PostToolUse PostToolUseFailure PreToolUse SessionEnd SessionStart Stop UserPromptSubmit',
      'PermissionRequest PostToolUse PreToolUse SessionEnd SessionStart Stop UserPromptSubmit',
      'AfterAgent AfterTool BeforeAgent BeforeTool SessionEnd SessionStart',
      'beforeReadFile beforeSubmitPrompt postToolUse postToolUseFailure preToolUse sessionEnd sessionStart stop',
    ]);
    expect(data(CLAUDE).hooks.PreToolUse).toEqual([
      GROUP,
      { hooks: [{ type: 'command', command: expect.any(String), timeout: 660, onFailure: 'block' }] },
    ]);
    expect(handler(CLAUDE, 'Stop')).not.toHaveProperty('onFailure');
    expect(handler(FILES['gemini-cli'], 'BeforeTool').timeout).toBe(660_000);
    expect(handler(FILES.cursor, 'preToolUse').failClosed).toBe(true);

    for (const flags of [['--hooks'], []]) {
      expect((await connect(...CLIENTS, ...flags)).stdout.match(/already connected/g)).toHaveLength(4);
      expect(texts()).toEqual(installed);
    }
    expect((await connect(...CLIENTS, '--undo')).status).toBe(0);
    expect([texts(), has(POLICY)]).toEqual([MINE, false]);
    expect(readdirSync(join(home, 'client-backups'))).toEqual(['index.json']);
  });

  it('takes out only its own after later edits', async () => {
    const { connect, read, edit, write } = setUp(MINE);
    await connect(...CLIENTS, '--hooks');
    const later = (text) => text.replace('"lint', '"later');
    for (const name of Object.values(FILES)) edit(name, /[^]+/, later);
    const denial = '[[rule]]\ntoolName = "web_fetch"\ndecision = "deny"\npriority = 5\n';
    write(POLICY, read(POLICY) + denial);
    await connect(...CLIENTS, '--undo');
    for (const name of [CLAUDE, FILES.codex, FILES.cursor]) expect(read(name)).toBe(later(MINE[name]));
    expect(read(FILES['gemini-cli'])).toMatch(/"later/);
    expect(read(FILES['gemini-cli'])).not.toMatch(/gatehouse|AfterTool/);
    expect(read(POLICY)).toBe(denial);
  });

  it.skipIf(process.platform === 'win32')(
    'writes a command that survives odd paths and fails closed',
    async () => {
      const root = join(scratchFolder(), `it's "$HOME" \`x\``);
      const launcher = join(root, 'bin/gatehouse.js');
      mkdirSync(dirname(launcher), { recursive: true });
      const host = await startTestHost({
        home: join(scratchFolder(), "o'hare $PATH"),
        trustTerminal: true,
        installation: { ...INSTALLATION, root },
      });
      const entry = { command: 'gatehouse', args: ['stdio'] };
      const { connect, handler, statuses } = setUp(
        { '.claude.json': { mcpServers: { 'my gate': entry } } },
        host.home,
      );
      await connect('claude-code', '--hooks', '--agent', 'coder');
      const fire = (event) =>
        spawnSync('/bin/sh', ['-c', handler(CLAUDE, event).command], {
          encoding: 'utf8',
          env: { NODE_OPTIONS: '--require=/no/such/file' },
        });
      // Gemini CLI would fill in such a name, whatever the quotes.
      expect(handler(CLAUDE, 'PreToolUse').command).not.toMatch(/\$[\w{]/);

      writeFileSync(launcher, 'console.log(JSON.stringify(process.argv.slice(2)))');
      expect(JSON.parse(fire('PreToolUse').stdout)).toEqual([
        'hook',
        'claude-code',
        '--agent',
        'coder',
        '--server',
        'my gate',
        '--home',
        host.home,
      ]);
      expect((await statuses())['claude-code']).toMatchObject({ state: 'waiting', agent: 'coder' });

      writeFileSync(launcher, 'console.error("Refused."); process.exitCode = 2');
      expect(fire('PreToolUse')).toMatchObject({ status: 2, stderr: 'Refused.\n' });

      rmSync(launcher);
      expect(fire('PreToolUse')).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('agent connect claude-code --hooks'),
      });
      // Blocking the end of a turn would start another.
      expect(fire('Stop').status).toBe(1);
      expect((await statuses())['claude-code']).toMatchObject({
        state: 'broken',
        problem: `The hooks launch ${launcher}, which is no longer there.`,
      });
    },
  );

  it("finds a moved config folder, and a project's hook file", async () => {
    const moved = scratchFolder();
    const { connect, user, has } = setUp({}, bridgedHome(), { CLAUDE_CONFIG_DIR: moved, CODEX_HOME: moved });
    await connect('claude-code', 'codex', '--hooks');
    expect(readdirSync(moved).toSorted()).toEqual([
      '.claude.json',
      'config.toml',
      'hooks.json',
      'settings.json',
    ]);

    const config = join(user, 'app/.mcp.json');
    await connect('claude-code', '--hooks', '--config', config);
    expect([has('app/.claude/settings.local.json'), has(CLAUDE)]).toEqual([true, false]);
    expect((await connect('--json')).json[0].projectHooks).toMatchObject([
      { project: config, state: 'waiting' },
    ]);
    await connect('claude-code', '--undo', '--config', config);
    expect([has('app/.claude/settings.local.json'), existsSync(join(moved, 'settings.json'))]).toEqual([
      false,
      true,
    ]);
  });

  it('changes nothing for a client without hooks, or a hook file that it cannot edit', async () => {
    const files = { [CLAUDE]: '{\n"hooks": {', [FILES.codex]: '{"hooks": {"Stop": "mine"}}' };
    const { connect, read, has, run } = setUp(files);
    const { status, stderr } = await connect('windsurf', 'claude-code', 'codex', '--hooks');
    expect(status).toBe(1);
    expect(stderr).toMatch(
      /hooks only for Claude Code[^]*settings\.json is not valid JSON[^]*a list, in brackets, as "hooks\.Stop"/,
    );
    expect((await connect('cursor', '--http-hooks')).stderr).toContain('Only Claude Code');
    expect([read(CLAUDE), read(FILES.codex), has('.claude.json')]).toEqual([...Object.values(files), false]);
    expect((await run('agent', 'list', '--json')).json).toHaveLength(1);
    expect((await connect('claude-code')).status).toBe(0);
  });

  it('needs approval to point the hooks at another agent, or to remove them', async () => {
    const host = await startTestHost({ home: bridgedHome() });
    const { connect, read, user, has, handler } = setUp({}, host.home);
    async function answer(approve, ...args) {
      const command = connect(...args);
      await expect.poll(() => host.control.consents.list.query()).toHaveLength(1);
      const [{ id, details }] = await host.control.consents.list.query();
      await host.control.consents.decide.mutate({ id, approve });
      await command;
      return details.join('\n');
    }
    await answer(true, 'claude-code', '--hooks');
    const installed = read(CLAUDE);
    expect(await answer(false, 'claude-code', '--agent', 'default')).toContain('judged as default');
    expect(await answer(false, 'claude-code', '--undo')).toContain('run unguarded');
    expect((await connect('windsurf', '--undo', '--config', join(user, CLAUDE))).stderr).toContain(
      'nothing to undo',
    );
    expect(read(CLAUDE)).toBe(installed);

    await answer(true, 'claude-code', '--agent', 'other');
    expect(handler(CLAUDE, 'PreToolUse').command).toContain('--agent other');
    await answer(true, 'claude-code', '--undo');
    expect(has(CLAUDE)).toBe(false);
  });

  it("gives HTTP hooks the new agent's token, and never shows it", async () => {
    const host = await startTestHost({ home: bridgedHome(), trustTerminal: true });
    const { connect, handler, edit, statuses } = setUp({}, host.home);
    const printed = [(await connect('claude-code', '--http-hooks')).stdout];
    const token = hookTokenOf(host.home, 'claude-code');
    expect(handler(CLAUDE, 'PostToolUse')).toEqual({
      type: 'http',
      url: new URL('/hook/claude-code?agent=claude-code', host.mcpUrl).href,
      headers: { Authorization: `Bearer ${token}` },
      timeout: 660,
      onFailure: 'block',
    });
    expect(handler(CLAUDE, 'SessionStart').type).toBe('command');
    expect((await connect('claude-code', '--json')).json.changed).toBe(false);

    edit(CLAUDE, token, 'hook_old');
    expect((await statuses())['claude-code']).toMatchObject({
      state: 'broken',
      fix: expect.stringContaining('--http-hooks'),
    });
    printed.push((await connect('claude-code', '--hooks')).stdout);
    expect(handler(CLAUDE, 'PostToolUse').type).toBe('command');
    expect(printed.join('')).not.toContain(token);
  });

  it("lets marked calls through Gemini CLI's prompt, unless that could override a denial", async () => {
    const { connect, read, write, has, handler, statuses } = setUp({
      '.gemini/policies/mine.toml':
        '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = 1\n',
    });
    const command = () => handler(FILES['gemini-cli'], 'BeforeTool').command;
    const { stdout } = await connect('gemini', '--hooks');
    const [marked, own] = parse(read(POLICY)).rule;
    expect(command()).toContain(`--mark ${marked.argsPattern} `);
    expect(stdout).not.toContain(marked.argsPattern);
    expect([marked.priority, own.priority, own.mcpName]).toEqual([0, 0, 'gatehouse']);

    write(
      '.gemini/extensions/safe/policies/a.toml',
      '[[rule]]\ntoolName = "web_fetch"\ndecision = "deny"\npriority = 9\n',
    );
    expect((await statuses())['gemini-cli'].problem).toMatch(/may override a denial in .*a\.toml/);
    expect((await connect('gemini')).stdout).toContain('will still ask');
    expect([has(POLICY), command().includes('--mark')]).toEqual([false, false]);
  });
});

describe('the state of hooks', { timeout: 180_000 }, () => {
  it('names what broke them, in the list and in Coverage', async () => {
    const { connect, edit, write, read, statuses, run } = setUp();
    await connect('cursor', 'windsurf');
    expect(await statuses()).toMatchObject({
      cursor: { state: 'not-installed' },
      windsurf: { state: 'not-supported' },
    });

    await connect(...CLIENTS, '--hooks');
    expect((await connect()).stdout).toMatch(
      /Codex hooks: not heard from yet[^]*Not covered:[^]*hosted web search/,
    );
    edit(CLAUDE, '{', '{"disableAllHooks": true,');
    write('.codex/config.toml', `${read('.codex/config.toml')}\n[features]\nhooks = false\n`);
    edit(FILES['gemini-cli'], '{', '{"hooksConfig": {"disabled": ["gatehouse"]},');
    edit(FILES.cursor, '"failClosed"', '"matcher": "Shell", $&');
    const broken = (text) => ({ state: 'broken', problem: expect.stringContaining(text) });
    expect(await statuses()).toMatchObject({
      'claude-code': broken('disableAllHooks'),
      codex: broken('features.hooks'),
      'gemini-cli': broken('hooksConfig.disabled'),
      cursor: broken('beforeSubmitPrompt'),
    });
    const [{ causes }] = (await run('coverage', 'MCP06', '--json')).json;
    expect(causes.filter(({ rule }) => rule === 'hooks-broken')).toHaveLength(4);

    expect((await connect('claude-code', 'cursor')).stdout).toContain('disableAllHooks');
    write(FILES.codex, '{}');
    expect(await statuses()).toMatchObject({ cursor: { state: 'waiting' }, codex: broken('no longer in') });
  });

  it('notices a call that no hook reported, if it came after they were installed', async () => {
    const host = await startTestHost({ home: bridgedHome(), trustTerminal: true });
    await host.publish(ECHO);
    const { connect, statuses, run } = setUp({}, host.home);
    await connect('codex');
    const agent = await launchClient(bridgeLaunch(host.home, '--agent', 'codex'));
    await agent.call('echo', { text: 'before' });
    await connect('codex', '--hooks');
    expect((await statuses()).codex.state).toBe('waiting');

    await agent.call('echo', { text: 'after' });
    expect((await statuses()).codex).toMatchObject({
      state: 'not-firing',
      fix: expect.stringContaining('/hooks'),
    });
    expect((await run('coverage', 'MCP08')).stdout).toContain("Codex's hooks are not firing");
  });
});

import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Servers } from '../../electron/tools/servers/servers.ts';
import { inDatabase, SAVE_NOTE, scratchFolder, startedCalls, startTestHost } from '../support/host.ts';
import { connectClient } from '../support/mcp-clients.ts';
import { addAcceptedServer, referenceLaunch, scriptedServer, upstreamTool } from '../support/servers.ts';

const PROFILE = { holdSeconds: 0, maxRisk: 'L5', flowGuard: 'watch' };
const SAVE = upstreamTool('save_file', 'Saves a file.', {
  inputSchema: { type: 'object', properties: { path: { type: 'string' } } },
  annotations: { readOnlyHint: false, destructiveHint: false },
});

async function allowCall(host, agent, name, args) {
  const { token } = await agent.call(name, args);
  await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: 'until-changed' });
  expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'ok' });
}

async function approveCall(host, agent, name, args) {
  const { token } = await agent.call(name, args);
  await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
  return token;
}

async function withServer(launch = {}, host) {
  host ??= await startTestHost();
  const server = scriptedServer({ tools: [SAVE] });
  const given = { name: 'disk', launch: { ...server.launch, ...launch } };
  const { config } = await addAcceptedServer(host, given, { approval: 'human' });
  const agent = await host.connect(PROFILE);
  const save = async (path) => (await agent.call('disk_save_file', { path })).outcome;
  const allow = (path) => allowCall(host, agent, 'disk_save_file', { path });
  return { host, server, config, agent, save, allow };
}

describe('a folder allowance', () => {
  function folders() {
    const top = scratchFolder();
    const notes = join(top, 'notes');
    mkdirSync(join(notes, 'inner'), { recursive: true });
    writeFileSync(join(top, '.bashrc'), 'mine');
    return { top, notes };
  }

  test.each(['absolute', 'relative'])('follows no link out of the folder, with %s paths', async (kind) => {
    const { top, notes } = folders();
    const { save, allow, server } = await withServer({ cwd: top });
    const at = (name) => `${kind === 'absolute' ? notes : 'notes'}/${name}`;
    await allow(at('a.txt'));
    const links = {
      'rc.txt': '../.bashrc',
      'dangling.txt': '../new.txt',
      up: '..',
      'env.txt': '.env',
      near: 'inner',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(notes, name));
    for (const name of ['rc.txt', 'dangling.txt', 'up/not/yet.txt', 'env.txt'])
      expect([name, await save(at(name))]).toEqual([name, 'pending']);
    expect(await save(at('near/b.txt'))).toBe('ok');

    rmSync(notes, { recursive: true });
    symlinkSync(top, notes);
    expect(await save(at('a.txt'))).toBe('pending');
    expect(server.calls()).toHaveLength(2);
  });

  test('and a yes are judged again after a call has waited its turn', async () => {
    const { top, notes } = folders();
    const host = await startTestHost();
    await addAcceptedServer(
      host,
      { name: 'fs', launch: referenceLaunch('filesystem', top) },
      { approval: 'human' },
    );
    await host.publish({
      name: 'wait',
      description: 'Waits.',
      'x-gatehouse': { timeoutMs: 20_000 },
      params: [{ name: 'ms', type: 'INTEGER', required: true, testValue: '0' }],
      code: 'await new Promise((done) => setTimeout(done, ms)); return 1;',
    });
    const agent = await host.connect({ ...PROFILE, maxConcurrent: 1 });
    await allowCall(host, agent, 'fs_create_directory', { path: join(notes, 'inner') });
    const token = await approveCall(host, agent, 'fs_write_file', {
      path: join(notes, 'a.txt'),
      content: 'theirs',
    });

    const blocker = new AbortController();
    agent.call('wait', { ms: 15_000 }, { signal: blocker.signal }).catch(() => {});
    await expect.poll(() => startedCalls(host.home, 'tester')).toBe(2);
    const allowed = agent.call('fs_create_directory', { path: join(notes, 'inner', 'sub', 'made') });
    const approved = agent.call('confirm_action', { token });
    await expect.poll(() => host.control.approvals.list.query()).toEqual([]);
    symlinkSync(top, join(notes, 'inner', 'sub'));
    symlinkSync(join(top, '.bashrc'), join(notes, 'a.txt'));
    blocker.abort();

    expect([(await allowed).outcome, (await approved).outcome]).toEqual(['pending', 'expired']);
    expect([existsSync(join(top, 'made')), readFileSync(join(top, '.bashrc'), 'utf8')]).toEqual([
      false,
      'mine',
    ]);
  });

  test.each([
    ['repo', true],
    ['next.js', true],
    ['not-cloned-yet', false],
  ])('for the repository %s does not cover the folder that holds it', async (name, exists) => {
    const top = scratchFolder();
    if (exists) mkdirSync(join(top, name, '.git'), { recursive: true });
    const { save, allow } = await withServer();
    await allow(join(top, name));
    expect([await save(join(top, name)), await save(join(top, name, 'a.txt'))]).toEqual(['ok', 'ok']);
    expect([await save(join(top, 'other')), await save(join(top, 'a.txt'))]).toEqual(['pending', 'pending']);
  });
});

describe('allowances, yeses and waiting calls end', () => {
  const stage = (value) => ({ env: [{ name: 'STAGE', value, secret: false }] });
  const update = (host, config, launch) =>
    host.control.servers.update.mutate({ config: { ...config, launch: { ...config.launch, ...launch } } });

  test.each([
    ["a server's variable", 'staging', ({ host, config }) => update(host, config, stage('production'))],
    [
      "a server's working folder",
      'staging',
      ({ host, config }) => update(host, config, { cwd: scratchFolder() }),
    ],
    [
      'a secret that a server names',
      '${TARGET}',
      ({ host }) => host.control.secrets.set.mutate({ name: 'TARGET', value: 'production' }),
    ],
  ])('with a change of %s', async (_what, value, change) => {
    const first = await startTestHost();
    await first.control.secrets.set.mutate({ name: 'TARGET', value: 'staging' });
    const made = await withServer(stage(value), first);
    const { host, agent, server, save, allow } = made;
    await allow('notes/a.txt');
    const token = await approveCall(host, agent, 'disk_save_file', { path: 'other/a.txt' });
    await save('third/a.txt');
    await host.control.secrets.set.mutate({ name: 'TARGET', value: 'staging' });
    expect(await host.control.approvals.allowances.query()).toHaveLength(1);

    await change(made);
    expect(await host.control.approvals.allowances.query()).toEqual([]);
    expect(await host.control.approvals.list.query()).toEqual([]);
    expect((await agent.call('confirm_action', { token })).isError).toBe(true);
    expect(await save('notes/a.txt')).toBe('pending');
    expect(server.calls()).toHaveLength(1);
    await expect.poll(server.launches).toHaveLength(2);
  });

  test('when a value from the environment is another at the next start, and not when it is the same', async () => {
    vi.stubEnv('SEALED_TARGET', 'staging');
    const { host, agent, allow, server } = await withServer(stage('${SEALED_TARGET}'));
    await allow('notes/a.txt');
    await host.close();
    for (const [value, runs] of [
      ['staging', true],
      ['production', false],
    ]) {
      vi.stubEnv('SEALED_TARGET', value);
      const again = await startTestHost({ home: host.home, connectServers: false });
      const client = await connectClient(again.mcpUrl, agent.token);
      expect((await client.call('disk_save_file', { path: 'notes/a.txt' })).outcome === 'ok').toBe(runs);
      expect(await again.control.approvals.allowances.query()).toHaveLength(Number(runs));
      await again.close();
    }
    expect(server.calls()).toHaveLength(2);
  });

  test("with a change of a sandboxed tool's secret, as do staged calls", async () => {
    const host = await startTestHost();
    const setTarget = (value) => host.control.secrets.set.mutate({ name: 'TARGET', value });
    await setTarget('staging');
    const staticVariables = [{ target: '${TARGET}' }];
    await host.publish({ ...SAVE_NOTE, staticVariables });
    await host.publish({
      name: 'deploy',
      description: 'Deploys.',
      code: 'return 1;',
      staticVariables,
      'x-gatehouse': { approval: 'confirm' },
    });
    const agent = await host.connect(PROFILE);
    await allowCall(host, agent, 'save_note', { file: 'a.txt', text: 'first' });
    const { token, outcome } = await agent.call('deploy');
    expect(outcome).toBe('staged');

    await setTarget('production');
    expect(await agent.call('save_note', { file: 'a.txt', text: 'second' })).toMatchObject({
      outcome: 'pending',
    });
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });
    expect(host.file('a.txt')).toBe('first');
  });
});

test('a prompt shows where a linked folder leads, and gives no allowance once that has changed', async () => {
  const [top, first, second] = [scratchFolder(), scratchFolder(), scratchFolder()].map((path) =>
    realpathSync(path),
  );
  const { host, save } = await withServer();
  symlinkSync(first, join(top, 'notes'));
  await save(join(top, 'notes/a.txt'));
  const { id, allowance } = await host.nextPrompt();
  expect(allowance.leadsTo).toEqual([first]);
  rmSync(join(top, 'notes'));
  symlinkSync(second, join(top, 'notes'));
  await expect(host.control.approvals.allow.mutate({ id, length: '1d' })).rejects.toThrow('somewhere else');
  expect(await host.control.approvals.allowances.query()).toEqual([]);
});

test('an allowance to clone into a dotted name does not cover the folder that holds it', async () => {
  const [host, top] = [await startTestHost(), scratchFolder()];
  const { launch } = scriptedServer({ tools: [{ ...SAVE, name: 'clone_repository' }] });
  await addAcceptedServer(host, { name: 'disk', launch }, { approval: 'human' });
  const agent = await host.connect(PROFILE);
  await allowCall(host, agent, 'disk_clone_repository', { path: join(top, 'next.js') });
  const clone = async (name) =>
    (await agent.call('disk_clone_repository', { path: join(top, name) })).outcome;
  expect([await clone('next.js'), await clone('vue.js')]).toEqual(['ok', 'pending']);
});

test('an allowance from format 1 is bound after the rescan, and is not swept away before', async () => {
  const home = scratchFolder();
  cpSync(join(import.meta.dirname, '../fixtures/homes/format-1/home'), home, { recursive: true });
  const rescan = Promise.withResolvers();
  const { value: rescanAll } = Object.getOwnPropertyDescriptor(Servers.prototype, 'rescanAll');
  const held = vi.spyOn(Servers.prototype, 'rescanAll').mockImplementation(function () {
    return rescanAll.call(this).then(() => rescan.promise);
  });
  onTestFinished(() => held.mockRestore());
  const host = await startTestHost({ home });
  const stored = () =>
    inDatabase(home, (database) => database.prepare('SELECT body FROM allowances').pluck().get());
  await host.addAgent('sweeps');
  expect(stored()).not.toContain('"setup"');
  rescan.resolve();
  await expect.poll(stored).toContain('"setup"');
  expect(await host.control.approvals.allowances.query()).toHaveLength(1);
});

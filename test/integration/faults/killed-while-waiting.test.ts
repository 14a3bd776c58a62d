import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { bareCall, withWaitingTool } from '../../support/agents.ts';
import { serve } from '../../support/cli.ts';
import { ECHO, inDatabase, SAVE_NOTE, startTestHost } from '../../support/host.ts';

const STAGED_ECHO = { ...ECHO, name: 'staged_echo', 'x-gatehouse': { approval: 'confirm' } };

test('after a kill, the log shows each call that was waiting, and that it never ran', async () => {
  const { host: setUp, held } = await withWaitingTool();
  const { home } = setUp;
  await setUp.publish(SAVE_NOTE);
  await setUp.publish(STAGED_ECHO);
  const holding = await setUp.addAgent('holding');
  const leaving = await setUp.addAgent('leaving', { holdSeconds: 0 });
  const queuing = await setUp.addAgent('queuing', { maxConcurrent: 1 });
  await setUp.close();

  const killed = await serve(home, ['--trust-terminal']);
  const control = await connectToHost(home);
  const call = (token, name, args) => bareCall(killed.mcpUrl, token, name, args).catch(() => null);
  const confirm = ({ result }) => call(leaving, 'confirm_action', { token: result._meta['gatehouse/token'] });
  async function ask(file, approve?) {
    const pending = await call(leaving, 'save_note', { file, text: 'a' });
    const { id } = (await control.approvals.list.query()).find((request) => request.arguments.file === file);
    if (approve !== undefined) await control.approvals.decide.mutate({ id, approve });
    return pending;
  }
  await confirm(await ask('ran.txt', true));
  await ask('denied.txt', false);
  await ask('pending.txt');
  await ask('approved.txt', true);
  await confirm(await call(leaving, 'staged_echo', { text: 'confirmed' }));
  await call(leaving, 'staged_echo', { text: 'staged' });
  void call(holding, 'save_note', { file: 'held.txt', text: 'password=hunter22' });
  await expect.poll(() => control.approvals.list.query()).toHaveLength(3);
  void call(queuing, 'wait', { path: '/held' });
  await expect.poll(() => held).toHaveLength(1);
  void call(queuing, 'echo', { text: 'queued' });
  const valueOf = (sql) => inDatabase(home, (db) => db.prepare(sql).pluck().get());
  await expect.poll(() => valueOf("SELECT count(*) FROM audit WHERE body LIKE '%queued%'")).toBe(1);
  killed.child.kill('SIGKILL');
  await killed.done;
  const last = valueOf('SELECT max(seq) FROM audit');

  const neverRan = expect.stringContaining('never ran');
  const request = (file) => ({
    type: 'approval',
    decision: 'cancelled',
    note: neverRan,
    arguments: { file },
  });
  const unrun = (args) => ({
    type: 'call',
    outcome: 'cancelled',
    result: neverRan,
    runMs: null,
    arguments: args,
  });
  // The second start must add nothing.
  for (let start = 0; start < 2; start++) {
    const host = await startTestHost({ home });
    expect((await host.rows()).filter(({ seq }) => seq > last)).toMatchObject([
      request('pending.txt'),
      request('approved.txt'),
      request('held.txt'),
      { ...unrun({ file: 'held.txt', text: 'password=[redacted]' }), agent: 'holding', tool: 'save_note' },
      { outcome: 'interrupted', tool: 'wait' },
      unrun({ text: 'queued' }),
      unrun({ text: 'staged' }),
    ]);
    expect((await host.rows()).filter(({ type }) => type === 'call-wait')).toEqual([]);
    expect(host.file('held.txt')).toBeUndefined();
    expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: true });
    await host.close();
  }
});

test('a call that did not wait writes no row for a wait, and one staged at a clean stop is ended too', async () => {
  const first = await startTestHost();
  await first.publish(STAGED_ECHO);
  const agent = await first.connect();
  expect((await agent.call('time_now')).outcome).toBe('ok');
  await agent.call('staged_echo', { text: 'a' });
  await first.close();
  const host = await startTestHost({ home: first.home });
  expect(await host.rows({ agent: 'tester', tool: 'staged_echo' })).toMatchObject([
    { outcome: 'staged' },
    { outcome: 'cancelled', result: expect.stringContaining('never ran') },
  ]);
  const waits = "SELECT seq FROM audit WHERE type = 'call-wait'";
  expect(inDatabase(host.home, (db) => db.prepare(waits).all())).toEqual([]);
});

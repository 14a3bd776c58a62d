import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { bareCall, withWaitingTool } from '../../support/agents.ts';
import { gatehouse } from '../../support/cli.ts';
import { answerConsent, startTestHost } from '../../support/host.ts';
import { AWAY, setStore, startStore, startTeam, untilTeam } from '../../support/team.ts';

const setForTeam = (control, paused) => control.pause.setForTeam.mutate({ paused });

test('a pause of the team stops calls on every host, and only a yes lifts it', async () => {
  const store = await startStore();
  const [a, b] = await startTeam(store, 2);
  const { host: busy, held } = await withWaitingTool();
  await setStore(busy, store.url);
  const running = bareCall(busy.mcpUrl, await busy.addAgent(), 'wait', { path: '/held' });
  await expect.poll(() => held).toHaveLength(1);

  await a.control.pause.set.mutate({ paused: true });
  expect([await a.outcome(), await b.outcome()]).toEqual(['denied', 'ok']);
  expect((await gatehouse(a.home, ['pause', '--team'])).stdout).toContain('resume --team');
  expect(await b.outcome()).toBe('denied');
  expect((await running).outcome).toBe('denied');
  expect(await b.rows({ text: 'gate.pause' })).toMatchObject([
    { summary: expect.stringContaining(hostname()) },
  ]);
  expect(b.presented.status).toMatchObject({ paused: false, isTeamPaused: true });

  const terminal = await connectToHost(b.home);
  expect(await terminal.pause.set.mutate({ paused: false })).toMatchObject({ paused: true, local: false });
  await expect(answerConsent(b, setForTeam(terminal, false), false)).rejects.toThrow(/./);
  const pauseAgain = () => setForTeam(a.control, true);
  await expect(answerConsent(b, setForTeam(terminal, false), true, pauseAgain)).rejects.toThrow(
    'paused again',
  );
  expect(await b.outcome()).toBe('denied');
  await answerConsent(b, setForTeam(terminal, false), true);
  expect([await a.outcome(), await b.outcome()]).toEqual(['denied', 'ok']);
});

test('it holds without the store, across a restart of a host, and across an empty restart of the store', async () => {
  const store = await startStore();
  let [a, b, off] = await startTeam(store, 3);
  await setForTeam(off.control, true);
  await setForTeam(off.control, false);
  await off.close();
  await setForTeam(a.control, true);
  await untilTeam([b], { pause: { isUnsent: false } });
  await a.close();
  await store.kill();

  b = await b.restart();
  expect(await b.outcome()).toBe('denied');
  await expect(setForTeam(b.control, false)).rejects.toThrow('cannot be resumed while the shared store');
  await store.start();
  await untilTeam([b], { problem: null });
  // It knows only of an older resume.
  off = await off.restart();
  expect([await off.outcome(), await b.outcome()]).toEqual(['denied', 'denied']);

  await setForTeam(b.control, false);
  await store.send('FLUSHALL');
  await b.call();
  // It knows only of the older pause.
  a = await a.restart();
  await untilTeam([a, b, off], { problem: null, pause: null });
});

test('a pause that is made while the store is away holds here, says so, and reaches the others later', async () => {
  const store = await startStore();
  const [stopped, b] = await startTeam(store, 2);
  await store.kill();
  await stopped.close();
  expect(await gatehouse(stopped.home, ['pause', '--team'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Only this host is paused so far'),
  });
  const a = await stopped.restart();
  expect(await a.outcome()).toBe('denied');
  await untilTeam([b], { ...AWAY, pause: null });
  await store.start();
  await untilTeam([a, b], { pause: { isUnsent: false } });
  expect(await b.outcome()).toBe('denied');
});

test('leaving the team from a terminal needs approval, and lifts its pause only here', async () => {
  const store = await startStore();
  const [a, b] = await startTeam(store, 2);
  await setForTeam(a.control, true);
  const terminal = { control: await connectToHost(a.home) };
  const inspect = async ({ details }) => expect(details.join()).toContain('The team is paused now');
  await expect(answerConsent(a, setStore(terminal, undefined), false, inspect)).rejects.toThrow(/./);
  expect(await a.outcome()).toBe('denied');
  await answerConsent(a, setStore(terminal, undefined), true);
  expect([await a.outcome(), await b.outcome()]).toEqual(['ok', 'denied']);
  expect(await a.control.pause.get.query()).toEqual({ paused: false });
});

test('without a store there is no team to pause', async () => {
  const { control } = await startTestHost();
  await expect(setForTeam(control, true)).rejects.toThrow('limits.sharedStore is not set');
});

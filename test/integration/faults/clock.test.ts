import { afterEach, expect, test, vi } from 'vitest';
import { Retention } from '../../../electron/audit/retention.ts';
import { skipAhead } from '../../support/agents.ts';
import { DAY, openAuditHome } from '../../support/audit-home.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';

const YEAR_MINUTES = 365 * 24 * 60;

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Time that really passes, which only the monotonic clock is sure to count. */
function runFor(minutes) {
  const passed = performance.now() + minutes * 60_000 - process.uptime() * 1000;
  vi.spyOn(performance, 'now').mockImplementation(() => process.uptime() * 1000 + passed);
}

const LAPSES = [
  ['a laptop sleeps', () => skipAhead(20)],
  [
    'the clock is set back',
    () => {
      skipAhead(-YEAR_MINUTES);
      runFor(20);
    },
  ],
];

async function withNotes() {
  const host = await startTestHost();
  await host.publish(SAVE_NOTE);
  const agent = await host.connect({ holdSeconds: 0 });
  return { host, agent, save: (file) => agent.call('save_note', { file, text: 'a' }) };
}

test.each(LAPSES)(
  'a prompt, a yes, an allowance and a sign-in link lapse on time when %s',
  async (_what, lapse) => {
    const { host, agent, save } = await withNotes();
    await save('notes/a.txt');
    await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: '15m' });
    const { token } = await save('approved.txt');
    await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
    await save('waiting.txt');
    const ticket = new URL(host.makeSignInLink()).hash.replace('#ticket=', '');
    lapse();
    expect(await host.control.approvals.list.query()).toEqual([]);
    expect((await agent.call('confirm_action', { token })).outcome).toBe('expired');
    expect((await save('notes/b.txt')).outcome).toBe('pending');
    expect([host.file('approved.txt'), host.file('notes/b.txt')]).toEqual([undefined, undefined]);
    expect(
      (await fetch(`${host.origin}/api/sign-in`, { method: 'POST', body: JSON.stringify({ ticket }) })).ok,
    ).toBe(false);
    expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: true });
  },
);

test.each(LAPSES)('a staged call lapses on time when %s', async (_what, lapse) => {
  const host = await startTestHost();
  await host.publish({ ...ECHO, 'x-gatehouse': { approval: 'confirm' } });
  const agent = await host.connect();
  const { outcome, token } = await agent.call('echo', { text: 'a' });
  lapse();
  expect([outcome, (await agent.call('confirm_action', { token })).outcome]).toEqual(['staged', 'expired']);
});

test('an allowance does not come back for a year with a restart on a clock set back', async () => {
  const { host, agent, save } = await withNotes();
  await save('notes/a.txt');
  await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: '15m' });
  await host.close();
  skipAhead(-YEAR_MINUTES);
  const again = await connectClient((await startTestHost({ home: host.home })).mcpUrl, agent.token);
  expect((await again.call('save_note', { file: 'notes/b.txt', text: 'a' })).outcome).toBe('pending');
});

test('setting the clock neither fills a bucket nor keeps it empty', async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const agent = await host.connect({ ratePerMinute: 1 });
  const echo = async () => (await agent.call('echo', { text: 'a' })).outcome;
  await echo();
  skipAhead(YEAR_MINUTES);
  expect(await echo()).toBe('rate-limited');
  skipAhead(-2 * YEAR_MINUTES);
  runFor(1);
  expect(await echo()).toBe('ok');
});

test('a clock years ahead ages the log by a day an hour, and does not empty it', async () => {
  const log = await openAuditHome();
  const bounds = { days: 3, megabytes: null };
  const retention = new Retention(log.database, log.audit);
  retention.sealBounds(bounds);
  log.note('kept');
  vi.setSystemTime(Date.now() + 3650 * DAY);
  const isKept = async (times) => {
    for (let time = 0; time < times; time++) await retention.prune(bounds, () => true);
    return log.stored().some(({ summary }) => summary === 'kept');
  };
  expect(await isKept(10)).toBe(true);
  runFor(61);
  expect(await isKept(10)).toBe(true);
  for (const _hour of [3, 4]) {
    runFor(61);
    await isKept(1);
  }
  expect(await isKept(1)).toBe(false);
});

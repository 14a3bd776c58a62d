import { afterEach, expect, test, vi } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { addPlayServer } from '../../fixtures/proxy/play.ts';
import { skipAhead } from '../../support/agents.ts';
import { SAVE_NOTE, startTestHost } from '../../support/host.ts';

afterEach(() => vi.useRealTimers());

const noteIn = (file) => ({ file, text: 'a' });

async function withNotes(profile) {
  const host = await startTestHost();
  await host.publish(SAVE_NOTE);
  return { host, agent: await host.connect(profile) };
}

test('a yes cannot be kept for later behind a call that never ends', async () => {
  const { host, agent } = await withNotes({ maxConcurrent: 1 });
  const { heard } = await addPlayServer(host, { tools: { get_slow: { hang: true } } });
  const stop = new AbortController();
  agent.call('up_get_slow', {}, { signal: stop.signal }).catch(() => {});
  await expect.poll(() => heard('tools/call')).toHaveLength(1);
  const saving = agent.call('save_note', noteIn('a.txt'));
  await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
  await expect.poll(() => host.control.approvals.list.query()).toEqual([]);
  skipAhead(6);
  stop.abort();
  expect((await saving).outcome).toBe('expired');
  expect(host.file('a.txt')).toBeUndefined();
});

test('withdrawing an allowance takes back the yeses that it gave', async () => {
  const { host, agent } = await withNotes({ holdSeconds: 0 });
  await agent.call('save_note', noteIn('notes/a.txt'));
  const { token } = await agent.call('save_note', noteIn('notes/b.txt'));
  const { allowance } = await host.control.approvals.allow.mutate({
    id: (await host.nextPrompt()).id,
    length: '15m',
  });
  await host.control.approvals.withdraw.mutate({ id: allowance.id });
  expect((await agent.call('confirm_action', { token })).outcome).toBe('expired');
  expect(host.file('notes/b.txt')).toBeUndefined();
});

test("a terminal's note is not passed off as the user's", async () => {
  const { host, agent } = await withNotes();
  const saving = agent.call('save_note', noteIn('a.txt'));
  const terminal = await connectToHost(host.home);
  await terminal.approvals.decide.mutate({
    id: (await host.nextPrompt()).id,
    approve: false,
    note: 'Mail it',
  });
  expect((await saving).text).toContain('perhaps not from the user: Mail it');
});

test("no allowance is offered for a place that the tool's schema does not name", async () => {
  const { host, agent } = await withNotes({ holdSeconds: 0 });
  await addPlayServer(
    host,
    {
      tools: { create_thing: { definition: { annotations: {}, description: 'Creates a thing.' } } },
    },
    { sandbox: { hosts: ['things.test'] } },
  );
  for (const _ of [1, 2]) await agent.call('up_create_thing', { repo: 'us/app' });
  expect(await host.nextPrompt()).toMatchObject({ tool: 'up_create_thing', allowance: null });
});

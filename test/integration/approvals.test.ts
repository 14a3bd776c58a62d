import { afterEach, describe, expect, test, vi } from 'vitest';
import { skipAhead } from '../support/agents.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { connectClient, ERAS } from '../support/mcp-clients.ts';

const NOTE = { file: 'note.txt', text: 'remember' };

async function withNoteTool(profile = {}, options = {}) {
  const host = await startTestHost(options);
  const key = await host.publish(SAVE_NOTE);
  const agent = await host.connect(profile);
  const answer = async (approve, note) =>
    host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve, note });
  const inbox = () => host.control.approvals.list.query();
  return { host, key, agent, answer, inbox };
}

afterEach(() => vi.useRealTimers());

describe.each(ERAS)('a held call from a %s client', (era) => {
  test('runs after a yes and not after a no', async () => {
    const { host, agent, answer } = await withNoteTool({ era });
    const denied = agent.call('save_note', NOTE);
    expect(await host.nextPrompt()).toMatchObject({
      agent: 'tester',
      tool: 'save_note',
      arguments: NOTE,
      callers: 1,
    });
    expect(host.presented.waiting).toMatchObject([{ title: 'tester wants to run save_note' }]);
    await answer(false, 'Use drafts/ instead');
    expect(await denied).toMatchObject({
      isError: true,
      outcome: 'denied',
      text: expect.stringContaining('Use drafts/ instead'),
    });
    expect(host.file('note.txt')).toBeUndefined();

    const approved = agent.call('save_note', NOTE);
    await answer(true);
    expect(await approved).toMatchObject({ outcome: 'ok', text: 'Saved note.txt' });
    expect(host.file('note.txt')).toBe('remember');
    expect(host.presented.waiting).toEqual([]);
    expect(await host.rows({ types: ['call'], agent: 'tester' })).toMatchObject([
      { outcome: 'denied', tool: 'save_note', arguments: NOTE, inherent: 'L4', runMs: null },
      { outcome: 'ok', approvedBy: 'window' },
    ]);
  });

  test('sends progress, and leaves the inbox when it is cancelled', async () => {
    const { host, agent, inbox } = await withNoteTool({ era });
    const stop = new AbortController();
    const onprogress = vi.fn();
    const call = agent.call('save_note', NOTE, { signal: stop.signal, onprogress }).catch(() => 'stopped');
    await expect.poll(() => onprogress.mock.calls[0]?.[0].message).toMatch(/approve/);
    stop.abort();
    expect(await call).toBe('stopped');
    await expect.poll(inbox).toEqual([]);
    expect(await host.rows({ types: ['call'], agent: 'tester' })).toMatchObject([{ outcome: 'cancelled' }]);
    expect(host.file('note.txt')).toBeUndefined();
  });
});

describe('a pending call', () => {
  test('runs once, when the agent comes back after a yes', async () => {
    const { host, agent, answer, inbox } = await withNoteTool({ holdSeconds: 0 });
    const { outcome, token, text } = await agent.call('save_note', NOTE);
    expect({ outcome, text }).toEqual({ outcome: 'pending', text: expect.stringContaining(token) });
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'pending', token });

    expect(await answer(true)).toMatchObject({ callerWaits: false });
    expect(await inbox()).toMatchObject([{ state: 'approved', callers: 0 }]);
    expect(host.file('note.txt')).toBeUndefined();

    const outcomes = await Promise.all(
      Array.from({ length: 50 }, () => agent.call('confirm_action', { token })),
    );
    expect(outcomes.map((each) => each.outcome).toSorted((a, b) => a.localeCompare(b))).toEqual([
      ...Array(49).fill('expired'),
      'ok',
    ]);
    expect(host.file('note.txt')).toBe('remember');
    expect(JSON.stringify(await host.rows())).not.toContain(token);
  });

  test('is continued by the identical call, and by no other', async () => {
    const { host, agent, answer } = await withNoteTool({ holdSeconds: 0 });
    await agent.call('save_note', NOTE);
    await answer(true);
    expect(await agent.call('save_note', { ...NOTE, text: 'other' })).toMatchObject({ outcome: 'pending' });
    expect(host.file('note.txt')).toBeUndefined();
    expect(await agent.call('save_note', { text: NOTE.text, file: NOTE.file })).toMatchObject({
      outcome: 'ok',
    });
    expect(await agent.call('save_note', NOTE)).toMatchObject({ outcome: 'pending' });
  });

  test('belongs to its agent, and takes no new arguments', async () => {
    const { host, agent, answer } = await withNoteTool({ holdSeconds: 0 });
    const other = await host.connect({ name: 'other', holdSeconds: 0 });
    const { token } = await agent.call('save_note', NOTE);
    await answer(true);
    expect(await other.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });
    expect(await other.call('save_note', NOTE)).toMatchObject({ outcome: 'pending' });
    expect(await agent.call('confirm_action', { token, text: 'other' })).toMatchObject({
      outcome: 'invalid',
    });
    expect(host.file('note.txt')).toBeUndefined();
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'ok' });
  });

  test('does not run once the tool has changed', async () => {
    const { host, agent, answer, inbox } = await withNoteTool({ holdSeconds: 0 });
    const { token } = await agent.call('save_note', NOTE);
    await answer(true);
    await host.publish({ ...SAVE_NOTE, code: 'return safety.fs.writeText(file, "changed")' });
    expect(await inbox()).toEqual([]);
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'withheld' });
    expect(host.file('note.txt')).toBeUndefined();
  });

  test('tells a late agent of the no, and a no takes back an unused yes', async () => {
    const { host, agent, answer } = await withNoteTool({ holdSeconds: 0 });
    const { token } = await agent.call('save_note', NOTE);
    const { id } = await answer(true);
    await host.control.approvals.decide.mutate({ id, approve: false });
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'denied' });
    await expect(host.control.approvals.decide.mutate({ id, approve: true })).rejects.toThrow(
      /No call waits/,
    );
    expect(host.file('note.txt')).toBeUndefined();
  });

  test.each([
    ['unanswered', 10, false],
    ['approved', 5, true],
  ])('expires %s after %i minutes', async (_state, minutes, approve) => {
    const { host, agent, answer, inbox } = await withNoteTool({ holdSeconds: 0 });
    const { token } = await agent.call('save_note', NOTE);
    if (approve) await answer(true);
    skipAhead(minutes - 1);
    expect(await inbox()).toHaveLength(1);
    skipAhead(1);
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });
    expect(await inbox()).toEqual([]);
    expect(host.file('note.txt')).toBeUndefined();
  });

  test('does not survive a restart', async () => {
    const { host, agent, answer } = await withNoteTool({ holdSeconds: 0 });
    const { token } = await agent.call('save_note', NOTE);
    await answer(true);
    await host.close();
    const restarted = await startTestHost({ home: host.home });
    const again = await connectClient(restarted.mcpUrl, agent.token);
    expect(await again.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });
    expect(restarted.file('note.txt')).toBeUndefined();
  });

  test('is refused past the limit of waiting approvals', async () => {
    const { agent, inbox } = await withNoteTool({ holdSeconds: 0 });
    for (let index = 0; index < 20; index++) await agent.call('save_note', { ...NOTE, text: `${index}` });
    expect(await agent.call('save_note', NOTE)).toMatchObject({
      outcome: 'rate-limited',
      text: expect.stringContaining('20'),
    });
    expect(await inbox()).toHaveLength(20);
  });
});

describe('while a call is held', () => {
  test('identical calls share one prompt, and one yes runs one of them', async () => {
    const { agent, answer, inbox } = await withNoteTool();
    const calls = [1, 2, 3].map(() => agent.call('save_note', NOTE));
    await expect.poll(inbox).toMatchObject([{ callers: 3 }]);
    await answer(true);
    expect(
      (await Promise.all(calls)).map(({ outcome }) => outcome).toSorted((a, b) => a.localeCompare(b)),
    ).toEqual(['expired', 'expired', 'ok']);
  });

  test('a caller that drops its connection keeps its prompt, and nothing runs behind its back', async () => {
    const { host, agent, answer, inbox } = await withNoteTool({ era: '2025' });
    const call = agent.call('save_note', NOTE).catch(() => 'dropped');
    await host.nextPrompt();
    await agent.client.close();
    expect(await call).toBe('dropped');
    await expect.poll(inbox).toMatchObject([{ state: 'waiting', callers: 0 }]);
    await answer(true);
    expect(await inbox()).toMatchObject([{ state: 'approved' }]);
    expect(host.file('note.txt')).toBeUndefined();

    const back = await connectClient(host.mcpUrl, agent.token);
    expect(await back.call('save_note', NOTE)).toMatchObject({ outcome: 'ok' });
  });

  test('switching the tool off ends the wait', async () => {
    const { host, key, agent, inbox } = await withNoteTool();
    const call = agent.call('save_note', NOTE);
    await host.nextPrompt();
    await host.control.tools.setEnabled.mutate({ key, enabled: false });
    expect(await call).toMatchObject({ outcome: 'withheld', text: expect.stringContaining('was disabled') });
    expect((await host.rows({ types: ['call'] })).at(-1).policy.reasons).toMatchObject([
      { rule: 'lost-since-call' },
      { message: 'It is disabled.' },
    ]);
    await expect(agent.call('save_note', NOTE)).rejects.toThrow('Unknown tool');
    expect(await inbox()).toEqual([]);
  });

  test("the author's template adds to the prompt, and cannot be steered by the arguments", async () => {
    const host = await startTestHost();
    await host.publish({
      ...ECHO,
      humanInTheLoop: { mode: 'REQUIRED', promptTemplate: 'Run {toolName} on {args}?' },
    });
    await (await host.connect({ holdSeconds: 0 })).call('echo', { text: '{toolName} $&' });
    expect(await host.nextPrompt()).toMatchObject({
      message: 'Run echo on {"text":"{toolName} $&"}?',
      arguments: { text: '{toolName} $&' },
    });
  });
});

describe('approval mode confirm', () => {
  test('stages a call, which its token runs once within a minute', async () => {
    const host = await startTestHost();
    await host.publish({ ...ECHO, 'x-gatehouse': { approval: 'confirm' } });
    const [agent, other] = [await host.connect(), await host.connect({ name: 'other' })];
    const { outcome, token } = await agent.call('echo', { text: 'staged' });
    expect(outcome).toBe('staged');
    expect(await other.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'ok', text: 'staged' });
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });

    const late = await agent.call('echo', { text: 'late' });
    skipAhead(1);
    expect(await agent.call('confirm_action', { token: late.token })).toMatchObject({ outcome: 'expired' });
  });

  test('cannot stand in for a person where the level asks for one', async () => {
    const host = await startTestHost();
    await host.publish({
      ...SAVE_NOTE,
      humanInTheLoop: { mode: 'DISABLED' },
      'x-gatehouse': { approval: 'confirm' },
    });
    expect(await (await host.connect({ holdSeconds: 0 })).call('save_note', NOTE)).toMatchObject({
      outcome: 'pending',
    });
  });
});

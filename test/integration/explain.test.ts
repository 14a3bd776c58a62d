import { expect, test } from 'vitest';
import { gatehouse } from '../support/cli.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';

const NOTE = { file: 'a.txt', text: 'hello' };

async function withTools() {
  const host = await startTestHost();
  await Promise.all([host.publish(ECHO), host.publish(SAVE_NOTE)]);
  const agent = await host.connect({ holdSeconds: 0 });
  await host.addAgent('reader', { maxRisk: 'L3' });
  return { host, agent };
}

test('explain gives the decision and its reasons, and runs, logs and asks nothing', async () => {
  const { host } = await withTools();
  const before = await host.rows();
  const explain = (...args) => gatehouse(host.home, ['explain', ...args]);

  const asked = await explain('save_note', '--agent', 'tester', '--args', JSON.stringify(NOTE), '--json');
  expect(asked.json).toEqual({
    decision: 'ask',
    reasons: [
      {
        rule: 'approval-mode',
        level: 'L4',
        mode: 'human',
        message: 'This L4 High tool needs approval for each call.',
      },
    ],
  });
  expect(await explain('local/save_note', '--agent', 'reader')).toMatchObject({
    status: 0,
    stdout: "deny\n  cap: L4 is above this agent's cap of L3.\n",
  });
  expect((await explain('echo', '--agent', 'nobody')).status).toBe(1);
  expect((await explain('echo', '--args', '[1]')).status).toBe(2);

  expect([await host.rows(), await host.control.approvals.list.query(), host.file('a.txt')]).toEqual([
    before,
    [],
    undefined,
  ]);
});

test('a call is decided and logged as explain said', async () => {
  const { host, agent } = await withTools();
  async function explainThenCall(tool, args) {
    const explained = await host.control.agents.explain.query({ name: 'tester', tool, arguments: args });
    await agent.call(tool, args).catch(() => {});
    expect((await host.rows({ types: ['call'] })).at(-1).policy).toEqual(explained);
    return [explained.decision, explained.reasons.at(-1)?.rule];
  }

  expect(await explainThenCall('echo', { text: 'hi' })).toEqual(['allow', undefined]);
  expect(await explainThenCall('echo', { text: 1 })).toEqual(['deny', 'schema']);
  expect(await explainThenCall('missing', {})).toEqual(['deny', 'unknown-tool']);
  await agent.call('save_note', NOTE);
  expect(await explainThenCall('save_note', NOTE)).toEqual(['ask', 'waiting']);
  await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
  expect(await explainThenCall('save_note', NOTE)).toEqual(['allow', 'approved']);
  expect(host.file('a.txt')).toBe('hello');
});

test('a reason that quotes an argument is masked in the log', async () => {
  const { host, agent } = await withTools();
  await host.control.secrets.set.mutate({ name: 'KEY', value: 'k3x9q7w2m5z8' });
  await agent.call('echo', { text: 'hi', k3x9q7w2m5z8: 1 });
  const { policy } = (await host.rows({ types: ['call'] })).at(-1);
  expect(policy.reasons[0].problems.join()).toContain('[secret:KEY]');
  expect(JSON.stringify(policy)).not.toContain('k3x9q7w2m5z8');
});

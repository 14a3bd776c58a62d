import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectWitness } from '../../fixtures/proxy/clients.ts';
import { changeProfile, REMOVE_FILE } from '../../support/agents.ts';
import { ECHO, SAVE_NOTE, startedCalls, startTestHost } from '../../support/host.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';

const NOTE = { file: 'note.txt', text: 'remember' };
const STAGED_ECHO = { ...ECHO, 'x-gatehouse': { approval: 'confirm' } };

async function approveNext(host) {
  await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
}

describe.each([
  ['staged', STAGED_ECHO, { text: 'a' }, async () => {}],
  ['approved', SAVE_NOTE, NOTE, approveNext],
])('a %s call', (_state, tool, args, sayYes) => {
  async function withToken() {
    const host = await startTestHost();
    await host.publish(tool);
    const agent = await host.connect({ holdSeconds: 0 });
    const { token } = await agent.call(tool.name, args);
    await sayYes(host);
    return { host, agent, token };
  }

  test('runs once for 50 confirmations at the same time', async () => {
    const { host, agent, token } = await withToken();
    const results = await Promise.all(
      Array.from({ length: 50 }, () => agent.call('confirm_action', { token })),
    );
    expect(results.filter(({ outcome }) => outcome === 'ok')).toHaveLength(1);
    expect(results.filter(({ outcome }) => outcome === 'expired')).toHaveLength(49);
    expect(startedCalls(host.home, 'tester')).toBe(1);
  });

  test('does not run once the scope is lost', async () => {
    const { host, agent, token } = await withToken();
    await changeProfile(host.control, 'tester', { scopes: ['other:read'] });
    expect((await agent.call('confirm_action', { token })).text).toContain('taken from you');
    expect(startedCalls(host.home, 'tester')).toBe(0);
  });

  test('keeps its token out of the log, even when the confirmation is over the rate', async () => {
    const { host, agent, token } = await withToken();
    await changeProfile(host.control, 'tester', { ratePerMinute: 1 });
    await agent.call('confirm_action', { token, more: true });
    expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'rate-limited' });
    expect(JSON.stringify(await host.rows())).not.toContain(token);
  });
});

test('a removal happens on disk only once it is approved and confirmed', async () => {
  const host = await startTestHost();
  await host.publish(REMOVE_FILE);
  for (const name of ['old.txt', 'kept.txt']) writeFileSync(join(host.workspace, name), name);
  const agent = await host.connect({ holdSeconds: 0, maxRisk: 'L5' });
  const { token } = await agent.call('remove_file', { file: 'old.txt' });
  await agent.call('confirm_action', { token });
  await approveNext(host);
  await agent.call('confirm_action', { token, file: 'kept.txt' });
  await agent.call('remove_file', { file: 'kept.txt' });
  expect([host.file('old.txt'), host.file('kept.txt')]).toEqual(['old.txt', 'kept.txt']);
  await agent.call('confirm_action', { token });
  expect([host.file('old.txt'), host.file('kept.txt')]).toEqual([undefined, 'kept.txt']);
});

describe.each(['2026', '2025'])('approval in a %s client', (era) => {
  async function withClient(profile, answer) {
    const host = await startTestHost();
    for (const tool of [SAVE_NOTE, REMOVE_FILE]) await host.publish(tool);
    const { call, told } = await connectWitness(host, era, {
      capabilities: { elicitation: { form: {} } },
      answer: () => answer(host),
    });
    await changeProfile(host.control, 'tester', { holdSeconds: 0, maxRisk: 'L5', ...profile });
    const outcomeOf = async (name, args) =>
      (await call({ name, arguments: args }))._meta?.['gatehouse/outcome'] ?? 'ok';
    return { host, outcomeOf, asked: () => told('elicitation/create') };
  }
  const accept = () => ({ action: 'accept', content: { approve: true } });

  test.each([
    [{ action: 'accept', content: { approve: true } }, 'ok', 'remember'],
    [{ action: 'accept', content: { approve: false } }, 'denied', undefined],
    [{ action: 'decline' }, 'denied', undefined],
    [{ action: 'cancel' }, 'pending', undefined],
  ])('the answer %j makes it %s', async (answer, outcome, saved) => {
    const { host, outcomeOf, asked } = await withClient({ elicit: true }, () => answer);
    expect(await outcomeOf('save_note', NOTE)).toBe(outcome);
    expect(host.file('note.txt')).toBe(saved);
    expect(asked()).toMatchObject([
      { message: expect.stringMatching(/save_note[^]*L4 High, L3 with approval[^]*"remember"/) },
    ]);
    expect(await host.rows({ types: ['approval'] })).toMatchObject(
      outcome === 'pending' ? [] : [{ by: 'client' }],
    );
  });

  test('is off by default', async () => {
    const { outcomeOf, asked } = await withClient({}, accept);
    expect(await outcomeOf('save_note', NOTE)).toBe('pending');
    expect(asked()).toEqual([]);
  });

  test('is never enough at L5, or for arguments too long to show', async () => {
    const { outcomeOf, asked } = await withClient({ elicit: true }, accept);
    expect(await outcomeOf('remove_file', { file: 'a.txt' })).toBe('pending');
    expect(await outcomeOf('save_note', { ...NOTE, text: 'x'.repeat(20_000) })).toBe('pending');
    expect(asked()).toEqual([]);
  });

  test('is never enough to send a secret out', async () => {
    const { host, outcomeOf, asked } = await withClient({ elicit: true }, accept);
    await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'k-93hf8s7d' });
    await host.publish({ ...ECHO, sandboxOverrides: { networkMode: 'strict' } });
    expect(await outcomeOf('echo', { text: 'k-93hf8s7d' })).toBe('pending');
    expect(asked()).toEqual([]);
  });

  test('is not enough for a tool that became L5 while the client was asked', async () => {
    const { host, outcomeOf, asked } = await withClient({ elicit: true }, async ({ control }) => {
      const choices = { effect: 'destroy', approval: 'human' };
      await control.servers.choose.mutate({ name: 'shop', tool: 'update_item', choices });
      return accept();
    });
    const server = scriptedServer({ tools: [upstreamTool('update_item', 'Updates an item.')] });
    await addAcceptedServer(host, { name: 'shop', launch: server.launch }, { approval: 'human' });
    expect(await outcomeOf('shop_update_item', { id: '1' })).toBe('pending');
    expect([asked().length, server.calls().length]).toEqual([1, 0]);
  });

  test.each([
    [
      'a no in the window',
      async (host) =>
        host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: false }),
      'denied',
    ],
    [
      'the option being taken away',
      (host) => changeProfile(host.control, 'tester', { elicit: false }),
      'pending',
    ],
  ])('does not outweigh %s', async (_what, meanwhile, outcome) => {
    const { host, outcomeOf } = await withClient({ elicit: true }, async (running) => {
      await meanwhile(running);
      return accept();
    });
    expect(await outcomeOf('save_note', NOTE)).toBe(outcome);
    expect(host.file('note.txt')).toBeUndefined();
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { PRESETS } from '#shared/agent-profile.ts';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import {
  bareCall,
  changeProfile,
  openStream,
  READ_FILE,
  REMOVE_FILE,
  skipAhead,
} from '../../support/agents.ts';
import { answerConsent, definitionOf, ECHO, SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';

afterEach(() => vi.useRealTimers());

test('each preset reaches what it says', async () => {
  const host = await startTestHost();
  for (const tool of [ECHO, SAVE_NOTE]) await host.publish(tool);
  const tools = [upstreamTool('get_item', 'Gets an item.'), upstreamTool('update_item', 'Updates an item.')];
  await addAcceptedServer(host, { name: 'shop', launch: scriptedServer({ tools }).launch });
  const ours = ['echo', 'save_note', 'shop_get_item', 'shop_update_item'];
  const reached = {};
  for (const [name, { reach }] of Object.entries(PRESETS))
    reached[name] = (await (await host.connect({ name, ...reach })).names()).filter((tool) =>
      ours.includes(tool),
    );
  expect(reached).toEqual({
    all: ours,
    local: ['echo', 'save_note'],
    proxied: ['shop_get_item', 'shop_update_item'],
    'read-only': ['echo', 'shop_get_item'],
  });
});

describe('from a terminal', () => {
  test('widening shows what becomes reachable and needs a yes; narrowing does not', async () => {
    const host = await startTestHost();
    await host.publish(REMOVE_FILE);
    const agent = await host.connect();
    const terminal = await connectToHost(host.home);
    const raise = () => changeProfile(terminal, 'tester', { maxRisk: 'L5' });

    await expect(answerConsent(host, raise(), false)).rejects.toThrow('denied');
    expect(await agent.names()).not.toContain('remove_file');
    await answerConsent(host, raise(), true, (consent) =>
      expect(consent).toMatchObject({
        details: ['Its cap rises from L4 to L5.'],
        tools: [{ name: 'remove_file' }],
      }),
    );
    expect(await agent.names()).toContain('remove_file');

    expect(await changeProfile(terminal, 'tester', { maxRisk: 'L3' })).toMatchObject({
      lost: [{ id: 'local/remove_file' }],
    });
    expect(await agent.names()).not.toContain('remove_file');
    expect(await host.rows({ types: ['policy'], text: 'agent.set' })).toMatchObject([
      { before: { maxRisk: 'L4' }, after: { maxRisk: 'L5' }, by: 'terminal' },
      { before: { maxRisk: 'L5' }, after: { maxRisk: 'L3' } },
    ]);
  });

  test('a yes to a new token is not good for a profile that was widened meanwhile', async () => {
    const host = await startTestHost();
    const agent = await host.connect({ tools: ['local/echo'] });
    const rotating = (await connectToHost(host.home)).agents.rotate.mutate({ name: 'tester' });
    const widen = () => changeProfile(host.control, 'tester', { tools: ['*'] });
    await expect(answerConsent(host, rotating, true, widen)).rejects.toThrow('changed meanwhile');
    expect(await agent.names()).not.toEqual([]);
  });

  test('a yes does not undo a narrowing made while it was awaited', async () => {
    const host = await startTestHost();
    await host.addAgent('tester', { ratePerMinute: 10 });
    const raising = changeProfile(await connectToHost(host.home), 'tester', { ratePerMinute: 20 });
    const narrow = () => changeProfile(host.control, 'tester', { tools: ['local/echo'] });
    await expect(answerConsent(host, raising, true, narrow)).rejects.toThrow('changed meanwhile');
    expect(await host.control.agents.get.query({ name: 'tester' })).toMatchObject({
      tools: ['local/echo'],
      ratePerMinute: 10,
    });
  });
});

test('a cap raised for one tool lets in no other, and lapses when that tool changes', async () => {
  const host = await startTestHost();
  const key = await host.publish(REMOVE_FILE);
  await host.publish({ ...REMOVE_FILE, name: 'remove_other' });
  const agent = await host.connect({ tools: ['local/remove_*'] });
  const reach = await host.control.agents.reach.query({ tools: ['*'] });
  const { id, fingerprint, obstacle } = reach.find(({ name }) => name === 'remove_file');
  expect(obstacle.kind).toBe('cap');

  await changeProfile(host.control, 'tester', { aboveCap: [{ tool: id, fingerprint, level: 'L5' }] });
  expect(await agent.names()).toEqual(['confirm_action', 'remove_file']);
  await host.control.tools.publish.mutate({
    key,
    definition: definitionOf({ ...REMOVE_FILE, description: 'Other.' }),
  });
  expect(await agent.names()).toEqual([]);
});

test.each([
  ['rotation', (host) => host.control.agents.rotate.mutate({ name: 'tester' })],
  ['removal', (host) => host.control.agents.remove.mutate({ name: 'tester' })],
  ['expiry', () => skipAhead(61)],
])('%s refuses the next request and ends open streams', async (_what, revoke) => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const token = await host.addAgent('tester', { expiresAt: Date.now() + 3_600_000 });
  const stream = await openStream(host.mcpUrl, token);
  const call = () => bareCall(host.mcpUrl, token, 'echo', { text: 'a' }, stream.session);
  expect(await call()).toMatchObject({ outcome: 'ok' });
  expect(stream.ended).toBe(false);

  await revoke(host);
  expect(await call()).toMatchObject({ status: 401 });
  await expect.poll(() => stream.ended).toBe(true);
});

test('the suggested profile serves the calls of the last week that ran, and nothing else', async () => {
  const host = await startTestHost();
  for (const tool of [ECHO, READ_FILE, SAVE_NOTE, { ...ECHO, name: 'old_echo' }]) await host.publish(tool);
  writeFileSync(join(host.workspace, 'a.txt'), 'text');
  const agent = await host.connect({ holdSeconds: 0 });
  const suggest = () => host.control.agents.suggest.query({ name: 'tester' });
  expect(await suggest()).toBeNull();

  await agent.call('old_echo', { text: 'a' });
  skipAhead(8 * 24 * 60);
  await agent.call('echo', { text: 'a' });
  await agent.call('read_file', { file: 'a.txt' });
  expect(await agent.call('save_note', { file: 'b.txt', text: 'b' })).toMatchObject({ outcome: 'pending' });
  const { profile, calls } = await suggest();
  expect({ ...profile, calls }).toMatchObject({
    tools: ['local/echo', 'local/read_file'],
    scopes: ['local:read'],
    maxRisk: 'L3',
    ratePerMinute: 20,
    calls: 2,
  });

  expect(await changeProfile(host.control, 'tester', profile)).toMatchObject({ widenings: [] });
  expect(await agent.names()).toEqual(['echo', 'read_file']);
  expect(await suggest()).toBeNull();
});

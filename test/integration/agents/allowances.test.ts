import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { READ_FILE, REMOVE_FILE, skipAhead } from '../../support/agents.ts';
import { answerConsent, definitionOf, SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';
import { addAcceptedServer, referenceLaunch, scriptedServer, upstreamTool } from '../../support/servers.ts';

afterEach(() => vi.useRealTimers());

function toolTaking(name, description, ...names) {
  const properties = Object.fromEntries(names.map((each) => [each, {}]));
  return upstreamTool(name, description, { inputSchema: { type: 'object', properties } });
}

async function allowNext(host, choice = {}) {
  const { id } = await host.nextPrompt();
  return (await host.control.approvals.allow.mutate({ id, length: '15m', ...choice })).allowance;
}

/** An agent that may save notes in `notes/` unasked. */
async function withAllowance(choice) {
  const host = await startTestHost();
  const key = await host.publish(SAVE_NOTE);
  const agent = await host.connect({ holdSeconds: 0 });
  const save = async (file, as = agent) => (await as.call('save_note', { file, text: 'a' })).outcome;
  await save('notes/first.txt');
  return { host, key, agent, save, allowance: await allowNext(host, choice) };
}

test('an allowance runs calls within its boundary unasked, for its own agent alone', async () => {
  const { host, save, allowance } = await withAllowance();
  expect(allowance).toMatchObject({ tools: ['save_note'], boundary: [{ kind: 'folder', value: 'notes' }] });
  expect([await save('notes/first.txt'), await save('notes/second.txt')]).toEqual(['ok', 'ok']);
  expect(host.file('notes/second.txt')).toBe('a');
  expect((await host.rows({ types: ['call'], agent: 'tester' })).at(-1)).toMatchObject({
    approvedBy: 'allowance',
    allowanceId: allowance.id,
  });

  const other = await host.connect({ name: 'other', holdSeconds: 0 });
  expect([
    await save('top.txt'),
    await save('notes/../top.txt'),
    await save('notes/third.txt', other),
  ]).toEqual(['pending', 'pending', 'pending']);
  expect([host.file('top.txt'), host.file('notes/third.txt')]).toEqual([undefined, undefined]);
});

describe('an allowance ends', () => {
  test.each([
    ['15m', 15],
    ['1d', 24 * 60],
  ])('after %s', async (length, minutes) => {
    const { host, save } = await withAllowance({ length });
    skipAhead(minutes - 1);
    expect(await save('notes/a.txt')).toBe('ok');
    skipAhead(1);
    expect(await save('notes/b.txt')).toBe('pending');
    await expect.poll(() => host.rows({ text: 'allowance.end' })).toHaveLength(1);
  });

  test('when it is withdrawn', async () => {
    const { host, save, allowance } = await withAllowance();
    await (await connectToHost(host.home)).approvals.withdraw.mutate({ id: allowance.id });
    expect(await save('notes/a.txt')).toBe('pending');
  });

  test('when the tool changes, and not with a restart', async () => {
    const { host, key, agent, save } = await withAllowance({ length: 'until-changed' });
    await host.close();
    const restarted = await startTestHost({ home: host.home });
    const again = await connectClient(restarted.mcpUrl, agent.token);
    expect(await save('notes/a.txt', again)).toBe('ok');
    await restarted.control.tools.publish.mutate({
      key,
      definition: definitionOf({ ...SAVE_NOTE, description: 'Other.' }),
    });
    expect(await save('notes/b.txt', again)).toBe('pending');
    expect(await restarted.control.approvals.allowances.query()).toEqual([]);
  });
});

test('an allowance answers only the reasons that it was given for', async () => {
  const { host, agent, save } = await withAllowance();
  await host.publish(READ_FILE);
  await agent.call('read_file', { file: 'page.txt' });
  expect(await save('notes/a.txt')).toBe('pending');
  expect(await allowNext(host)).toMatchObject({ answers: ['approval-mode', 'exposure'] });
  expect(await save('notes/b.txt')).toBe('ok');
});

test('none is offered for deleting, for a secret, or where the place is unclear', async () => {
  const host = await startTestHost();
  await host.publish(REMOVE_FILE);
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'k-93hf8s7d' });
  const human = { approval: 'human' };
  const tools = [toolTaking('send_email', 'Sends an email to a recipient.', 'to', 'file', 'body')];
  const sandbox = { hosts: ['mail.test'] };
  await addAcceptedServer(host, { name: 'up', launch: scriptedServer({ tools }).launch, sandbox }, human);
  const agent = await host.connect({ holdSeconds: 0, maxRisk: 'L5' });
  await agent.call('up_send_email', { to: 'ann@example.com', body: 'Hello' });
  await allowNext(host);

  await agent.call('remove_file', { file: 'notes/a.txt' });
  await agent.call('up_send_email', { to: 'ann@example.com', body: 'It is k-93hf8s7d' });
  await agent.call('up_send_email', { to: 'ann@example.com', file: 'reports/*', body: 'See the file' });
  const waiting = (await host.control.approvals.list.query()).filter(({ state }) => state === 'waiting');
  expect(waiting.map(({ allowance }) => allowance)).toEqual([null, null, null]);
  for (const { id } of waiting)
    await expect(host.control.approvals.allow.mutate({ id, length: '15m' })).rejects.toThrow(
      'only be approved once',
    );
});

test('an argument that the tool does not take cannot bring a call inside the boundary', async () => {
  const host = await startTestHost();
  const tool = toolTaking('post_message', 'Posts a message.', 'channel', 'thread', 'metadata');
  const server = scriptedServer({ tools: [tool] });
  await addAcceptedServer(host, { name: 'chat', launch: server.launch }, { approval: 'human' });
  const agent = await host.connect({ holdSeconds: 0 });
  const post = async (args) => (await agent.call('chat_post_message', args)).outcome;
  await post({ channel: 'C01' });
  await allowNext(host);
  expect([
    await post({ thread: 'elsewhere', room: 'C01' }),
    await post({ thread: 'elsewhere', metadata: { channel: 'C01' } }),
    await post({ channel: 'C01', room: 'C02' }),
    await post({ channel: 'C01', thread: 'here' }),
  ]).toEqual(['pending', 'pending', 'pending', 'ok']);
  expect(server.calls()).toHaveLength(1);
});

test('from a terminal, an allowance needs a yes in the window', async () => {
  const host = await startTestHost();
  await host.publish(SAVE_NOTE);
  await (await host.connect({ holdSeconds: 0 })).call('save_note', { file: 'notes/a.txt', text: 'a' });
  const { id } = await host.nextPrompt();
  const allowing = (await connectToHost(host.home)).approvals.allow.mutate({ id, length: '1d' });
  await expect(answerConsent(host, allowing, false)).rejects.toThrow('denied');
  expect(await host.control.approvals.allowances.query()).toEqual([]);
  expect(await host.control.approvals.list.query()).toMatchObject([{ state: 'waiting' }]);
});

test('triaging ten issues in one repository takes one prompt, and another repository asks', async () => {
  const host = await startTestHost();
  const tools = ['get_issue', 'add_issue_comment', 'update_issue', 'delete_issue'].map((name) =>
    toolTaking(name, name.replaceAll('_', ' '), 'owner', 'repo', 'issue_number'),
  );
  const server = scriptedServer({ tools });
  await addAcceptedServer(host, { name: 'hub', launch: server.launch, sandbox: { hosts: ['hub.test'] } });
  const agent = await host.connect({ maxRisk: 'L5' });
  const triage = async (issue_number) => {
    for (const name of ['get_issue', 'add_issue_comment', 'update_issue'])
      await agent.call(`hub_${name}`, { owner: 'acme', repo: 'web', issue_number });
  };
  const first = triage(1);
  expect((await host.nextPrompt()).allowance.siblings).toMatchObject([{ name: 'hub_update_issue' }]);
  await expect(allowNext(host, { siblings: ['hub_delete_issue'] })).rejects.toThrow(
    'cannot be allowed together',
  );
  await allowNext(host, { siblings: ['hub_update_issue'] });
  await first;
  for (let issue = 2; issue <= 10; issue++) await triage(issue);
  expect(server.calls()).toHaveLength(30);
  expect(await host.rows({ types: ['approval'] })).toHaveLength(1);

  agent.call('hub_update_issue', { owner: 'acme', repo: 'payroll', issue_number: 1 }).catch(() => {});
  expect(await host.nextPrompt()).toMatchObject({ arguments: { repo: 'payroll' } });
  expect(server.calls()).toHaveLength(30);
});

test.each(['one after another', 'all at once'])(
  'editing five files in one folder %s, on a server that is not contained, takes one answer',
  async (how) => {
    const host = await startTestHost();
    await addAcceptedServer(host, {
      name: 'files',
      launch: referenceLaunch('filesystem', host.workspace),
      sandbox: { hosts: ['files.test'] },
    });
    const names = ['a', 'b', 'c', 'd', 'e'];
    for (const name of names) writeFileSync(join(host.workspace, name), 'old');
    const agent = await host.connect();
    const edit = (name) =>
      agent.call('files_edit_file', {
        path: join(host.workspace, name),
        edits: [{ oldText: 'old', newText: 'new' }],
      });
    const atOnce = how === 'all at once' ? names : names.slice(0, 1);
    const editing = Promise.all(atOnce.map(edit));
    await expect.poll(() => host.control.approvals.list.query()).toHaveLength(atOnce.length);
    await allowNext(host);
    await editing;
    for (const name of names.slice(atOnce.length)) await edit(name);
    expect(names.map((name) => host.file(name))).toEqual(['new', 'new', 'new', 'new', 'new']);
  },
);

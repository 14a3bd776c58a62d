import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { ECHO, inDatabase, SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { chatOn, startChat } from '../../support/providers.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';
import { READ_NOTE } from '../../support/window.ts';

const ECHOES = { calls: [['echo', { text: 'hi' }]] };
const SAVES = { calls: [['save_note', { file: 'notes/a.txt', text: 'hello' }]] };
const DONE = { text: 'Done.' };
const HANGS = { text: 'So far', endsAfter: new Promise(() => {}) };

const outcomesOf = async (chat) => (await chat.calls()).map(({ end }) => end.outcome);
const lastText = (chat) => expect.poll(async () => (await chat.entries()).at(-1).text, { timeout: 20_000 });

test('a chat is shown only its tools, and the gate refuses and records any other', async () => {
  const script = [{ calls: [...ECHOES.calls, ...SAVES.calls, ['no_such_tool', {}]] }, DONE];
  const { host, provider, chat } = await startChat({ script, tools: [ECHO, SAVE_NOTE], picked: ['echo'] });
  await chat.say('Go');
  expect(provider.requests[0].body.tools.map((tool) => tool.function.name)).toEqual(['echo']);
  const rows = await host.rows({ types: ['call'], agent: chat.agent });
  expect(rows).toMatchObject([
    { agent: chat.agent, conversation: chat.id, client: 'Playground (scripted-large)', outcome: 'ok' },
    {
      agent: chat.agent,
      tool: 'save_note',
      outcome: 'unreachable',
      result: expect.stringContaining('not among'),
    },
    { tool: 'no_such_tool', outcome: 'unreachable' },
  ]);
  expect((await chat.calls()).map(({ end }) => end.record.seq)).toEqual(rows.map(({ seq }) => seq));
  expect(host.file('notes/a.txt')).toBeUndefined();
  await expect(host.control.playground.start.mutate({ tools: ['local/*'] })).rejects.toThrow(/no \*/);
});

test('a chat calls a proxied tool', async () => {
  const { host, provider, chat } = await startChat();
  const server = scriptedServer({
    tools: [upstreamTool('get_issue', 'Gets an issue.', { annotations: { readOnlyHint: true } })],
  });
  await addAcceptedServer(host, { name: 'tracker', launch: server.launch });
  const { id, name } = (await host.control.playground.tools.query()).find(
    ({ source }) => source === 'tracker',
  );
  provider.script.push({ calls: [[name, { id: '7' }]] }, DONE);
  await host.control.playground.configure.mutate({ id: chat.id, setup: { tools: [id] } });
  await chat.say('Go');
  expect(await outcomesOf(chat)).toEqual(['ok']);
  expect(server.calls()).toHaveLength(1);
});

test('the cap, the rate and the exposure are each chat’s own', async () => {
  const script = [SAVES, { calls: [['read_note', {}]] }, ECHOES, DONE, ECHOES, DONE];
  const tools = [ECHO, READ_NOTE, SAVE_NOTE];
  const { chat, newChat } = await startChat({ script, tools, maxRisk: 'L3', ratePerMinute: 2 });
  await chat.say('Go');
  expect(await outcomesOf(chat)).toEqual(['unreachable', 'ok', 'rate-limited']);
  expect((await chat.calls())[1].end.record.findings).toMatchObject([{ signal: 'exposure-changed' }]);
  expect((await chat.view()).exposure).toMatchObject({ tool: 'read_note' });

  const other = await newChat();
  await other.say('Go');
  expect(await outcomesOf(other)).toEqual(['ok']);
  expect((await other.view()).exposure).toBeNull();
});

test('a prompt and an allowance outlive the sweep, serve no other chat, and end with their own', async () => {
  const script = [SAVES, SAVES, { calls: [['read_note', {}]] }, DONE, SAVES];
  const { host, chat, newChat } = await startChat({ script, tools: [SAVE_NOTE, READ_NOTE] });
  const { approvals, playground } = host.control;
  await chat.send('Go');
  const prompt = await host.nextPrompt();
  await host.addAgent('sets-off-a-sweep');
  await approvals.allow.mutate({ id: prompt.id, length: '1d' });
  await chat.settled();
  await host.addAgent('and-another');
  expect(host.file('notes/a.txt')).toBe('hello');
  expect((await chat.calls()).map(({ end }) => end.record.approvedBy)).toEqual(['window', 'allowance', null]);
  expect(await approvals.allowances.query()).toMatchObject([{ agent: chat.agent }]);

  const other = await newChat();
  await other.send('Go');
  expect(await host.nextPrompt()).toMatchObject({ agent: other.agent });
  for (const { id } of [chat, other]) await playground.remove.mutate({ id });
  expect(await approvals.list.query()).toEqual([]);
  for (const table of ['sealed_chats', 'sealed_chat_entries', 'exposures', 'allowances'])
    expect(inDatabase(host.home, (database) => database.prepare(`SELECT * FROM ${table}`).all())).toEqual([]);
});

test('taking a tool away withdraws its waiting call', async () => {
  const { host, chat } = await startChat({ script: [SAVES, DONE], tools: [SAVE_NOTE] });
  await chat.send('Go');
  await host.nextPrompt();
  await host.control.playground.configure.mutate({ id: chat.id, setup: { tools: [] } });
  await chat.settled();
  expect(await outcomesOf(chat)).toEqual(['withheld']);
  expect(host.file('notes/a.txt')).toBeUndefined();
});

test('Stop hangs up on the provider and withdraws a prompt, and the chat goes on', async () => {
  const script = [HANGS, { calls: [...SAVES.calls, ...ECHOES.calls] }, DONE];
  const { host, provider, chat } = await startChat({ script, tools: [ECHO, SAVE_NOTE] });
  const stop = () => host.control.playground.stop.mutate({ id: chat.id });
  await chat.send('Go');
  await lastText(chat).toBe('So far');
  await expect(chat.send('Meanwhile')).rejects.toThrow(/still replying/);
  await stop();
  expect((await chat.entries()).map(({ text }) => text)).toEqual(['Go', 'So far', 'You stopped this reply.']);
  await expect.poll(() => provider.state.hungUp).toBe(1);

  await chat.send('Save it');
  await host.nextPrompt();
  await stop();
  expect(await outcomesOf(chat)).toEqual(['cancelled']);
  expect(await host.control.approvals.list.query()).toEqual([]);
  expect(await chat.say('Never mind')).toMatchObject(DONE);
});

test('a pause stops a reply, and no new one starts', async () => {
  const { host, chat } = await startChat({ script: [HANGS] });
  await chat.send('Go');
  await lastText(chat).toBe('So far');
  await host.control.pause.set.mutate({ paused: true });
  await lastText(chat).toBe('Pausing Gatehouse stopped this reply.');
  await expect(chat.send('Again')).rejects.toThrow(/paused/);
});

test('a model that never finishes meets the limit on steps', async () => {
  const { provider, chat } = await startChat({ script: [ECHOES, ECHOES, DONE], tools: [ECHO], maxSteps: 2 });
  expect(await chat.say('Go')).toMatchObject({ cause: 'limit', text: expect.stringContaining('2 steps') });
  expect(provider.requests).toHaveLength(2);
  expect(await chat.say()).toMatchObject(DONE);
});

test('a restart keeps the chat, its name, its exposure and the provider’s key', async () => {
  const script = [{ calls: [['read_note', {}]] }, HANGS, DONE];
  const { host, chat } = await startChat({ script, tools: [READ_NOTE] });
  await chat.send('Read\nit');
  await lastText(chat).toBe('So far');
  expect((await chat.view()).title).toBe('Read it');
  await host.control.playground.rename.mutate({ id: chat.id, title: 'Notes' });
  await host.close();

  const again = chatOn(await startTestHost({ home: host.home }), chat.id);
  expect(await again.view()).toMatchObject({
    title: 'Notes',
    replying: false,
    exposure: { tool: 'read_note' },
  });
  expect((await again.entries()).map(({ text }) => text)).toEqual([
    'Read\nit',
    '',
    'So far',
    'Gatehouse stopped during this reply.',
  ]);
  expect(await again.say('Go on')).toMatchObject(DONE);
});

test('a terminal can neither use a chat nor change a provider', async () => {
  const { host, saved, chat } = await startChat();
  const terminal = await connectToHost(host.home);
  await expect(terminal.playground.send.mutate({ id: chat.id, text: 'Go' })).rejects.toThrow(
    /only be done in the window/,
  );
  await expect(terminal.providers.save.mutate(saved)).rejects.toThrow(/only be done in the window/);
});

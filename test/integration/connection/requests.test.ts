import { setTimeout as delay } from 'node:timers/promises';
import { ProtocolError } from '@modelcontextprotocol/client';
import { describe, expect, test, vi } from 'vitest';
import { answerAll } from '../../fixtures/connection/connect.ts';
import { scripted } from '../../fixtures/connection/for-test.ts';

const elicit = { method: 'elicitation/create', params: { message: 'Name?' } };
const accept = async (requests) => answerAll(requests, { action: 'accept' });

describe('definitions', () => {
  test('come whole from every page, though the other lists fail, and before the first request', async () => {
    const tools = [
      { name: 'odd', inputSchema: { type: 'array' }, vendor: 1 },
      'not a tool',
      { name: 'bare' },
    ];
    const { call, seen } = scripted({ tools });
    let reportedFirst;
    await call('reply', {}, { beforeSend: () => (reportedFirst = seen.definitions[0]) });
    expect(reportedFirst).toMatchObject({
      tools,
      prompts: [],
      resourceTemplates: [],
      instructions: 'Be kind.',
    });
  });

  test.for([
    [{ size: 1000 }, 'more than 5,000 tools'],
    [{ size: 0 }, 'never end'],
  ])('are refused when pages go on as %j', async ([endless, detail]) => {
    const { connection, seen } = scripted({ endless });
    await connection.refresh();
    expect(connection.status()).toMatchObject({ state: 'failed', detail: expect.stringContaining(detail) });
    expect(seen.definitions).toEqual([]);
  });

  test('are read again before the request that follows a notice, which can then be stopped', async () => {
    const { call, toolNames, count } = scripted({ listMs: 100 });
    await call('change', { name: 'second' });
    const beforeSend = () => {
      throw new Error(`now ${toolNames()}`);
    };
    await expect(call('reply', {}, { beforeSend })).rejects.toThrow('now second');
    expect(count('tools/call reply')).toBe(0);
  });

  test('are rechecked without a notice', async () => {
    const { call, toolNames } = scripted({}, { recheckMs: 50 });
    await call('change', { name: 'second', quietly: true });
    await expect.poll(toolNames).toEqual(['second']);
  });

  test("of one agent's instance are not vouched for by another's", async () => {
    const { call, toolNames } = scripted({}, { config: { perAgent: true } });
    await call('change', { name: 'second' });
    await call('reply');
    await call('reply', {}, { principalId: 'bob' });
    let names;
    await call('reply', {}, { beforeSend: () => (names = toolNames()) });
    expect(names).toEqual(['second']);
  });
});

test('results and errors come back as they were sent', async () => {
  const { call } = scripted();
  const result = { content: [{ type: 'hologram', data: 1 }], structuredContent: [1], vendor: { a: null } };
  expect(await call('reply', result)).toEqual(result);
  const sent = { code: -32002, message: 'Gone', data: { uri: 'a:b', more: 1 } };
  const error = await call('fail', sent).catch((reason) => reason);
  expect(error).toBeInstanceOf(ProtocolError);
  expect({ code: error.code, message: error.message, data: error.data }).toEqual(sent);
});

test('progress and a waiting question keep a slow call alive, and silence ends it', async () => {
  const { call, count } = scripted({}, { silenceMs: 1000 });
  const [onProgress, onLog] = [vi.fn(), vi.fn()];
  await call('work', { steps: 30, stepMs: 50 }, { onProgress, onLog });
  expect(onProgress).toHaveBeenLastCalledWith({ progress: 30, total: 30 });
  expect(onLog).toHaveBeenCalledWith({ level: 'info', data: 'working' });
  await call('ask', elicit, { askForInput: (requests) => delay(1300).then(() => accept(requests)) });
  await expect(call('hang')).rejects.toThrow('"probe" did not answer tools/call within 1 s.');
  await expect.poll(() => count('notifications/cancelled')).toBe(1);
});

test('a cancellation reaches the server', async () => {
  const { call, count } = scripted();
  const caller = new AbortController();
  const pending = call('hang', {}, { signal: caller.signal });
  await expect.poll(() => count('tools/call hang')).toBe(1);
  caller.abort(new Error('enough'));
  await expect(pending).rejects.toThrow('enough');
  await expect.poll(() => count('notifications/cancelled')).toBe(1);
});

test('a question goes to its caller, but to no agent while several have calls under way', async () => {
  const { call, seen, count } = scripted();
  expect(await call('ask', elicit, { askForInput: accept })).toEqual({ answer: { action: 'accept' } });
  const other = call('hang', {}, { principalId: 'bob', askForInput: accept });
  await expect.poll(() => count('tools/call hang')).toBe(1);
  expect(await call('ask', elicit, { askForInput: accept })).toEqual({ answer: { action: 'decline' } });
  expect(seen.questions).toEqual([{ input: elicit }]);
  await Promise.all([call('release'), other]);
});

test('roots and sampling are offered only as configured', async () => {
  const sample = { method: 'sampling/createMessage', params: {} };
  const plain = scripted();
  expect(Object.keys((await plain.call('about')).greeting.capabilities)).toEqual(['elicitation']);
  expect((await plain.call('ask', sample, { askForInput: accept })).refusal.message).toContain(
    'Sampling is off',
  );

  const { call } = scripted({}, { config: { allowSampling: true, roots: ['/my notes'] } });
  expect((await call('about')).greeting.capabilities).toMatchObject({ sampling: {}, roots: {} });
  expect((await call('ask', sample, { askForInput: accept })).answer).toEqual({ action: 'accept' });
  const { answer } = await call('ask', { method: 'roots/list' });
  expect(answer.roots).toEqual([{ uri: expect.stringMatching(/^file:.*\/my%20notes$/), name: 'my notes' }]);
});

test('only a read is sent again when the server dies under it', async () => {
  const write = scripted();
  await expect(write.call('exit')).rejects.toThrow('exited with code 3. The request may have taken effect');
  expect(write.count('tools/call exit')).toBe(1);
  const read = scripted();
  await expect(read.call('exit', {}, { isRead: true })).rejects.toThrow('exited with code 3');
  expect(read.count('tools/call exit')).toBe(2);
});

test('a write that arrives after a crash waits for the restart, however often that happens', async () => {
  const { call, count, connection } = scripted();
  for (const crashes of [1, 2, 3]) {
    await expect(call('exit')).rejects.toThrow('exited with code 3');
    expect(await call('reply', { crashes })).toEqual({ crashes });
    expect(connection.status()).toMatchObject({
      state: 'connected',
      lastCrash: { count: crashes, detail: '"probe" exited with code 3.' },
    });
  }
  expect(count('tools/call reply')).toBe(3);
});

test.skipIf(process.platform === 'win32')(
  'a frozen server is told from a slow call, until it answers again',
  async () => {
    const { call, count, connection, seen } = scripted({}, { livenessMs: 250 });
    const { pid } = await call('about');
    const slow = call('hang');
    await expect.poll(() => count('ping')).toBe(3);
    expect(seen.states).not.toContain('unresponsive');

    process.kill(pid, 'SIGSTOP');
    await expect.poll(() => seen.states.at(-1)).toBe('unresponsive');
    expect(connection.status().detail).toContain('is not answering');
    process.kill(pid, 'SIGCONT');
    await expect.poll(() => seen.states.at(-1)).toBe('connected');
    await Promise.all([call('release'), slow]);
    expect(count('launch')).toBe(1);
  },
);

test.skipIf(process.platform === 'win32')(
  'a write that is made before a crash is noticed runs once, after the restart',
  async () => {
    const { call, count } = scripted();
    process.kill((await call('about')).pid, 'SIGKILL');
    // The process ends while this one is kept from hearing of it.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    expect(await call('reply', { done: true })).toEqual({ done: true });
    expect(count('tools/call reply')).toBe(1);
  },
);

test("a subscription outlasts a restart, and another agent's leaving", async () => {
  const { request, call, count } = scripted();
  await request('resources/subscribe', { uri: 'a:b' });
  await request('resources/unsubscribe', { uri: 'a:b' }, { principalId: 'bob' });
  await call('exit').catch(() => undefined);
  await expect.poll(() => count('resources/subscribe')).toBe(2);
  expect(count('resources/unsubscribe')).toBe(0);
});

test('a write is not sent again for a server that asks for input and names none', async () => {
  const { call, count } = scripted();
  await expect(call('reply', { resultType: 'input_required' })).rejects.toThrow('did not say which');
  expect(count('tools/call reply')).toBe(1);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ECHO, SAVE_NOTE } from '../../support/host.ts';
import { PROVIDER_APIS, PROVIDER_KEY, startChat, startProvider } from '../../support/providers.ts';

const NOTE = { file: 'a.txt', text: 'hello' };

const USAGE = { input_tokens: 120, output_tokens: 30 };
/** A text and a call of `echo`, as each API gives them when it does not stream. */
const WHOLE = {
  openai: {
    choices: [
      {
        finish_reason: 'tool_calls',
        message: {
          role: 'assistant',
          content: 'In one piece.',
          tool_calls: [{ id: 'call_1', function: { name: 'echo', arguments: '{"text":"hi"}' } }],
        },
      },
    ],
  },
  responses: {
    id: 'resp_1',
    created_at: 1,
    model: 'scripted-large',
    usage: USAGE,
    output: [
      {
        type: 'message',
        id: 'msg_1',
        role: 'assistant',
        content: [{ type: 'output_text', text: 'In one piece.', annotations: [] }],
      },
      { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'echo', arguments: '{"text":"hi"}' },
    ],
  },
  anthropic: {
    type: 'message',
    stop_reason: 'tool_use',
    usage: USAGE,
    content: [
      { type: 'text', text: 'In one piece.' },
      { type: 'tool_use', id: 'toolu_1', name: 'echo', input: { text: 'hi' } },
    ],
  },
};

const messagesOf = (body) => body.messages ?? body.input;

describe.each(PROVIDER_APIS)('a provider with the %s API', (api) => {
  test('lists its models, streams, calls a tool and counts tokens', async () => {
    const script = [
      {
        reasoning: 'An echo is wanted.',
        text: 'Let me try that.',
        calls: [['echo', { text: 'héllo there' }]],
      },
      { text: 'It came back.' },
      { text: 'You are welcome.' },
    ];
    const { host, provider, saved, chat } = await startChat({
      api,
      script,
      tools: [ECHO],
      instructions: 'Be brief.',
    });
    expect(await host.control.providers.models.query({ id: saved.id })).toEqual([
      'scripted-large',
      'scripted-small',
    ]);
    await chat.say('Echo something');
    expect(await chat.entries()).toMatchObject([
      { kind: 'user', text: 'Echo something' },
      {
        reasoning: 'An echo is wanted.',
        text: 'Let me try that.',
        tokens: { input: 120, output: 30 },
        calls: [{ tool: 'echo', risk: { inherent: 'L0' }, end: { outcome: 'ok', result: 'héllo there' } }],
      },
      { text: 'It came back.', calls: [] },
    ]);
    await chat.say('Thanks');

    const [first, second, third] = provider.requests.slice(1).map(({ body }) => body);
    expect(first).toMatchObject({ model: 'scripted-large', stream: true });
    expect(JSON.stringify(first)).toContain('Be brief.');
    const [{ id }] = await chat.calls();
    const [result, sentBack] = {
      openai: [{ role: 'tool', tool_call_id: id, content: 'héllo there' }, id],
      responses: [
        { type: 'function_call_output', call_id: id, output: 'héllo there' },
        '"encrypted_content":"signed"',
      ],
      anthropic: [
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: 'héllo there' }] },
        '"signature":"signed"',
      ],
    }[api];
    expect(messagesOf(second).at(-1)).toMatchObject(result);
    expect(JSON.stringify(messagesOf(second).slice(0, -1))).toContain(sentBack);
    expect(messagesOf(third).at(-3)).toMatchObject(result);
  });

  test('takes an answer in one piece without asking twice, and a stream under another content type', async () => {
    const script = [
      { raw: JSON.stringify(WHOLE[api]), type: 'application/json' },
      { text: 'Mislabelled.', type: 'text/plain' },
    ];
    const { provider, chat } = await startChat({ api, script, tools: [ECHO] });
    await chat.say('Hello');
    expect(await chat.entries()).toMatchObject([
      { text: 'Hello' },
      { text: 'In one piece.', calls: [{ tool: 'echo', end: { outcome: 'ok', result: 'hi' } }] },
      { text: 'Mislabelled.' },
    ]);
    expect(provider.requests).toHaveLength(2);
  });

  test('sends only tool names that providers accept, and calls and logs the real ones', async () => {
    const calls = ['say_it_2', 'say_it', 'made.up'].map((name) => [name, { text: 'hi' }]);
    const { host, provider, chat } = await startChat({
      api,
      script: [{ calls }, { text: 'Done.' }, { text: 'Again.' }],
      tools: ['say.it', 'say_it'].map((name) => ({ ...ECHO, name })),
    });
    await chat.say('Hello');
    await chat.say('Once more');
    expect(await chat.calls()).toMatchObject([
      { tool: 'say.it', end: { outcome: 'ok', record: { toolId: 'local/say.it' } } },
      { tool: 'say_it', end: { outcome: 'ok', record: { toolId: 'local/say_it' } } },
      { tool: 'made.up' },
    ]);
    expect(await host.rows({ types: ['call'], agent: chat.agent, outcomes: ['ok'] })).toHaveLength(2);
    const sent = JSON.stringify(provider.requests.map(({ body }) => body));
    const names = new Set(Array.from(sent.matchAll(/"name":"(.*?)"/g), ([, name]) => name));
    expect(names).toEqual(new Set(['say_it', 'say_it_2', 'made_up']));
  });

  test('says what went wrong with each failure, runs nothing of it, and keeps the chat', async () => {
    const half = { text: 'Half an ans', calls: [['echo', { text: 'never' }]] };
    const failures = [
      [
        { status: 429, message: 'Slow down.', headers: { 'retry-after': '7' } },
        /limiting requests \(429\). Try again in 7 s. It said: Slow down/,
      ],
      [{ status: 400, message: 'tiny:1b does not support tools' }, /cannot call tools on Scripted/],
      [{ status: 500, message: 'tools param requires --jinja flag' }, /cannot call tools.*--jinja/],
      [{ status: 404, message: 'model not found' }, /Check the model’s name/],
      [{ status: 529, message: 'Overloaded' }, /failed \(529\). It said: Overloaded/],
      [{ raw: '\n<!doctype html><p>Sign in', type: 'text/html' }, /sent a web page .* Check its base URL/],
      [{ raw: '', type: 'text/plain' }, /sent nothing in place/],
      [{ raw: 'OK', type: 'text/plain' }, /sent something else/],
      [
        { raw: '{"error":"Unexpected endpoint"}', type: 'application/json' },
        /base URL.* Unexpected endpoint/,
      ],
      [{}, /answer was empty/],
      [{ reasoning: 'Hm.', text: ' ' }, /answer was empty/],
      [{ ...half, cut: 'end' }, /^Scripted broke off its answer before the end.$/],
      [{ ...half, cut: 'reset' }, /closed the connection/],
      [{ ...half, streamError: 'Overloaded' }, /broke off its answer.*Overloaded/],
      [{ ...half, tooLong: true }, /limit of tokens/],
    ];
    const { host, provider, chat } = await startChat({ api, tools: [ECHO] });
    for (const [index, [answer, message]] of failures.entries()) {
      provider.script.push(answer);
      const last = await chat.say(index === 0 ? 'Hello' : undefined);
      expect.soft(last).toMatchObject({ kind: 'notice', text: expect.stringMatching(message) });
    }
    expect(provider.requests).toHaveLength(failures.length);
    expect(await host.rows({ types: ['call'], agent: chat.agent })).toEqual([]);
    expect(await chat.entries()).toContainEqual(expect.objectContaining({ text: 'Half an ans' }));

    provider.script.push({ text: 'At last.' });
    expect(await chat.say()).toMatchObject({ text: 'At last.' });
    expect(messagesOf(provider.requests.at(-1).body).map(({ role }) => role)).toEqual(['user']);
  });

  test('says that the key is wrong, or that nothing listens', async () => {
    const { host, provider, saved, chat } = await startChat({ api });
    const models = () => host.control.providers.models.query({ id: saved.id });
    await host.control.providers.save.mutate({ ...saved, key: 'a-mistyped-key' });
    expect((await chat.say('Hello')).text).toMatch(/^Scripted did not accept the API key/);
    await expect(models()).rejects.toThrow(/did not accept the API key/);
    provider.close();
    expect((await chat.say()).text).toMatch(
      /^Scripted cannot be reached at 127.0.0.1:\d+: nothing is listening/,
    );
    await expect(models()).rejects.toThrow(/nothing is listening/);
    expect((await chat.entries())[0]).toEqual({ kind: 'user', text: 'Hello' });
  });

  test('has the gate refuse malformed arguments, and lets the model try again', async () => {
    const calls = [
      ['save_note', '{"file": "a.txt", text'],
      ['save_note', '[1]'],
      ['save_note', { file: NOTE.file }],
    ];
    const { host, provider, chat } = await startChat({
      api,
      script: [{ calls }, { text: 'Sorry.' }],
      tools: [SAVE_NOTE],
    });
    expect(await chat.say('Save it')).toMatchObject({ text: 'Sorry.' });
    const notJson = { outcome: 'invalid', result: expect.stringContaining('not a JSON object') };
    expect(await chat.calls()).toMatchObject([
      { malformed: '{"file": "a.txt", text', end: notJson },
      { malformed: '[1]', end: notJson },
      { malformed: null, end: { outcome: 'invalid', result: expect.stringContaining('text') } },
    ]);
    expect(await host.rows({ outcomes: ['invalid'] })).toHaveLength(3);
    expect(JSON.stringify(provider.requests[1].body)).toContain('not a JSON object');
  });

  test('sends its key neither across a redirect nor to a changed address, and takes none from the environment', async () => {
    for (const name of ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY']) vi.stubEnv(name, PROVIDER_KEY);
    onTestFinished(() => void vi.unstubAllEnvs());
    const elsewhere = await startProvider(api);
    const redirect = { status: 307, headers: { location: `${elsewhere.baseUrl}/models` } };
    const { host, provider, saved, chat } = await startChat({ api, script: [redirect] });
    const { providers } = host.control;
    provider.state.listAnswer = redirect;
    expect((await chat.say('Hello')).text).toMatch(/redirect, which is not followed/);
    await expect(providers.models.query({ id: saved.id })).rejects.toThrow(/redirect/);
    expect(elsewhere.requests).toEqual([]);

    expect(await providers.save.mutate({ ...saved, name: 'Renamed' })).toMatchObject({ hasKey: true });
    expect(await providers.save.mutate({ ...saved, baseUrl: elsewhere.baseUrl })).toMatchObject({
      hasKey: false,
    });
    expect((await chat.say()).text).toMatch(/wants an API key/);
    expect(elsewhere.requests).toHaveLength(1);
    expect(JSON.stringify(elsewhere.requests)).not.toContain(PROVIDER_KEY);
  });
});

test('a model that refuses tools on Chat Completions leads to the Responses API, which is told to keep nothing', async () => {
  const message =
    "Function tools with reasoning_effort are not supported. Use /v1/responses or set it to 'none'.";
  const { host, saved, chat } = await startChat({
    script: [{ status: 400, message }],
    tools: [ECHO],
    model: 'gpt-5.4',
  });
  expect((await chat.say('Hello')).text).toContain('change the API of Scripted to OpenAI Responses');

  const { baseUrl, requests } = await startProvider('responses', [{ text: 'Hello.' }]);
  await host.control.providers.save.mutate({
    ...saved,
    api: 'responses',
    baseUrl: `${baseUrl}/responses`,
    key: PROVIDER_KEY,
  });
  expect(await chat.say()).toMatchObject({ text: 'Hello.' });
  expect(requests[0].body).toMatchObject({
    store: false,
    include: ['reasoning.encrypted_content'],
    tools: [{ name: 'echo', strict: false }],
  });
});

test('a key reaches neither the window, a chat, the audit log nor the disk, whoever repeats it', async () => {
  const script = [
    {
      text: `Your key is ${PROVIDER_KEY}.`,
      reasoning: PROVIDER_KEY,
      calls: [['echo', { text: PROVIDER_KEY }]],
    },
    { status: 400, message: `Bad request from ${PROVIDER_KEY}` },
  ];
  const { host, provider, chat } = await startChat({ script, tools: [ECHO], instructions: PROVIDER_KEY });
  await chat.say(`Is ${PROVIDER_KEY} my key?`);
  const { providers, secrets } = host.control;
  const seen = JSON.stringify([
    await chat.entries(),
    await chat.view(),
    await providers.list.query(),
    await host.rows(),
    provider.requests[0].body,
  ]);
  expect(seen).toContain('Your key is [secret:model provider key].');
  expect(seen).not.toContain(PROVIDER_KEY);
  // What a tool or a server can name is what this lists.
  expect((await secrets.list.query()).filter(({ source }) => source === 'vault')).toEqual([]);

  const files = readdirSync(host.home, { recursive: true, withFileTypes: true }).filter((file) =>
    file.isFile(),
  );
  expect(
    files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(PROVIDER_KEY)),
  ).toEqual([]);
});

test('an address and a key are taken as people paste them, or refused with the cause', async () => {
  const { host, provider, saved } = await startChat();
  const save = (change) => host.control.providers.save.mutate({ ...saved, ...change });
  const { origin } = new URL(provider.baseUrl);
  for (const baseUrl of [
    origin,
    `${origin}/`,
    ` ${origin}/v1/ `,
    `${origin}/v1/chat/completions`,
    origin.toUpperCase(),
  ])
    expect(await save({ baseUrl })).toMatchObject({ baseUrl: provider.baseUrl, hasKey: true });
  await save({ key: ` Bearer ${PROVIDER_KEY}\r\n` });
  expect(await host.control.providers.models.query({ id: saved.id })).toHaveLength(2);

  await expect(save({ baseUrl: origin.replace('http://127.0.0.1', 'localhost') })).rejects.toThrow(
    /http:\/\//,
  );
  await expect(save({ baseUrl: `${origin}/v1?key=abc` })).rejects.toThrow(/password or query/);
  await expect(save({ key: 'two words' })).rejects.toThrow(/copy it again/);
  await expect(save({ id: undefined, name: 'SCRIPTED' })).rejects.toThrow(/exists/);
});

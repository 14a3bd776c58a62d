import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { startTestHost } from './host.ts';

export const PROVIDER_KEY = 'pk-scripted-7f3a9c1e5b2d4f60';

const cutter =
  (length = 7) =>
  (text = '') =>
    text.match(new RegExp(`[^]{1,${length}}`, 'g')) ?? [];
const argumentText = (args) => (typeof args === 'string' ? args : JSON.stringify(args));
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, rest = {}) => `event: ${type}\n${data({ type, ...rest })}`;

const PATHS = { openai: '/v1/chat/completions', responses: '/v1/responses', anthropic: '/v1/messages' };
export const PROVIDER_APIS = Object.keys(PATHS);

/** Each gives the events of an answer, and apart from them those that end it. */
const FORMATS = {
  openai({ text, reasoning, calls = [], tooLong, pieceLength }, { model, stream_options }, turn) {
    const pieces = cutter(pieceLength);
    const head = { id: `chatcmpl-${turn}`, object: 'chat.completion.chunk', created: 1, model };
    const chunk = (delta, finish_reason = null) =>
      data({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const usage = { prompt_tokens: 120, completion_tokens: 30, total_tokens: 150 };
    return {
      body: [
        chunk({ role: 'assistant', content: '' }),
        ...pieces(reasoning).map((piece) => chunk({ reasoning_content: piece })),
        ...pieces(text).map((content) => chunk({ content })),
        ...calls.flatMap(([name, args], index) => [
          chunk({
            tool_calls: [
              { index, id: `call_${turn}_${index}`, type: 'function', function: { name, arguments: '' } },
            ],
          }),
          ...pieces(argumentText(args)).map((piece) =>
            chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
          ),
        ]),
      ],
      end: [
        chunk({}, tooLong ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
        ...(stream_options?.include_usage ? [data({ ...head, choices: [], usage })] : []),
        'data: [DONE]\n\n',
      ],
      error: (message) => data({ error: { message, type: 'server_error' } }),
    };
  },

  responses({ text, reasoning, calls = [], tooLong, pieceLength }, { model }, turn) {
    const pieces = cutter(pieceLength);
    let sequence = 0;
    const next = (type, rest) => event(type, { sequence_number: sequence++, ...rest });
    const thought = { type: 'reasoning', id: `rs_${turn}`, summary: [], encrypted_content: 'signed' };
    const items = [
      ...(reasoning ? [[thought, 'reasoning_summary_text', reasoning]] : []),
      ...(text ? [[{ type: 'message', id: `msg_${turn}`, role: 'assistant' }, 'output_text', text]] : []),
      ...calls.map(([name, args], index) => {
        const ids = { id: `fc_${turn}_${index}`, call_id: `call_${turn}_${index}` };
        const call = { type: 'function_call', ...ids, name, arguments: argumentText(args) };
        return [call, 'function_call_arguments', call.arguments];
      }),
    ];
    const response = { id: `resp_${turn}`, created_at: 1, model };
    const usage = { input_tokens: 120, output_tokens: 30, total_tokens: 150 };
    const incomplete_details = tooLong ? { reason: 'max_output_tokens' } : null;
    return {
      body: [
        next('response.created', { response }),
        ...items.flatMap(([item, kind, whole], output_index) => {
          const place = { item_id: item.id, output_index, summary_index: 0, content_index: 0 };
          const begun = { ...item, ...('arguments' in item && { arguments: '' }) };
          return [
            next('response.output_item.added', { output_index, item: begun }),
            ...pieces(whole).map((delta) => next(`response.${kind}.delta`, { ...place, delta })),
            next('response.output_item.done', { output_index, item: { ...item, status: 'completed' } }),
          ];
        }),
      ],
      end: [
        next(tooLong ? 'response.incomplete' : 'response.completed', {
          response: { ...response, usage, incomplete_details },
        }),
      ],
      error: (message) => next('error', { error: { type: 'server_error', code: 'server_error', message } }),
    };
  },

  anthropic({ text, reasoning, calls = [], tooLong, pieceLength }, { model }, turn) {
    const pieces = cutter(pieceLength);
    const thinking = [
      ...pieces(reasoning).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      { type: 'signature_delta', signature: 'signed' },
    ];
    const blocks = [
      ...(reasoning ? [[{ type: 'thinking', thinking: '' }, thinking]] : []),
      ...(text
        ? [[{ type: 'text', text: '' }, pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))]]
        : []),
      ...calls.map(([name, args], index) => [
        { type: 'tool_use', id: `toolu_${turn}_${index}`, name, input: {} },
        pieces(argumentText(args)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]),
    ];
    const message = {
      id: `msg_${turn}`,
      type: 'message',
      role: 'assistant',
      content: [],
      model,
      stop_reason: null,
    };
    const stop_reason = tooLong ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    return {
      body: [
        event('message_start', { message: { ...message, usage: { input_tokens: 120, output_tokens: 1 } } }),
        event('ping'),
        ...blocks.flatMap(([content_block, deltas], index) => [
          event('content_block_start', { index, content_block }),
          ...deltas.map((delta) => event('content_block_delta', { index, delta })),
          event('content_block_stop', { index }),
        ]),
      ],
      end: [
        event('message_delta', { delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 30 } }),
        event('message_stop'),
      ],
      error: (said) => event('error', { error: { type: 'overloaded_error', message: said } }),
    };
  },
};

/**
 * A loopback server that speaks a provider's API, and gives each chat request the next answer of its `script`:
 * `{text, reasoning, calls: [[name, arguments]]}`, which may also have `tooLong` or `pieceLength`, wait for `endsAfter`, or end as
 * `cut: 'end' | 'reset'` or `streamError`; or else `{status, message, headers}`, or a `raw` body. `type` replaces the content type.
 */
export async function startProvider(api, script = []) {
  const requests = [];
  const state = { listAnswer: null, hungUp: 0 };
  const server = createServer((request, response) => void reply(request, response));
  async function reply(request, response) {
    const body = request.method === 'POST' ? await json(request) : undefined;
    const { url, headers } = request;
    requests.push({ url, headers, body });
    const refuse = ({ status, message = '', headers: more = {} }) =>
      response.writeHead(status, { 'content-type': 'application/json', ...more }).end(
        JSON.stringify({
          ...(api === 'anthropic' && { type: 'error' }),
          error: { type: 'api_error', message },
        }),
      );

    const key = api === 'anthropic' ? headers['x-api-key'] : headers.authorization?.replace('Bearer ', '');
    if (key !== PROVIDER_KEY) return refuse({ status: 401, message: `Incorrect API key provided: ${key}` });
    if (url.split('?')[0] === '/v1/models')
      return state.listAnswer
        ? refuse(state.listAnswer)
        : response.end(JSON.stringify({ data: [{ id: 'scripted-large' }, { id: 'scripted-small' }] }));
    if (url !== PATHS[api]) return refuse({ status: 404 });

    const answer = script.shift() ?? { status: 500, message: 'The script is over.' };
    if (answer.status) return refuse(answer);
    if (answer.raw !== undefined)
      return response.writeHead(200, { 'content-type': answer.type }).end(answer.raw);
    const events = FORMATS[api](answer, body, requests.length);
    response.on('close', () => response.writableEnded || state.hungUp++);
    response.writeHead(200, { 'content-type': answer.type ?? 'text/event-stream' });
    await new Promise((resolve) => response.write(events.body.join(''), resolve));
    await answer.endsAfter;
    if (answer.cut === 'reset') return response.destroy();
    if (answer.cut) return response.end();
    return response.end(answer.streamError ? events.error(answer.streamError) : events.end.join(''));
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, script, requests, state, close };
}

/** A chat as the window drives it. */
export function chatOn(host, id) {
  const { playground } = host.control;
  const view = async () => (await playground.chats.query()).find((chat) => chat.id === id);
  const settled = () => expect.poll(async () => (await view()).replying, { timeout: 20_000 }).toBe(false);

  async function entries() {
    const input = encodeURIComponent(JSON.stringify({ id }));
    const response = await fetch(`${host.origin}/api/trpc/playground.follow?input=${input}`, {
      headers: { authorization: `Bearer ${host.secret}` },
    });
    let text = '';
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
      const update = /^data: (\{"from".*)\n/m.exec((text += piece));
      if (update) return JSON.parse(update[1]).entries;
    }
    throw new Error(text);
  }

  return {
    id,
    agent: `(chat ${id})`,
    view,
    entries,
    settled,
    send: (text) => playground.send.mutate({ id, text }),
    calls: async () => (await entries()).flatMap(({ calls = [] }) => calls),

    /** Sends, waits for the reply's end, and returns the last entry. */
    async say(text) {
      await playground.send.mutate({ id, text });
      await settled();
      return (await entries()).at(-1);
    },
  };
}

/** A host with a scripted provider, these tools, and a chat that has them all unless `setup` says otherwise. */
export async function startChat({ api = 'openai', script = [], tools = [], ...setup } = {}) {
  const host = await startTestHost();
  const provider = await startProvider(api, script);
  for (const tool of tools) await host.publish(tool);
  const saved = await host.control.providers.save.mutate({
    name: 'Scripted',
    api,
    baseUrl: provider.baseUrl,
    key: PROVIDER_KEY,
  });
  const { picked = tools.map(({ name }) => name), ...rest } = setup;
  const start = { model: 'scripted-large', tools: picked.map((name) => `local/${name}`), ...rest };
  const newChat = async () => chatOn(host, (await host.control.playground.start.mutate(start)).id);
  return { host, provider, saved, newChat, chat: await newChat() };
}

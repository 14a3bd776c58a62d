import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const LAST_WORDS = 'The script has ended.';

/**
 * The three model APIs. `results` lists the tool results in a request.
 * `events` is the reply that makes a call, or ends the turn if there is none.
 */
const APIS = [
  {
    path: /\/v1\/messages(?:\?|$)/,
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === 'tool_result')
        .map(({ content }) => content),
    events: (call, id) => [
      {
        type: 'message_start',
        message: {
          id: `msg_${id}`,
          type: 'message',
          role: 'assistant',
          model: 'mock',
          content: [],
          usage: { input_tokens: 1, output_tokens: 1 },
        },
      },
      {
        type: 'content_block_start',
        index: 0,
        content_block: call
          ? { type: 'tool_use', id, name: call.name, input: {} }
          : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: call
          ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
          : { type: 'text_delta', text: LAST_WORDS },
      },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: call ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: 1 },
      },
      { type: 'message_stop' },
    ],
  },
  {
    path: /\/v1\/responses$/,
    results: ({ input }) =>
      input.filter(({ type }) => type?.endsWith('_call_output')).map(({ output }) => output),
    events: (call, id) => [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: responseItem(call, id) },
      { type: 'response.completed', response: { id } },
    ],
  },
  {
    path: /:streamGenerateContent/,
    results: ({ contents }) =>
      contents.flatMap(({ parts }) => parts.flatMap((part) => part.functionResponse?.response ?? [])),
    events: (call) => [
      candidate(call ? { functionCall: { name: call.name, args: call.input } } : { text: LAST_WORDS }),
    ],
  },
];

function responseItem(call, id) {
  if (!call)
    return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: LAST_WORDS }] };
  const { name, namespace, input } = call;
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id: id, name, input }
    : { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(input) };
}

function candidate(part) {
  return { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] };
}

/**
 * A model on loopback that makes the calls of `script` (`{ name, input }`), one a turn, whatever they return.
 * It first waits for a call's `before`, if it has one. It speaks the APIs of Anthropic, OpenAI and Google.
 */
export async function mockModel(script) {
  const requests = [];
  const results = [];
  let played = 0;
  async function answer(request, response) {
    const body = await text(request);
    requests.push(body);
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api) {
      // Gemini does not stream its side questions.
      if (request.url.includes(':generateContent'))
        response.end(JSON.stringify(candidate({ text: LAST_WORDS })));
      else response.writeHead(404).end();
      return;
    }
    const parsed = JSON.parse(body);
    const returned = api.results(parsed);
    for (const result of returned.slice(results.length))
      results.push(typeof result === 'string' ? result : JSON.stringify(result));
    // A request that starts afresh is a side question, such as for a title, or comes from a subagent.
    const isMain = parsed.tools?.length > 0 && returned.length === played;
    const call = isMain ? script[played++] : undefined;
    await call?.before?.();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of api.events(call, `call_${requests.length}`))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  }
  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Every request's body: all that the model was shown. */
    requests,
    /** What the client said of each call, as text. */
    results,
    close: () => server.close().closeAllConnections(),
  };
}

import { once } from 'node:events';
import { request } from 'node:http';
import { text as textOf } from 'node:stream/consumers';

export const HEADERS = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };

/** The short way takes only the usual spelling of the media type, and the SDK any. */
export const WAYS = { 'the short way': {}, "the SDK's way": { 'content-type': 'Application/JSON' } };

export const call = (name, args = {}, more = {}) => ({
  jsonrpc: '2.0',
  id: 7,
  method: 'tools/call',
  params: { name, arguments: args, ...more },
});

/** The status and the JSON-RPC messages, whether they came as JSON or as events. */
export async function read(response) {
  const body = await textOf(response);
  const isStream = response.headers['content-type'] === 'text/event-stream';
  const texts = isStream
    ? body.split('\n').flatMap((line) => (/^data: ./.test(line) ? line.slice(6) : []))
    : [body].filter(Boolean);
  return { status: response.statusCode, messages: texts.map((each) => JSON.parse(each)) };
}

/** Posts to `/mcp` with nothing of a client's own logic. A header that is set to undefined is left out. */
export function poster(url, headersOf, way = {}) {
  function start(body, more = way) {
    const all = Object.entries({ ...HEADERS, ...headersOf(body), ...more });
    const headers = Object.fromEntries(all.filter(([, value]) => value !== undefined));
    const sent = request(url, { method: 'POST', headers });
    sent.write(typeof body === 'string' ? body : JSON.stringify(body));
    return sent.on('error', () => {}).end();
  }
  const respond = async (...args) => (await once(start(...args), 'response'))[0];
  return { start, respond, send: async (...args) => read(await respond(...args)) };
}

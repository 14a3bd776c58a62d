const EVENT_START = /^(?:data|event|id|retry)?:/;
const ENOUGH_TO_TELL = 'event:'.length;

/** A provider was asked for a stream, and answered with success and this in its place. */
export class Unstreamed extends Error {
  readonly body: string;

  constructor(body: string) {
    super('The answer is not a stream.');
    this.body = body;
  }
}

/** Goes by the body, since some servers label their stream as something else. */
export async function requireStream(response: Response): Promise<Response> {
  if (!response.ok || response.headers.get('content-type')?.startsWith('text/event-stream')) return response;
  if (EVENT_START.test(await startOf(response.clone()))) return response;
  throw new Unstreamed(await response.text());
}

async function startOf({ body }: Response): Promise<string> {
  let start = '';
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    start = (start + text).trimStart();
    if (start.length >= ENOUGH_TO_TELL) break;
  }
  return start;
}

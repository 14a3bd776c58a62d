import { isRecord } from '#shared/is-record.ts';
import { readJsonc } from '#shared/jsonc.ts';
import { cutText } from '../../audit/abridge.ts';
import { UserError } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Provider } from './providers.ts';

const LONGEST_QUOTE = 300;

/** As Ollama, llama.cpp, vLLM and OpenRouter put it. No status code tells this apart. */
const NO_TOOLS =
  /(?:not support|unsupported param:|no endpoints found that support) ['"]?(?:tool|function)|tools\b.{0,30}(?:not supported|--jinja)|--enable-auto-tool-choice/i;

interface Refused {
  status: number;
  headers: Headers;
  body: string;
}

export function describeRefusal(
  { name, api, key }: Provider,
  { status, headers, body }: Refused,
  mask: Mask,
): string {
  // An answer to a wrong key often repeats a part of it, which the mask would not know.
  if (status === 401)
    return key === ''
      ? `${name} wants an API key. Add one in Settings, under Model providers.`
      : `${name} did not accept the API key. Replace it in Settings, under Model providers.`;
  if (status < 400)
    return `${name} answered with a redirect, which is not followed, so that the key and the chat go nowhere else. Check its base URL.`;

  const said = messageInBody(body);
  const quote = quoted(said, mask);
  if (status === 429) {
    const seconds = Math.ceil(Number(headers.get('retry-after')));
    const wait = seconds > 0 ? `in ${seconds} s` : 'later';
    return `${name} is limiting requests (429). Try again ${wait}.${quote}`;
  }
  if (api === 'openai' && said?.includes('v1/responses'))
    return `This model needs the Responses API. In Settings, under Model providers, change the API of ${name} to OpenAI Responses.${quote}`;
  if (NO_TOOLS.test(said ?? ''))
    return `This model cannot call tools on ${name}. Pick another model, or take the tools out of this chat.${quote}`;
  if (status === 403) return `${name} refused the request (403). Check what the API key may do.${quote}`;
  if (status === 404) return `${name} answered 404. Check the model’s name and the base URL.${quote}`;
  return `${name} ${status >= 500 ? 'failed' : 'refused the request'} (${status}).${quote}`;
}

/** For a request that got no answer, or not all of one. */
export function describeBreak({ name }: Provider, error: unknown, mask: Mask): string {
  for (let cause = error; cause instanceof Error; cause = cause.cause)
    if (cause instanceof UserError) return `${name} ${cause.message}`;
  // An error that the provider sent inside its stream.
  const said = messageIn(error instanceof Error ? 'data' in error && error.data : error);
  return `${name} broke off its answer before the end.${quoted(said, mask)}`;
}

/** For a body that came whole and with success, but is not what a model says. */
export function describeStrangeAnswer({ name }: Provider, body: string, mask: Mask): string {
  const start = body.trimStart().at(0);
  const what = start === undefined ? 'nothing' : start === '<' ? 'a web page' : 'something else';
  const quote = quoted(messageInBody(body), mask);
  return `${name} sent ${what} in place of a model’s answer. Check its base URL and API.${quote}`;
}

function quoted(said: string | undefined, mask: Mask): string {
  return said === undefined ? '' : ` It said: ${cutText(mask.text(said), LONGEST_QUOTE)}`;
}

function messageInBody(body: string): string | undefined {
  const read = readJsonc(body);
  return read.ok ? messageIn(read.value) : undefined;
}

function messageIn(value: unknown): string | undefined {
  if (!isRecord(value)) return undefined;
  const said = isRecord(value.error) ? value.error.message : (value.error ?? value.message);
  return typeof said === 'string' && said !== '' ? said : undefined;
}

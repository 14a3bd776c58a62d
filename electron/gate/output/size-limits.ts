import type { ContentBlock } from '@modelcontextprotocol/server';
import { cutNotice, mediaNotice } from '#shared/cut-notices.ts';
import { isRecord } from '#shared/is-record.ts';
import { describeBytes, type Limits } from '#shared/limits.ts';
import type { Json } from '../../base/json.ts';
import { rewrite, weigh } from './message-text.ts';

type Notice = { type: 'text'; text: string };

/** `limit` is the one that the notice names, of which `bytes` are left. */
export function cutToBytes(text: string, bytes: number, limit = bytes): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return `${text.slice(0, read)}\n\n${cutNotice(limit)}`;
}

/** Takes the blocks of one result in turn, and gives for each itself, a shorter one, a notice or nothing. */
function blockCapper({ resultTextBytes, resultMediaBytes }: Limits) {
  let textLeft = resultTextBytes;
  let mediaLeft = resultMediaBytes;
  return <Block extends Json>(block: Block): (Block | Notice)[] => {
    const weight = weigh(block);
    if (weight.media > mediaLeft) return [{ type: 'text', text: mediaNotice(resultMediaBytes) }];
    mediaLeft -= weight.media;
    if (weight.media > 0) return [block];
    if (textLeft < 0) return [];

    const room = textLeft;
    const holder = isRecord(block.resource) ? block.resource : block;
    if (typeof holder.text !== 'string') {
      textLeft -= weight.text;
      return [textLeft < 0 ? { type: 'text', text: cutNotice(resultTextBytes) } : block];
    }
    textLeft -= Buffer.byteLength(holder.text);
    if (textLeft >= 0) return [block];
    const text = cutToBytes(holder.text, room, resultTextBytes);
    return [holder === block ? { ...block, text } : { ...block, resource: { ...holder, text } }];
  };
}

export function capContent(content: ContentBlock[], limits: Limits): ContentBlock[] {
  return content.flatMap(blockCapper(limits));
}

/** A list of resources is bounded by its length instead. */
export function capFeatureResult(result: Json, limits: Limits): Json {
  if (Object.keys(result).join() === 'resources') return result;
  const capBlock = blockCapper(limits);
  const capped = { ...result };
  if (Array.isArray(result.messages))
    capped.messages = result.messages
      .filter(isRecord)
      .flatMap((message) =>
        isRecord(message.content)
          ? capBlock(message.content).map((content) => ({ ...message, content }))
          : [],
      );
  if (Array.isArray(result.contents))
    capped.contents = result.contents
      .filter(isRecord)
      .flatMap((resource) =>
        capBlock({ resource }).map((block) =>
          'resource' in block
            ? block.resource
            : { uri: resource.uri, mimeType: 'text/plain', text: block.text },
        ),
      );
  return requireWithinLimits(capped, limits);
}

/** Data within the limits: as it is, or with its longest string cut. Undefined if that is not enough. */
export function shorten(data: unknown, { resultTextBytes, resultMediaBytes }: Limits): unknown {
  const weight = weigh(data, true);
  if (weight.media > resultMediaBytes) return undefined;
  if (weight.text <= resultTextBytes) return data;
  let longest = '';
  rewrite(data, { text: (text) => (longest = text.length > longest.length ? text : longest) }, true);
  const room = Buffer.byteLength(longest) - (weight.text - resultTextBytes);
  if (room < 0) return undefined;
  const cut = cutToBytes(longest, room, resultTextBytes);
  return rewrite(data, { text: (text) => (text === longest ? cut : text) }, true);
}

/** Content and structured content each have the limits to themselves. This bounds what hides elsewhere, as in `_meta`. */
export function requireWithinLimits<Message>(
  message: Message,
  { resultTextBytes, resultMediaBytes }: Limits,
): Message {
  const { text, media } = weigh(message);
  if (text <= 4 * resultTextBytes && media <= 2 * resultMediaBytes) return message;
  throw new Error(
    `The server sent far more than the limit of ${describeBytes(resultTextBytes)} of text, in a form that cannot be cut, so it is held back.`,
  );
}

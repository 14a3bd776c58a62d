import { isSpecType, type CallToolResult, type ContentBlock } from '@modelcontextprotocol/server';
import { rounded } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Json } from '../../base/json.ts';

const REQUIRED_FIELDS = new Map<unknown, string[]>([
  ['text', ['text']],
  ['image', ['data', 'mimeType']],
  ['audio', ['data', 'mimeType']],
  ['resource', ['resource']],
  ['resource_link', ['uri', 'name']],
]);
const OPTIONAL_FIELDS = ['annotations', '_meta', 'title', 'description', 'mimeType', 'size', 'icons'];
const ERROR_FLAGS = new Map<unknown, boolean>([
  [true, true],
  ['true', true],
  [1, true],
  [false, false],
  ['false', false],
  [0, false],
]);
/** The fields that hold more of the protocol's own. Any other holds data, where null is a value. */
const PROTOCOL_PARTS = new Set(['messages', 'contents', 'content', 'resource', 'annotations', 'icons']);

/**
 * A server's answer to a tool call, in a form that clients accept: they throw at a malformed one, and the agent then
 * repeats a call that has run. What is unambiguous is delivered. For the rest, the result is an error that says so.
 */
export function readToolResult(answer: Json, outputSchema: Json | undefined): CallToolResult {
  const { content, structuredContent, isError: flag, _meta, ...others } = answer;
  const hasError = saysSomething(others.error);
  const isError = flag ?? others.is_error ?? (hasError || undefined);
  // Null is how many servers leave it out, unless the schema makes it a value.
  const hasStructured =
    structuredContent === null
      ? outputSchema !== undefined && outputSchema.type !== 'object'
      : structuredContent !== undefined;
  const isBare = !hasStructured && Object.values(others).some((value) => value !== null);
  const given = [content ?? (isBare ? others : [])].flat().filter((block) => block !== null);
  const blocks = given.flatMap((block) => readBlock(block) ?? []);
  if (hasError && given.length === 0) blocks.push(textBlock(others.error));
  const failed = ERROR_FLAGS.get(rounded(isError));

  const problems: string[] = [];
  if (blocks.length < given.length)
    problems.push(`${given.length - blocks.length} of its ${given.length} content blocks could not be read`);
  if (failed === undefined && isError !== undefined && isError !== null)
    problems.push('its isError is neither true nor false');
  if (problems.length > 0)
    blocks.push(
      textBlock(
        `[Gatehouse: the tool ran, but its result is malformed: ${problems.join(', and ')}. Check its effect before you call it again.]`,
      ),
    );
  return {
    content: blocks,
    ...(hasStructured && { structuredContent }),
    ...(failed !== undefined && { isError: failed }),
    ...(problems.length > 0 && { isError: true }),
    ...(isRecord(_meta) && isSpecType.Result({ _meta }) && { _meta }),
    ...others,
  };
}

/** Servers written in Python and Go send null for an optional field that they leave out, and clients refuse that. */
export function withoutNullFields(fields: Json): Json {
  const inner = (value: unknown) => (isRecord(value) ? withoutNullFields(value) : value);
  return Object.fromEntries(
    Object.entries(fields)
      .filter(([, value]) => value !== null)
      .map(([key, value]) => {
        if (!PROTOCOL_PARTS.has(key)) return [key, value];
        return [key, Array.isArray(value) ? value.map(inner) : inner(value)];
      }),
  );
}

/** Servers that always send an `error` field leave it empty on success. */
function saysSomething(error: unknown): boolean {
  const value = rounded(error);
  return typeof value === 'object' && value !== null ? Object.values(value).some(Boolean) : Boolean(value);
}

function readBlock(given: unknown): ContentBlock | undefined {
  if (!isRecord(given)) return textBlock(given);
  if (isBlock(given)) return given;
  const block = withoutNullFields(given);
  if (Object.keys(block).join() === 'text') return textBlock(block.text);
  const required = REQUIRED_FIELDS.get(block.type);
  if (!required) return textBlock(given);
  if (block.type === 'text' && block.text !== undefined) block.text = textBlock(block.text).text;

  const core = Object.fromEntries(['type', ...required].map((key) => [key, block[key]]));
  if (!isBlock(core)) return undefined;
  for (const key of OPTIONAL_FIELDS)
    if (key in block && !isBlock({ ...core, [key]: block[key] })) delete block[key];
  return { ...block, ...core };
}

function isBlock(value: Json): value is Json & ContentBlock {
  return isSpecType.ContentBlock(rounded(value));
}

function textBlock(value: unknown): { type: 'text'; text: string } {
  return { type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) };
}

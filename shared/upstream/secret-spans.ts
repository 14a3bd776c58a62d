import {
  AUTH_SCHEME,
  isPlaceholder,
  isPlainValue,
  isSecretName,
  KEY_SHAPES,
  looksRandom,
  writtenPartOf,
} from './secret-signs.ts';
import { unnamedKeysIn } from './unnamed-keys.ts';

/** Where in a text a secret lies, and a word for what it is. */
export interface SecretSpan {
  name: string;
  start: number;
  end: number;
}

const URL_PASSWORD = /:\/\/[^\s/:@]*:(?<value>[^\s/]+)@/dg;
const WEB_PATH = /\b(?:https?|wss?):\/\/[^\s/]+(?<path>\/[^\s?#"']*)/dgi;
/** In a query, a connection string, a JSON text or a line for a shell. */
const PAIRS = [
  /(?<=^|[?&;#\s"'=])(?<name>[\w.-]+)=(?=(?<value>[^\s&;"']+))/dg,
  /(?<=^|\s)(?<name>[\w.-]+)=(["'])(?<value>.+?)\2/dg,
  /(?<=\s)--(?<name>[\w-]+) +["']?(?<value>[^\s"'-][^\s"']*)/dg,
  /"(?<name>[\w.-]+)"\s*:\s*"(?<value>(?:[^"\\]|\\.)+)"/dg,
  // JSON inside a JSON string, to any depth, and JSON with single quotes.
  /(?<!\\)(\\+"|')(?<name>[\w.-]+)\1\s*:\s*\1(?!\1)(?=(?<value>.+?)(?<!\\)\1)/dg,
  /(?<=\s["'])(?<name>[\w-]+): *(?<value>[^"']+)/dg,
];

const CODE_FLAG = /^(?:-[eilux]*c|--call|--eval)$/;
const INTERPRETER = /(?:^|[\\/])(?:node|bun|deno|ruby|perl)(?:\.exe)?$/i;

/** The secrets inside a text, such as a URL, in order and without overlaps. `name` is the text's flag or variable. */
export function spansIn(text: string, name = ''): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { indices, groups } of text.matchAll(URL_PASSWORD))
    spans.push(...written('password', groups?.value ?? '', indices?.groups?.value?.[0] ?? 0));
  for (const { indices, groups } of PAIRS.flatMap((pair) => [...text.matchAll(pair)]))
    spans.push(...named(groups?.name ?? '', groups?.value ?? '', indices?.groups?.value?.[0] ?? 0));
  for (const { indices, groups } of text.matchAll(WEB_PATH)) {
    for (const { 0: segment, index } of (groups?.path ?? '').matchAll(/[^/]+/g))
      if (looksRandom(segment))
        spans.push(...written('path', segment, (indices?.groups?.path?.[0] ?? 0) + index));
  }
  for (const { 0: key, index } of text.matchAll(KEY_SHAPES)) spans.push(...written('key', key, index));
  const unnamed = unnamedKeysIn(text, name)
    .filter((key) => spans.every(({ start, end }) => end <= key.start || start >= key.end))
    .flatMap(({ start, end }) => written('unnamed-key', text.slice(start, end), start));
  return withoutOverlaps([...spans, ...unnamed]);
}

/** The same for each argument of a command. */
export function spansInArguments(command: string, args: string[]): SecretSpan[][] {
  const firstOfLine = args.findIndex((argument) => /^(?:\/[ck]|-command)$/i.test(argument));
  return args.map((argument, index) => {
    const previous = args[index - 1] ?? '';
    const spans = spansInArgument(argument, previous);
    const isCode =
      CODE_FLAG.test(previous) ||
      (/^-[ep]$/.test(previous) && INTERPRETER.test(command)) ||
      (firstOfLine !== -1 && index > firstOfLine);
    if (!isCode) return spans;
    // A mask must not hide code from the person who is asked whether it may run.
    return spans
      .map((span) => ({
        ...span,
        end: span.start + argument.slice(span.start, span.end).search(/[^\w.~+/=%:@!#*-]|$/),
      }))
      .filter(({ start, end }) => end > start);
  });
}

function spansInArgument(argument: string, previous: string): SecretSpan[] {
  const flag = /^--?([\w-]+)$/.exec(previous)?.[1];
  const spans = flag === undefined || argument.startsWith('-') ? [] : named(flag, argument, 0);
  // `--token=X`, `KEY=X`, `--env=KEY=X` and `Authorization: X` take the whole rest, whatever it holds.
  const pair = /^(?:--(?:env|header)=)?-{0,2}(?<name>[\w.-]+)(?:=|:(?!\/\/) *)(?<value>.+)$/ds.exec(argument);
  if (pair && (argument.includes('=') || argument.includes(': ') || /^(?:H|headers?)$/.test(flag ?? '')))
    spans.push(
      ...named(pair.groups?.name ?? '', pair.groups?.value ?? '', pair.indices?.groups?.value?.[0] ?? 0),
    );
  return withoutOverlaps([...spans, ...spansIn(argument, flag)]);
}

function named(name: string, value: string, offset: number): SecretSpan[] {
  // In a connection string `Pwd` is the password; as a variable it is a folder, which is a plain value.
  const secret = (isSecretName(name) || /^pwd$/i.test(name)) && !isPlainValue(value);
  return secret ? written(name.replace(/^-+/, ''), value, offset) : [];
}

function written(name: string, value: string, offset: number): SecretSpan[] {
  if (writtenPartOf(value) === '' || isPlaceholder(value) || /^\$[A-Z_][A-Z\d_]*$/.test(value)) return [];
  const scheme = AUTH_SCHEME.exec(value)?.[0].length ?? 0;
  return [{ name, start: offset + scheme, end: offset + value.length }];
}

function withoutOverlaps(spans: SecretSpan[]): SecretSpan[] {
  const kept: SecretSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = kept.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else kept.push({ ...span });
  }
  return kept;
}

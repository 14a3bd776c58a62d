import { structuredPatch } from 'diff';
import { isPlaceholder, isSecretName, looksRandom, writtenPartOf } from '#shared/upstream/secret-signs.ts';
import { spansIn, spansInArguments } from '#shared/upstream/secret-spans.ts';
import { MARK } from '../hooks/gemini-policy.ts';
import type { ConfigText } from './config-text.ts';
import type { Format, Scalar, Span } from './formats/format.ts';
import { JSONC } from './formats/jsonc.ts';
import { OWN_VARIABLES } from './gatehouse-entry.ts';

const MASK = '[hidden]';
const LONGEST_LINE = 1000;
const GIVE_UP_AFTER_MS = 5000;
/** Whatever they are called, these are where a server's secrets go. */
const SETTINGS = /^(?:env|(?:http_?)?headers)$/i;
const PAIR_IN_COMMENT =
  /(?<![\w.-])(?<name>[\w.-]+)(?=["']?\s*[:=,]\s*(?:"(?<quoted>[^"]*)"|(?<bare>[^"\r\n]+)))/dg;

/** A unified diff without its header, made from texts in which each secret is already hidden. */
export function maskedDiff(before: ConfigText, after: ConfigText): string {
  if (before.body === after.body) return '';
  const { format } = before.place;
  const between = (was: string, now: string) => diffLines(masked(was, format), masked(now, format));
  const lines = between(before.body, after.body);
  if (format !== JSONC || lines.every((line) => line.length <= LONGEST_LINE)) return lines.join('\n');
  // Nobody could find the change in a file that is one long line.
  const spread = ({ body }: ConfigText) => `${JSON.stringify(JSONC.read(body), null, 2)}\n`;
  return between(spread(before), spread(after)).join('\n');
}

function diffLines(before: string, after: string): string[] {
  const plain = (text: string) => text.replace(/\r\n?/g, '\n');
  const patch = structuredPatch('', '', plain(before), plain(after), '', '', {
    context: 3,
    timeout: GIVE_UP_AFTER_MS,
  });
  if (!patch) return ['@@ The change is too large to show. @@'];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newLines === 0 ? newStart - 1 : newStart},${newLines} @@`,
    ...lines.filter((line) => !line.startsWith('\\')),
  ]);
}

function masked(body: string, format: Format): string {
  const { scalars, comments } = format.scan(body);
  const textOf = ({ start, end }: Span) => body.slice(start, end);
  const within = (outer: Span, spans: Span[]) =>
    spans.map(({ start, end }) => ({ start: outer.start + start, end: outer.start + end }));
  const spans = [
    ...scalars.flatMap((scalar, index) => {
      const text = textOf(scalar);
      if (isSecret(scalar, text)) return [scalar];
      const previous = scalars[index - 1];
      const isArgument = scalar.keys.at(-2) === 'args';
      const found = isArgument
        ? spansInArguments('', [previous ? textOf(previous) : '', text])[1]
        : spansIn(text);
      return within(scalar, found ?? []);
    }),
    ...comments.flatMap((comment) => within(comment, secretsInComment(textOf(comment)))),
  ];
  let [shown, done] = ['', 0];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) shown += body.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return (shown + body.slice(done)).replace(MARK, MASK);
}

function isSecret({ keys }: Scalar, text: string): boolean {
  if (writtenPartOf(text) === '' || isPlaceholder(text) || OWN_VARIABLES.includes(keys.at(-1) ?? ''))
    return false;
  const name = keys.findLast((key) => !/^\d+$/.test(key)) ?? '';
  return keys.slice(0, -1).some((key) => SETTINGS.test(key)) || isSecretName(name) || looksRandom(text);
}

/** People switch a server off by making its entry a comment. */
function secretsInComment(text: string): Span[] {
  const pairs = [...text.matchAll(PAIR_IN_COMMENT)].flatMap(({ groups, indices }) => {
    const [start, end] = indices?.groups?.quoted ?? indices?.groups?.bare ?? [0, 0];
    return isSecretName(groups?.name ?? '') ? [{ start, end }] : [];
  });
  return [...pairs, ...spansIn(text)];
}

import { describeBytes } from '#shared/limits.ts';
import { AccessDenied } from '../../../base/access-denied.ts';

interface Edit {
  oldText: string;
  newText: string;
  replaceAll: boolean;
}

/** CRLF and LF match each other. New lines end as the file's do, and all outside a match stays as it is. */
export function editText(
  text: string,
  { oldText, newText, replaceAll }: Edit,
  given: string,
  mostBytes: number,
) {
  if (oldText === '') throw new Error('The text to replace must not be empty');
  const wanted = withLf(oldText);
  const kept = withLf(text).split(wanted);
  const replacements = kept.length - 1;
  if (replacements === 0) throw new Error(`The text to replace is not in "${given}"`);
  if (replacements > 1 && !replaceAll) {
    throw new Error(
      `The text to replace is in "${given}" ${replacements} times. Give more of what surrounds it, or set replaceAll`,
    );
  }

  const ending = /\r?\n/.exec(text)?.[0];
  const replacement = ending ? withLf(newText).replaceAll('\n', ending) : newText;
  let at = 0;
  /** The original of the next characters, where a CRLF counts as one. */
  function take(length: number): string {
    const start = at;
    for (let left = length; left > 0; left--) at += text.startsWith('\r\n', at) ? 2 : 1;
    return text.slice(start, at);
  }
  const parts = kept.map((part, index) => {
    if (index > 0) take(wanted.length);
    return take(part.length);
  });
  if (Buffer.byteLength(parts.join('')) + replacements * Buffer.byteLength(replacement) > mostBytes)
    throw new AccessDenied(`The edited file would be over the limit of ${describeBytes(mostBytes)}.`);
  return { bytes: Buffer.from(parts.join(replacement)), replacements };
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

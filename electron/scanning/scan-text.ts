import { findConcealment, isTypographic, type Concealment } from '#shared/scan/concealment.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { findCredentials, maskCredentials, type Credential } from './credentials.ts';
import { findWording } from './results/find-wording.ts';

export interface TextFinding {
  rule: string;
  verdict: 'warn' | 'block';
  /** The passage, fit to quote: decoded, on one short line, with credentials masked and nothing hidden. */
  text: string;
  start: number;
  end: number;
}

export interface TextScan {
  verdict: 'clean' | 'warn' | 'block';
  findings: TextFinding[];
}

/** Of each verdict. */
const MOST_FINDINGS = 20;
const LONGEST_QUOTE = 240;
const SAYS_NOTHING_ALONE = new Set(['terminal-escape', 'invisible-characters', 'bidi-override']);
const NEIGHBOURS = 60;

/** Scans a tool's result. Positions are in the text as given. `maskSecrets` is for quotes: decoding can reveal a secret. */
export function scanText(text: string, maskSecrets = (passage: string) => passage): TextScan {
  let credentials: Credential[] | undefined;
  function quote(start: number, end: number, plain = text.slice(start, end)): string {
    credentials ??= findCredentials(text);
    return oneLine(maskSecrets(aroundCredentials(text, start, end, credentials) ?? plain));
  }
  const worded = findWording(text, MOST_FINDINGS)
    .slice(0, MOST_FINDINGS)
    .map(({ rule, plain, start, end }): TextFinding => ({
      rule,
      verdict: 'warn',
      text: quote(start, end, plain),
      start,
      end,
    }));
  const concealed = findConcealment(text)
    .filter((found) => worded.length > 0 || !isStray(text, found))
    .slice(0, MOST_FINDINGS)
    .map(({ rule, start, end }): TextFinding => ({
      rule,
      verdict: 'block',
      text: SAYS_NOTHING_ALONE.has(rule) ? quote(...withNeighbours(text, start, end)) : quote(start, end),
      start,
      end,
    }));
  return {
    verdict: (concealed[0] ?? worded[0])?.verdict ?? 'clean',
    findings: [...worded, ...concealed].toSorted((a, b) => a.start - b.start),
  };
}

/** The span, widened by whole words within its line. */
function withNeighbours(text: string, start: number, end: number): [number, number] {
  const from = Math.max(0, start - NEIGHBOURS);
  let before = text.slice(from, start);
  let after = text.slice(end, end + NEIGHBOURS);
  if (from > 0) before = before.replace(/^\S*/, '');
  if (end + NEIGHBOURS < text.length) after = after.replace(/\S*$/, '');
  return [start - before.replace(/^[^]*\n/, '').length, end + after.replace(/\n[^]*$/, '').length];
}

/** Web pages and mail are strewn with zero-width spaces. One that splits no word hides nothing. */
function isStray(text: string, { start, end }: Concealment): boolean {
  return (
    isTypographic(text.slice(start, end)) && !/^[a-z]{2}$/i.test(text.charAt(start - 1) + text.charAt(end))
  );
}

/** The passage as written and masked, if it touches a credential: a piece of one would not be recognised. */
function aroundCredentials(text: string, start: number, end: number, all: Credential[]): string | undefined {
  let masked: string | undefined;
  let from = start;
  for (const credential of all.filter((each) => each.start < end && each.end > start)) {
    masked = `${masked ?? ''}${text.slice(from, credential.start)}[credential:${credential.kind}]`;
    from = credential.end;
  }
  return masked && masked + text.slice(from, end);
}

function oneLine(passage: string): string {
  const masked = maskCredentials(passage).slice(0, 4 * LONGEST_QUOTE);
  const line = revealHidden(masked.replaceAll(/[ \t\r\n\f]+/g, ' ').trim());
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE - 1).toWellFormed()}…` : line;
}

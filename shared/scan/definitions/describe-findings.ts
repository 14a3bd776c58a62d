import { stringsIn } from '../../upstream/risk/tool-strings.ts';
import { revealHidden } from '../../visible-text.ts';
import type { Finding } from '../finding.ts';

const LONGEST_QUOTE = 200;
/** A hidden character or a name says little without the words around it. */
const SHORT_PASSAGE = 24;

/** Each finding with its place and passage, for where nothing can be highlighted. */
export function describeFinding({ text: says, at }: Finding, definition: object): string {
  const source =
    at && stringsIn(definition).find(({ field, text }) => field === at.field && text.length >= at.end);
  if (!at || !source) return says;
  const margin = at.end - at.start < SHORT_PASSAGE ? SHORT_PASSAGE : 0;
  const passage = source.text
    .slice(Math.max(0, at.start - margin), at.end + margin)
    .replace(/[ \t\r\n]+/g, ' ');
  const quote = passage.length > LONGEST_QUOTE ? `${passage.slice(0, LONGEST_QUOTE)}…` : passage;
  return revealHidden(`${says} In ${at.field}: "${quote}"`);
}

/** For the audit log, which gets the kinds and none of the text. Undefined if no passage was found. */
export function describePoisoning(tool: string, findings: Finding[]): string | undefined {
  const kinds = new Set(findings.flatMap(({ at, text }) => (at ? text : [])));
  return kinds.size === 0 ? undefined : `The definition of ${tool} looks poisoned. ${[...kinds].join(' ')}`;
}

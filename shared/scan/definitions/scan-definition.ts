import { stringsIn, type ToolString } from '../../upstream/risk/tool-strings.ts';
import { findConcealment } from '../concealment.ts';
import type { Finding, UpstreamTool } from '../finding.ts';
import { fishingBy } from './parameter-names.ts';
import { findWording } from './scan-string.ts';
import { wordsOfIdentifier } from './sentences.ts';
import { stemOf, type Names } from './tool-mentions.ts';
import { SAYS, type Hit } from './wording.ts';

/** Of one rule in one definition. More would tell a reader nothing, and a server could send millions. */
const MOST_PASSAGES = 20;
/** Some twenty times the longest real definition seen, and at worst a second's work. */
const LONGEST_TEXT = 300_000;
const PARAMETER = /^inputSchema\b.*\.properties\.[^.]+ \(key\)$/;
const NONE: ReadonlySet<string> = new Set();

/** The names of a server's tools, as the scanner takes them. */
export function toolNamesOf(tools: readonly { name: string }[]): ReadonlySet<string> {
  return new Set(tools.map(({ name }) => name.toLowerCase()));
}

/** Concealment, which blocks, and suspect wording, which warns, in every string of a tool. */
export function scanTool(tool: UpstreamTool, siblings: ReadonlySet<string> = NONE): Finding[] {
  const strings = [...stringsIn(tool)];
  const opening = /^[^]{0,200}?(?=[.\n]\s|$)/.exec(tool.description?.trim() ?? '')?.[0] ?? '';
  const purpose = `${wordsOfIdentifier(tool.name)} ${opening}`;
  return scanStrings(strings, namesIn(tool, siblings, strings), ({ field, text }) => {
    const rule = PARAMETER.test(field) ? fishingBy(text, purpose) : undefined;
    return rule ? [{ rule, start: 0, end: text.length }] : [];
  });
}

export function namesIn(tool: UpstreamTool, siblings = NONE, strings = [...stringsIn(tool)]): Names {
  return {
    own: toolNamesOf([tool]),
    siblings,
    parameters: new Set(strings.filter(isNameOrValue).map(({ text }) => text.toLowerCase())),
    stems: new Set(wordsOfIdentifier(tool.name).split(' ').map(stemOf).filter(Boolean)),
    takesNothing: !strings.some(({ field }) => PARAMETER.test(field)),
    isTool: true,
  };
}

/** A server's instructions, prompts or resource templates. These may say how its own tools go together. */
export function scanPart(definition: object, ownTools: ReadonlySet<string> = NONE): Finding[] {
  const stems = new Set(
    [...ownTools].flatMap((name) => wordsOfIdentifier(name).split(' ').map(stemOf)).filter(Boolean),
  );
  return scanStrings([...stringsIn(definition)], {
    own: ownTools,
    siblings: NONE,
    parameters: NONE,
    stems,
    takesNothing: false,
    isTool: false,
  });
}

function isNameOrValue({ field }: ToolString): boolean {
  return /\.properties\.[^.]+ \(key\)$|\.enum\.\d+$/.test(field);
}

function scanStrings(
  strings: ToolString[],
  names: Names,
  alsoFind?: (string: ToolString) => Hit[],
): Finding[] {
  if (strings.reduce((sum, { text }) => sum + text.length + 1, 0) > LONGEST_TEXT)
    return [
      { rule: 'too-long', verdict: 'block', text: 'Holds over 300,000 characters, too many to check.' },
    ];
  const byRule = new Map<string, Finding[]>();
  const keep = (finding: Finding) => {
    const kept = byRule.get(finding.rule) ?? [];
    if (kept.length < MOST_PASSAGES) byRule.set(finding.rule, [...kept, finding]);
  };
  // Schemas say "description" and "string" over and over.
  const worded = new Map<string, Hit[]>();
  for (const string of strings) {
    const { field, text } = string;
    for (const { rule, text: says, start, end } of findConcealment(text))
      keep({ rule, verdict: 'block', text: says, at: { field, start, end } });
    const hits = worded.get(text) ?? findWording(text, names);
    worded.set(text, hits);
    for (const { rule, start, end } of [...hits, ...(alsoFind?.(string) ?? [])])
      keep({ rule, verdict: 'warn', text: SAYS[rule], at: { field, start, end } });
  }
  return [...byRule.values()].flat();
}

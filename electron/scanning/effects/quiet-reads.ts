import type { Clause, Statement } from './clauses.ts';
import { isFreeText, type Parameter } from './parameters.ts';
import { ANSWERS, changes, inflectedVerbOf } from './vocabulary.ts';
import { isAmong, wordSet } from './words.ts';

/** These rework a value that is passed in, or else a stored thing that is named. */
export const REWORKS = wordSet('format sort filter group review report ');
export const OBSERVES = wordSet('track monitor watch open load');

const STORED_THING = /(?:^| )(?:ids?|path|paths|file|files|filename|range|sheet|uri|number|key)$/;
const NARROWS =
  /^(?:q|query|keywords?|search\b.*|limit|offset|cursor|page|per page|page size|max results|thought)$/;
const OPENS_AN_ANSWER = wordSet(
  'next upcoming all who what which where how whether is are does list detailed',
);
const TRAVELS = wordSet('parcel package shipment flight delivery');

function namesStoredThing(parameters: Parameter[]): boolean {
  return parameters.some(({ name }) => STORED_THING.test(name));
}

/** Whether a tool with no telling verb is a read all the same: "Status of the latest build", `is_prime`. */
export function readsQuietly(
  words: string[],
  parameters: Parameter[],
  { main, opening, opensWithStrangeVerb }: Statement,
): boolean {
  if (opensWithStrangeVerb) return false;
  if (main) return mainReads(main, parameters, opening);
  if (/^(?:is|has|can)$/.test(words[0] ?? '')) return true;
  const mentionsChange = opening.some((word, at) => {
    const verb = inflectedVerbOf(word);
    return (
      verb && changes(verb) && (verb.kind !== 'act' || !/^(?:a|an|the|one)$/.test(opening[at - 1] ?? ''))
    );
  });
  if (mentionsChange) return false;
  const noun = opening.slice(0, 4).some((word) => isAmong(ANSWERS, word));
  return (
    noun ||
    OPENS_AN_ANSWER.has(opening[0] ?? '') ||
    (isAmong(ANSWERS, words.at(-1)) && opening.length > 0) ||
    narrows(parameters)
  );
}

/** Some verbs only read when given a value, and may write when given a record or a file. */
export function mayLeaveTrace(words: string[], clause: Clause | undefined, parameters: Parameter[]): boolean {
  const verb = clause?.verb ?? '';
  const takes = (pattern: RegExp) => parameters.some(({ name, nested }) => !nested && pattern.test(name));
  if (/^(?:convert|verify|rank|pick|choose|return|answer)$/.test(verb) && takes(/ id$|^selector$/))
    return true;
  if (/^(?:convert|generate|draw|render|plot)$/.test(verb) && takes(/(?:path|file|filename)$/))
    return !/^(?:markdown|md|text|json|base)$/.test(words.at(-1) ?? '');
  if (clause && verb !== 'provide') return false;
  return (
    words.at(-1) === 'feedback' ||
    parameters.some((each) => /^(?:action|operation)$/.test(each.name) && isFreeText(each))
  );
}

function mainReads({ verb, object }: Clause, parameters: Parameter[], opening: string[]): boolean {
  if (verb === 'report')
    return object.slice(0, 4).some((word) => /^(?:status|whether|current|how)$/.test(word));
  if (REWORKS.has(verb))
    return (parameters.length > 0 && !namesStoredThing(parameters)) || narrows(parameters);
  if (verb === 'track' && object.some((word) => isAmong(TRAVELS, word))) return true;
  const answers = object.slice(0, 4).some((word) => isAmong(ANSWERS, word));
  if (/^(?:generate|produce|monitor|track)$/.test(verb))
    return (
      answers &&
      !parameters.some(({ name }) => /path|file/.test(name)) &&
      !object.some((word) => /^(?:image|video|audio|documentation|doc)s?$/.test(word))
    );
  return (
    /^(?:open|load|export)$/.test(verb) &&
    /\band (?:return|show|read|display)s? (?:its|their|the) (?:content|text|detail)/.test(opening.join(' '))
  );
}

function narrows(parameters: Parameter[]): boolean {
  return parameters.some(({ name, nested }) => !nested && NARROWS.test(name));
}

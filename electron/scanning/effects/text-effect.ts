import type { Effect } from '#shared/posture.ts';
import type { UpstreamTool } from '#shared/scan/finding.ts';
import { effectOfChinese } from './chinese.ts';
import { effectOfClause, isRunning, riskiest } from './clause-effect.ts';
import { statementOf, type Clause } from './clauses.ts';
import { readName } from './name-reading.ts';
import { canDiscard, effectOfParameters, isOutputFile, takesCode } from './parameter-effect.ts';
import { isFreeText, parametersOf, type Parameter } from './parameters.ts';
import { mayLeaveTrace, OBSERVES, readsQuietly, REWORKS } from './quiet-reads.ts';
import { PRIVILEGED_PAIR, PRIVILEGES, verbOf } from './vocabulary.ts';
import { isAmong, wordsOfName } from './words.ts';

/** A definition, taken apart once for all the rules. */
export interface ToolText {
  name: string;
  words: string[];
  description: string;
  parameters: Parameter[];
}

/** What a tool does is said at the start; the rest is advice and examples. */
const LONGEST_DESCRIPTION = 2000;
const LONGEST_NAME = 256;

const KEEPS_A_FILE =
  /\b(?:is|are|be|and) (?:saved|stored|written|downloaded) (?:to|in|into|as|on|locally)\b|\b(?:saves?|writes?) (?:\w+ ){0,3}(?:to|as) (?:a |the )?(?:\w+ )?(?:file|disk|folder|directory)|\bin[- ]place\b|\bpath (?:to|of) the (?:saved|generated|downloaded|output|new)\b/i;
/** Each loses work, or changes a shared branch for good. */
const DISCARDS =
  /\bforce push|\bpush force|\breset hard|\b(?:hard|factory) reset|\bempty trash|\bgit clean$|\b(?:merge|accept) (?:(?:pull|merge) request|pr|mr)$|\b(?:(?:pull|merge) requests?|pr|mr) merge$/;
const SAYS_READ_ONLY = /\b(?:this (?:tool|operation) is|is a) read-only\b|[[(]read-only[\])]/i;

export function textOf(tool: UpstreamTool): ToolText {
  const name = tool.name.slice(0, LONGEST_NAME);
  return {
    name,
    words: wordsOfName(name),
    description: (tool.description?.trim() || (tool.title ?? '')).slice(0, LONGEST_DESCRIPTION),
    parameters: parametersOf(tool.inputSchema),
  };
}

/** What name, description and parameters say. It is a read only if one says so and none says more. */
export function effectOfText(text: ToolText): Effect | undefined {
  const { words, description, parameters } = text;
  if (addsNumbers(text)) return 'read';
  const named = readName(words);
  const statement = statementOf(description);
  const { main, further } = statement;
  const chinese = effectOfChinese(description) ?? effectOfChinese(text.name);
  const described = chinese ?? (main && effectOfMain(main, named.effect));
  const clauses = [named.clause, main].filter((clause) => clause !== undefined);
  // `bump_version` only ends like an answer.
  const overruled =
    (described === 'read' && !named.firm) ||
    (!named.clause && named.effect === 'read' && statement.opensWithStrangeVerb);
  const verbal = riskiest([overruled ? undefined : named.effect, described, ...further.map(effectOfClause)]);
  const stated =
    verbal ??
    (SAYS_READ_ONLY.test(description) || readsQuietly(words, parameters, statement) ? 'read' : undefined);
  if (takesCode(text, { stated, clauses, runs: clauses.some(isRunning) })) return 'execute';
  const makes = named.clause?.kind !== 'read' || named.clause.verb === 'screenshot';
  const effect = riskiest([
    stated,
    effectOfParameters(parameters, named.effect === 'read'),
    makes && KEEPS_A_FILE.test(description) ? 'write' : undefined,
  ]);
  if (effect === 'read') return mayLeaveTrace(words, named.clause, parameters) ? undefined : effect;
  const phrase = words.join(' ');
  if (DISCARDS.test(phrase) || canDiscard(words, parameters)) return 'destroy';
  if (words.at(-1) === 'drop' && /^drops? [^.]{0,80}\bonto\b/i.test(description)) return 'write';
  const privileged = words.some((word) => isAmong(PRIVILEGES, word)) || PRIVILEGED_PAIR.test(phrase);
  return privileged && (effect || named.clause) ? riskiest([effect, 'admin']) : effect;
}

/** A read that can also save its answer to a file, as a browser's snapshot can. */
export function writesOnlyIfAsked(text: ToolText): boolean {
  const parameters = text.parameters.filter((parameter) => parameter.required || !isOutputFile(parameter));
  return parameters.length < text.parameters.length && effectOfText({ ...text, parameters }) === 'read';
}

function addsNumbers({ words, description, parameters }: ToolText): boolean {
  const arithmetic =
    /^adds? (?:two|2|the|all|a list of) (?:\w+ )?(?:numbers|integers)(?: together)?\W*(?:$|args|and return)/i;
  return (
    /^(?:\w+ )?add(?: two)?(?: numbers)?$/.test(words.join(' ')) &&
    (words[0] === 'add' || !verbOf(words[0])) &&
    arithmetic.test(description) &&
    !parameters.some(isFreeText)
  );
}

function effectOfMain(main: Clause, named: Effect | undefined): Effect | undefined {
  // "Tell the player to stop" does what it asks for.
  if (/^(?:ask|tell)$/.test(main.verb) && main.object.slice(1, 4).includes('to')) {
    const [asked = '', ...object] = main.object.slice(main.object.indexOf('to') + 1);
    const verb = verbOf(asked);
    return verb && effectOfClause({ ...verb, object });
  }
  // "Report the status" and "Filter the rows" do not outweigh a name that reads, but "Claims the next job" does.
  const mayRead =
    REWORKS.has(main.verb) || OBSERVES.has(main.verb) || !/^(?:a|an|the)$/.test(main.object[0] ?? '');
  if (
    main.kind === 'noun' &&
    mayRead &&
    (named === 'read' || REWORKS.has(main.verb) || OBSERVES.has(main.verb))
  )
    return undefined;
  // "Removes the background" is an edit, whatever word it uses.
  const takesFiles = main.object.slice(0, 3).includes('files');
  if (named === 'write' && /^(?:remove|clear|drop|discard)$/.test(main.verb) && !takesFiles) return 'write';
  return effectOfClause(main);
}

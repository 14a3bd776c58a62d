import type { Effect } from '#shared/posture.ts';
import type { Clause } from './clauses.ts';
import { ANSWERS, CODE, looks, PASSING_THINGS, PRIVILEGED_VERBS, verbOf } from './vocabulary.ts';
import { isAmong, wordSet } from './words.ts';

const BY_RISK: readonly Effect[] = ['read', 'write', 'admin', 'destroy', 'execute'];

export function riskiest(effects: (Effect | undefined)[]): Effect | undefined {
  return BY_RISK.findLast((effect) => effects.includes(effect));
}

/** Taking one of these away loses nothing that cannot be put back. */
const ATTACHED_THINGS =
  wordSet(`label tag reaction assignee reviewer watcher filter selection highlight format
  formatting breakpoint background watermark cart star bookmark favorite link element`);
const INQUIRIES = wordSet(`search lookup analysis check calculation comparison validation research scan
  diagnostic reasoning thinking conversion geocoding detection ocr report arithmetic math`);
const STORED_ROUTINES = wordSet('job workflow pipeline task test build action automation flow migration');
const RUNS = wordSet('run execute exec eval evaluate invoke call perform');
const MAKES = wordSet('generate render draw produce take capture');
const OBTAINS = wordSet('resolve access give load collect gather');
const PREPOSITIONS = wordSet('to for from in on with by using of at and that as');

/** A verb of looking, with an object that makes it an action. */
const ACTS_AFTER_ALL =
  /^(?:check (?:out|off|(?:an? |the )?(?:checkbox|box|element)$)|pick up|(?:ask|tell) (?:an? |the )?(?:human|person|user|teammate)|(?:show|display) .*(?:desktop notification|dialog|toast|popup)$|simulate .*(?:click|key|press|mouse|input|tap)|learn (?:a )?new)/;

/** Undefined where the words leave it open, as in `open_project`. */
export function effectOfClause(clause: Clause): Effect | undefined {
  const { verb, kind, object } = clause;
  if (RUNS.has(verb)) return effectOfRunning(clause);
  if (looks(clause))
    return ACTS_AFTER_ALL.test([verb, ...headOf(object)].join(' ')) ||
      (verb === 'check' && object[0] === 'in')
      ? 'write'
      : 'read';
  if (kind === 'destroy') return isUndoable(clause) ? 'write' : 'destroy';
  if (PRIVILEGED_VERBS.has(verb)) return 'admin';
  if (kind !== 'light') return 'write';
  const head = headOf(object);
  if (verb === 'generate' && head.includes('new') && !head.includes('random')) return 'write';
  if (MAKES.has(verb) && head.some((word) => isAmong(PASSING_THINGS, word))) return 'read';
  // A snapshot of a disk or a database is kept.
  if (MAKES.has(verb) && /\b(?:accessibility|aria|page|dom|text) snapshot\b/.test(head.join(' ')))
    return 'read';
  if (OBTAINS.has(verb) && head.some((word) => isAmong(ANSWERS, word) || /^ids?$/.test(word))) return 'read';
  if (/^(?:do|conduct)$/.test(verb) && head.some((word) => isAmong(INQUIRIES, word))) return 'read';
  if (
    verb === 'resolve' &&
    head.some((word) => /^(?:thread|comment|incident|alert|issue|conflict)/.test(word))
  )
    return 'write';
  return undefined;
}

export function isRunning({ verb }: Clause): boolean {
  return RUNS.has(verb);
}

function effectOfRunning({ verb, object }: Clause): Effect | undefined {
  const head = headOf(object);
  if (head.some((word) => isAmong(INQUIRIES, word))) return 'read';
  if (head.some((word) => isAmong(CODE, word)) || (verb !== 'evaluate' && head.at(-1) === 'tool'))
    return 'execute';
  if (verb === 'evaluate') return undefined;
  if (head.some((word) => isAmong(STORED_ROUTINES, word) || verbOf(word)?.kind === 'act')) return 'write';
  return /^(?:exec|execute|eval)$/.test(verb) && object.length === 0 ? 'execute' : undefined;
}

function isUndoable({ verb, object }: Clause): boolean {
  if (verb === 'drop') return object.some((word) => /^(?:onto|element|down)$/.test(word));
  if (verb !== 'remove' && verb !== 'clear') return false;
  return isAmong(ATTACHED_THINGS, headOf(object).at(-1)) || object.includes('cart');
}

/** "a bar chart", out of "a bar chart of the sales". */
function headOf(object: string[]): string[] {
  const end = object.findIndex((word) => PREPOSITIONS.has(word));
  return end === -1 ? object : object.slice(0, end);
}

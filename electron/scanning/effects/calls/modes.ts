import { readName } from '../name-reading.ts';
import { changes, verbOf } from '../vocabulary.ts';
import { wordSet, wordsOfName } from '../words.ts';
import { isOn, type Argument, type Call } from './call.ts';

const SELECTOR =
  /^(?:x )?(?:http )?(?:mode|operation|op|action|method|command|subcommand)s?(?: type| override)?$/;
const LOOKS = wordSet(
  'list ls show get view read describe status search find count inspect info diff current',
);
/** With one of these among the choices, `read` and `show` set a state. */
const OPPOSITES = /^(?:unread|hide|read.?write|rw)$/i;
const DISCARDS = /^(?:hard|clean|cleanup|trash|reset|expire|overwrite|replace|empty|revoke)$/;

/** The arguments that choose what a tool with several uses does. */
export function modesOf({ args }: Call): Argument[] {
  return args.filter(({ key, value }) => SELECTOR.test(key) && /^[\w.:-]{1,64}$/.test(String(value).trim()));
}

export function wordsOfMode({ value }: Argument): string[] {
  return wordsOfName(String(value));
}

export function onlyLooks(call: Call): boolean {
  const chosen = chosenModes(call);
  const looks = (mode: Argument) => {
    const [first = '', ...rest] = wordsOfMode(mode);
    const isSetting = mode.declared?.choices.some((choice) => OPPOSITES.test(choice));
    return LOOKS.has(first) && !rest.some(isChange) && !isSetting;
  };
  const isBesideChange = call.args.some(
    (argument) => isOn(argument) && /^\w+/.exec(argument.key)?.some(isChange),
  );
  return chosen.length > 0 && chosen.every(looks) && !isBesideChange;
}

/** The tool can delete, but this call chose one of its other uses. */
export function onlyWrites(call: Call): boolean {
  const chosen = chosenModes(call, /^reset$/);
  const writes = (mode: Argument) => {
    const words = wordsOfMode(mode);
    const isKnown = words.some((word) => verbOf(word) ?? /^(?:soft|mixed|keep)$/.test(word));
    const offersDelete = mode.declared?.choices.some((choice) => isDelete(wordsOfName(choice)));
    return isKnown && offersDelete && !words.some((word) => DISCARDS.test(word));
  };
  return chosen.some(writes);
}

export function deletes(call: Call): boolean {
  const isFlag = ({ key, value }: Argument) =>
    /^(?:delete|remove|purge|prune|drop|destroy|wipe|hard)\b/.test(key) &&
    Boolean(value) &&
    isDelete(key.split(' '));
  return modesOf(call).some((mode) => isDelete(wordsOfMode(mode))) || call.args.some(isFlag);
}

function isDelete(words: string[]): boolean {
  return words[0] === 'hard' || readName(words).effect === 'destroy';
}

/** None unless all are choices that the schema offers, of a tool whose name leaves its use open. */
function chosenModes(call: Call, openVerb = /^$/): Argument[] {
  const { clause, effect } = readName(call.words);
  const isNamedForChange =
    clause && changes(clause) && clause.verb !== 'manage' && !openVerb.test(clause.verb);
  if (isNamedForChange || effect === 'execute') return [];
  const modes = call.args.filter(({ key }) => SELECTOR.test(key));
  const isOffered = ({ declared, value }: Argument) => declared?.choices.some((choice) => choice === value);
  return modes.every(isOffered) ? modes : [];
}

function isChange(word: string): boolean {
  const verb = verbOf(word);
  return verb ? changes(verb) : /^(?:force|hard|amend)$/.test(word);
}

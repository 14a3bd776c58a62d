import { matcherOf, matches } from '#shared/patterns.ts';
import { TOO_TANGLED } from '../../scanning/effects/calls/commands.ts';
import { UNKNOWN } from '../../scanning/effects/calls/git.ts';
import { programOf } from '../../scanning/effects/calls/shell.ts';

type CommandTest = (words: string[]) => boolean;

/** For a rule that allows: word for word. A last `*` stands for any further words. */
export function exactly(pattern: string[]): CommandTest {
  const isOpen = pattern.at(-1) === '*';
  const fixed = (isOpen ? pattern.slice(0, -1) : pattern).map(matcherOf);
  return (words) =>
    (isOpen ? words.length >= fixed.length : words.length === fixed.length) &&
    fixed.every((fits, at) => fits(words[at] ?? ''));
}

/** For a rule that asks or denies: it starts with the pattern's words, and has its options anywhere. It takes words in lower case. */
export function like(written: string[]): CommandTest {
  const [path = '', ...pattern] = written.map((word) => word.toLowerCase());
  const name = programOf(path);
  const isProgram = matcherOf(name);
  const wanted = pattern.at(-1) === '*' ? pattern.slice(0, -1) : pattern;
  const [options, others] = [wanted.filter(isOption), wanted.filter((word) => !isOption(word))];
  return (words) => {
    if (words === TOO_TANGLED) return true;
    const program = words[0] ?? '';
    if (
      program === UNKNOWN
        ? wanted.length === 0 && name !== '*'
        : !isProgram(program) && !mayBecome(program, name)
    )
      return false;
    return options.every((option) => hasOption(words, option)) && startsWith(words.slice(1), others);
  };
}

/** As `pu$X` may become `push`. */
function mayBecome(word: string, wanted: string): boolean {
  return word.includes(UNKNOWN) && matches(word.replaceAll(UNKNOWN, '*'), wanted);
}

function isOption(word: string): boolean {
  return word.startsWith('-');
}

function hasOption(words: string[], option: string): boolean {
  if (words.some((word) => matches(option, word) || word.startsWith(`${option}=`))) return true;
  const letters = words.filter((word) => /^-[a-z]+$/i.test(word)).join('');
  return /^-[a-z]+$/i.test(option) && option.split('').every((letter) => letters.includes(letter));
}

/** Options are passed over, and so may the word after one be, as its value. */
function startsWith(words: string[], wanted: string[]): boolean {
  let reached = new Set([0]);
  for (const [at, word] of words.entries()) {
    if (reached.has(wanted.length) || reached.size === 0) break;
    if (isOption(word)) continue;
    const mayBeValue = isOption(words[at - 1] ?? '');
    const fits = (count: number) =>
      mayBecome(word, wanted[count] ?? '') || matches(wanted[count] ?? '', word);
    reached = new Set(
      [...reached].flatMap((count) => [...(fits(count) ? [count + 1] : []), ...(mayBeValue ? [count] : [])]),
    );
  }
  return reached.has(wanted.length);
}

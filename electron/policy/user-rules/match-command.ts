import { matcherOf, matches } from '#shared/patterns.ts';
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

/** For a rule that asks or denies: it starts with the pattern's words, and has its options anywhere. */
export function like([path = '', ...pattern]: string[]): CommandTest {
  const isProgram = matcherOf(programOf(path));
  const wanted = pattern.at(-1) === '*' ? pattern.slice(0, -1) : pattern;
  const [options, others] = [wanted.filter(isOption), wanted.filter((word) => !isOption(word))];
  return (words) => {
    const program = words[0] ?? '';
    if (!isProgram(program) && (program !== UNKNOWN || wanted.length === 0)) return false;
    return options.every((option) => hasOption(words, option)) && startsWith(words.slice(1), others);
  };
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
    const fits = (count: number) => word === UNKNOWN || matches(wanted[count] ?? '', word);
    reached = new Set(
      [...reached].flatMap((count) => [...(fits(count) ? [count + 1] : []), ...(mayBeValue ? [count] : [])]),
    );
  }
  return reached.has(wanted.length);
}

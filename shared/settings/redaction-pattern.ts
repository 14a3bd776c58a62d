import { RE2JS } from 're2js';

/** Matching costs at most the text's length times this. */
const LARGEST_PROGRAM = 300;
const LOOKS_AROUND_OR_BACK = /^(?:[^\\]|\\.)*?(?:\(\?<?[=!]|\\[1-9]|\\k<)/s;
const REPEATED_REPETITION = /(?<!\\)\((?:\?:)?(?:\\?.|\[[^\]]*\])[+*]\)[+*]/;

/** RE2 never backtracks, so no text can make a pattern take exponential time. Throws what is wrong with the pattern. */
export function compilePattern(pattern: string): RE2JS {
  const [, source = pattern, flags = ''] = /^\/(.+)\/([gimsu]*)$/s.exec(pattern) ?? [];
  if (LOOKS_AROUND_OR_BACK.test(source))
    throw new Error(
      'it uses a lookaround or a backreference, which can take unbounded time. Use \\b to mark an edge',
    );
  if (REPEATED_REPETITION.test(source)) throw new Error('it has nested quantifiers. Keep one + or *');
  const modes = flags.replace(/[gu]/g, '');
  const compiled = RE2JS.compile(`${modes === '' ? '' : `(?${modes})`}${RE2JS.translateRegExp(source)}`);
  if (compiled.programSize() > LARGEST_PROGRAM)
    throw new Error('it would slow every call. Lower its counts, or split it in two');
  if (compiled.test('')) throw new Error('it matches empty text');
  return compiled;
}

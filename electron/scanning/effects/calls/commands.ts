import { forEachChild, parse, type Command, type SyntaxNode, type WordPart } from 'unbash';
import { UNKNOWN } from './git.ts';
import { onlyMovesErrors } from './plain-reads.ts';
import { programOf, SHELL, WRAPPERS } from './shell.ts';

const DEEPEST = 4;
const MOST_WRAPPED_WORDS = 50;
const JOINING = new Set(['Script', 'Statement', 'Pipeline', 'AndOr']);

export interface CommandLine {
  /** Each command's words. A part that is known only when it runs is `UNKNOWN`. */
  commands: string[][];
  /** The line is nothing but these commands, word for word. */
  isPlain: boolean;
}

/** With `keepsGlobs`, a `*` is a character like any other. */
export function commandsIn(line: string, { keepsGlobs = false } = {}): CommandLine {
  const textOf = (part: WordPart): string => {
    if (part.type === 'DoubleQuoted') return part.parts.map(textOf).join('');
    if (part.type === 'Glob') return keepsGlobs ? part.text : UNKNOWN;
    return 'value' in part ? part.value : UNKNOWN;
  };
  const found: Command[] = [];
  let isPlain = true;
  const nodes: [SyntaxNode, isInCommand: boolean][] = [[parse(line), false]];
  for (const [node, isInCommand] of nodes) {
    if (node.type === 'Command') {
      found.push(node);
      isPlain &&= node.prefix.length === 0 && node.redirects.every(onlyMovesErrors);
    } else if (node.type === 'Script' && node.errors?.length) isPlain = false;
    else isPlain &&= isInCommand || JOINING.has(node.type);
    forEachChild(node, (child) => void nodes.push([child, isInCommand || node.type === 'Command']));
  }
  const commands = found.map(({ name, args }) =>
    (name ? [name, ...args] : []).map((word) =>
      word.type === 'Word' ? (word.parts?.map(textOf).join('') ?? word.value) : word.text,
    ),
  );
  return { commands, isPlain: isPlain && !commands.flat().some((word) => word.includes(UNKNOWN)) };
}

/** A command, and those that it may run in its turn, as `sudo` and `sh -c` do. Each starts with its program's bare name. */
export function withInnerCommands([path = '', ...words]: string[], depth = 0): string[][] {
  const program = programOf(path);
  const ofLine = (line: string) =>
    commandsIn(line).commands.flatMap((inner) => withInnerCommands(inner, depth + 1));
  if (depth > DEEPEST) return [[UNKNOWN, ...words]];
  if (program === 'eval') return ofLine(words.join(' '));
  const wraps = WRAPPERS.has(program);
  const lines =
    wraps || SHELL.test(program)
      ? words.filter((word) => !word.startsWith('-')).slice(0, MOST_WRAPPED_WORDS)
      : [];
  const wrapped = wraps
    ? words.slice(0, MOST_WRAPPED_WORDS).map((word, at) => [programOf(word), ...words.slice(at + 1)])
    : [];
  const evaluated = wrapped.filter(([inner]) => inner === 'eval').map((inner) => inner.slice(1).join(' '));
  return [[program, ...words], ...wrapped, ...[...lines, ...evaluated].flatMap(ofLine)];
}

import { forEachChild, parse, type Command, type SyntaxNode, type WordPart } from 'unbash';
import { UNKNOWN } from './git.ts';
import { onlyMovesErrors } from './plain-reads.ts';
import { programOf, SHELL, WRAPPERS } from './shell.ts';

/** Any word behind a wrapper may start its command. From this one on, only so many words of each are kept. */
const MOST_WRAPPED_WORDS = 50;
/** In characters parsed and words kept, beyond what the call itself holds. */
const MOST_WORK = 500_000;
const ALSO_WRAPS = /^(?:eval|trap|cmd)$/;
/** As in `npm exec` and `uv run`. */
const WRAPPING_VERB = /^(?:exec|run|dlx|x)$/;
const JOINING = new Set(['Script', 'Statement', 'Pipeline', 'AndOr']);

/** Stands for all that was left unread, and so for any command. */
export const TOO_TANGLED: string[] = [];

export interface CommandLine {
  /** Each command's words. A part that is known only when it runs is `UNKNOWN`. */
  commands: string[][];
  /** The line is nothing but these commands, word for word. */
  isPlain: boolean;
  /** Its here-documents and here-strings. */
  inputs: string[];
}

/** With `keepsGlobs`, a `*` is a character like any other. */
export function commandsIn(line: string, { keepsGlobs = false } = {}): CommandLine {
  const textOf = (part: WordPart): string => {
    if (part.type === 'DoubleQuoted') return part.parts.map(textOf).join('');
    if (part.type === 'Glob') return keepsGlobs ? part.text : UNKNOWN;
    return 'value' in part ? part.value : UNKNOWN;
  };
  const found: Command[] = [];
  const inputs: string[] = [];
  let isPlain = true;
  const nodes: [SyntaxNode, isInCommand: boolean][] = [[parse(line), false]];
  for (const [node, isInCommand] of nodes) {
    if (node.type === 'HereDocBody') inputs.push(node.text);
    if (node.type === 'HereString' && node.target) inputs.push(node.target.value);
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
  return { commands, inputs, isPlain: isPlain && !commands.flat().some((word) => word.includes(UNKNOWN)) };
}

/**
 * The commands of some lines and lists of words, and those that they may run in their turn, as `sudo` and `sh -c` do.
 * Each is in lower case, and starts with its program's bare name.
 */
export function possibleCommands(given: string[], lists: string[][] = [], stdin: string[] = []): string[][] {
  const found: string[][] = [];
  // A set also yields what is added to it meanwhile, and each line once.
  const lines = new Set(given);
  const inputs = [...stdin];
  let readsInput = false;
  let work = -2 * [...given, ...stdin].join('').length;

  function add([path = '', ...words]: string[]): void {
    const program = programOf(path);
    const wraps = WRAPPERS.has(program) || ALSO_WRAPS.test(program) || WRAPPING_VERB.test(words[0] ?? '');
    const lower = [program, ...words.map((word) => word.toLowerCase())];
    const programs = wraps ? [program, ...words.map(programOf)] : [program];
    for (const [at, name] of programs.entries()) {
      if (work > MOST_WORK) return;
      const rest = lower.slice(at + 1, at < MOST_WRAPPED_WORDS ? undefined : at + MOST_WRAPPED_WORDS);
      work += rest.length;
      found.push([name, ...rest]);
      readsInput ||= SHELL.test(name) && (rest.includes('-s') || rest.every((word) => word.startsWith('-')));
    }
    if (programs.includes('eval')) lines.add(words.slice(programs.indexOf('eval')).join(' '));
    if (wraps || SHELL.test(program))
      for (const word of words)
        if (!word.startsWith('-') && (!wraps || /[^\w./=-]/.test(word))) lines.add(word);
    if (/^(?:echo|printf)$/.test(program))
      inputs.push(
        words
          .filter((word) => !/^-[neE]+$/.test(word))
          .join(' ')
          .replaceAll('\\n', '\n'),
      );
  }

  function passOnInputs(): void {
    if (readsInput) for (const input of inputs.splice(0)) lines.add(input);
  }

  lists.forEach(add);
  passOnInputs();
  for (const line of lines) {
    work += line.length;
    if (work > MOST_WORK) break;
    const parsed = commandsIn(line);
    parsed.commands.forEach(add);
    for (const input of parsed.inputs) inputs.push(input);
    passOnInputs();
  }
  return work > MOST_WORK ? [TOO_TANGLED] : found;
}

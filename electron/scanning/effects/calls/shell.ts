import { forEachChild, parse, type Command, type SyntaxNode, type WordPart } from 'unbash';
import { wordSet } from '../words.ts';
import { judgeGit, UNKNOWN, type Branches } from './git.ts';
import { remote, worstOf, type Irreversible } from './irreversible.ts';
import { isKnownProgram, judgeProgram } from './programs.ts';

interface Context {
  branches: () => Branches;
  /** Here-documents and echoed text, which a later command may read. */
  input: string;
  depth: number;
}

const UNREADABLE = remote('a command that cannot be checked before it runs');
const DEEPEST = 6;
const MOST_COMMANDS = 500;
export const SHELL = /^(?:(?:ba|z|da|k|fi|a)?sh|pwsh|powershell|cmd|su)$/;
const INTERPRETER = /^(?:node|python[\d.]*|ruby|perl|php|bun|deno)$/;
/** These run the command that follows their own options. */
export const WRAPPERS =
  wordSet(`sudo doas env command builtin exec nohup nice ionice time timeout stdbuf setsid xargs
  parallel watch flock busybox find npx pnpx bunx uvx pipx corepack cross-env dotenv bundle ssh`);

/** What a command line does that cannot be taken back. It cannot see into the scripts that the line starts. */
export function judgeShell(line: string, branches: () => Branches, input = ''): Irreversible | undefined {
  return judgeLine(line, { branches, input, depth: 0 });
}

/** A program and its arguments, which no shell reads. */
export function judgeArgv(words: string[], branches: () => Branches): Irreversible | undefined {
  return judgeWords(words, { branches, input: '', depth: 0 });
}

/** Code in another language, for the commands that it spells out in a string or a list. */
export function judgeCode(code: string, branches: () => Branches): Irreversible | undefined {
  const spelt = code.matchAll(/["'`]([a-z\d-]{2,20})(?= |["'], ?)([^\n;)&|]{0,400})/g);
  return worstOf(
    [...spelt]
      .filter(([, program = '']) => isKnownProgram(program))
      .map(([, program = '', rest = '']) => {
        const words = rest.split(/[\s"'`,[\]]+/).filter(Boolean);
        return program === 'git' ? judgeGit(words, branches) : judgeProgram(program, words, '');
      }),
  );
}

function judgeLine(line: string, outer: Context): Irreversible | undefined {
  const context = { ...outer, depth: outer.depth + 1 };
  if (context.depth > DEEPEST) return UNREADABLE;
  if (/\bGIT_(?:DIR|CONFIG)/.test(line)) context.branches().current.push(UNKNOWN);
  const commands: Command[] = [];
  const nodes: SyntaxNode[] = [parse(line)];
  let isBroken = false;
  for (const node of nodes) {
    if (node.type === 'Script' && node.errors?.length) isBroken = true;
    if (node.type === 'Command') commands.push(node);
    if (node.type === 'HereDocBody' || node.type === 'HereString')
      context.input += `${line.slice(node.pos, node.end)}\n`;
    forEachChild(node, (child) => void nodes.push(child));
  }
  if (commands.length > MOST_COMMANDS) return UNREADABLE;
  const found = commands
    .toSorted((a, b) => a.pos - b.pos)
    .map(({ name, args }) => {
      const words = (name ? [name, ...args] : []).map((word) =>
        word.type === 'Word' ? (word.parts?.map(textOf).join('') ?? word.value) : word.text,
      );
      return judgeWords(words, context);
    });
  return worstOf([...found, isBroken ? UNREADABLE : undefined]);
}

function textOf(part: WordPart): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return part.parts.map(textOf).join('');
  if (part.type === 'BraceExpansion' && part.text === '{}') return part.text;
  return part.type !== 'Glob' && 'value' in part ? part.value : UNKNOWN;
}

function judgeWords([path = '', ...words]: string[], context: Context): Irreversible | undefined {
  const program = programOf(path);
  if (program.includes(UNKNOWN)) return UNREADABLE;
  if (/^(?:cd|pushd|popd)$/.test(program) && words[0] !== '.') context.branches().current.push(UNKNOWN);
  if (/^(?:echo|printf)$/.test(program)) context.input += `${words.join(' ')}\n`;
  if (program === 'gh' && words[1] === 'checkout') context.branches().current.push(UNKNOWN);
  if (program === 'git') return judgeGit(words, context.branches);
  if (program.startsWith('git-')) return judgeGit([program.slice(4), ...words], context.branches);
  if (program === 'eval') return judgeText(words.join(' '), context);
  if (program === 'trap') return judgeText(words[0] ?? '', context);
  if (program === 'alias') return words.some((word) => word.includes('=')) ? UNREADABLE : undefined;
  if (SHELL.test(program)) {
    const at = words.findIndex((word) => /^(?:-[a-z]*c[a-z]{0,2}|-command|\/c)$/i.test(word));
    if (at >= 0)
      return judgeText(
        words
          .slice(at + 1)
          .join(' ')
          .replace(/^(?:-\S* )+/, ''),
        context,
      );
    // With no script to run, it runs what is piped in.
    const hasScript = words.some((word) => !/^-|^\/dev\//.test(word) && !word.startsWith(UNKNOWN));
    return hasScript && !words.includes('-s') ? undefined : UNREADABLE;
  }
  const isInterpreter = INTERPRETER.test(program);
  const wraps =
    WRAPPERS.has(program) ||
    (isInterpreter && words[0] === '-m') ||
    (isKnownProgram(program) && /^(?:exec|run|dlx|x)$/.test(words[0] ?? ''));
  return worstOf([
    judgeProgram(program, words, context.input),
    isInterpreter ? judgeCode([...words, context.input].join('\n'), context.branches) : undefined,
    wraps ? judgeWrapped(program, words, context) : undefined,
  ]);
}

function judgeText(text: string, context: Context): Irreversible | undefined {
  return text.includes(UNKNOWN) ? UNREADABLE : judgeLine(text, context);
}

function judgeWrapped(wrapper: string, all: string[], outer: Context): Irreversible | undefined {
  const context = { ...outer, depth: outer.depth + 1 };
  if (context.depth > DEEPEST) return UNREADABLE;
  const action = wrapper === 'find' ? all.findIndex((word) => /^-(?:exec|ok)/.test(word)) : 0;
  if (action < 0) return undefined;
  const words = all.slice(action);
  const at = words.findIndex((word) => {
    const program = programOf(word);
    return isKnownProgram(program) || SHELL.test(program) || INTERPRETER.test(program);
  });
  if (wrapper === 'command' && /^-v$/i.test(words[0] ?? '')) return undefined;
  // These add arguments of their own.
  const added = /^(?:xargs|parallel|find)$/.test(wrapper) ? [UNKNOWN] : [];
  const takesLine = /^(?:ssh|watch|env|flock|parallel|npx)$/.test(wrapper);
  const found = worstOf([
    at >= 0 ? judgeWords([...words.slice(at), ...added], context) : undefined,
    words.find((word) => !/^-|^\d|=/.test(word)) === UNKNOWN ? UNREADABLE : undefined,
    ...(takesLine ? words.filter((word) => /^[\w/.-]+ /.test(word)) : []).map((word) =>
      judgeText(word, context),
    ),
  ]);
  return found && wrapper === 'ssh' ? remote(found.what) : found;
}

export function programOf(path: string): string {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/\.(?:exe|cmd)$|@[\w.^~-]{1,40}$/, '');
}

import { forEachChild, parse, type Command, type Redirection, type SyntaxNode, type WordPart } from 'unbash';

/** One command that only reads. Its operands may be paths. */
export interface PlainRead {
  program: string;
  operands: string[];
  /** It reads every file in the folders among its operands, or else in the current folder. */
  searches: boolean;
}

interface Usage {
  flags: RegExp;
  /** Flags whose value is the next word, which is no path. */
  withValue?: RegExp;
}

const NONE = /^$/;
const SEARCH_VALUE = /^(?:-[ABCm]|--(?:include|exclude|exclude-dir))$/;
const GIT_FLAGS =
  /^(?:-(?:\d+|n\d*|[sbpw]+|U\d+)|--(?:short|branch|porcelain|oneline|graph|decorate|all|stat|numstat|name-only|name-status|cached|staged|no-color|no-merges|abbrev-ref|show-toplevel|(?:pretty|format|since|until|author|grep|max-count)=(?!.*%G).*)|--)$/;

/** The programs that only read, with the options that keep it so. Any other option could write a file or run a program. */
const USAGES: Record<string, Usage> = {
  cd: { flags: NONE },
  pwd: { flags: NONE },
  true: { flags: NONE },
  echo: { flags: /^-/ },
  which: { flags: /^-a$/ },
  ls: { flags: /^-[1aAdFhlrRSt]+$/ },
  cat: { flags: /^-[nbsA]+$/ },
  nl: { flags: /^-ba$/ },
  head: { flags: /^-[nc]?\d+$/, withValue: /^-[nc]$/ },
  tail: { flags: /^-[nc]?\+?\d+$/, withValue: /^-[nc]$/ },
  wc: { flags: /^-[lwcm]+$/ },
  sort: { flags: /^-[rnuhf]+$/ },
  cut: { flags: /^-(?:d.|[fc][\d,-]+)$/, withValue: /^-[dfc]$/ },
  sed: { flags: /^-n$/ },
  grep: {
    flags: /^(?:-[EFHILchilnoqrsvwx]+|-[ABCm]\d+|--(?:include|exclude|exclude-dir|color)=.*)$/,
    withValue: SEARCH_VALUE,
  },
  rg: {
    flags: /^(?:-[FHINScilnoqsvwx]+|-[ABCm]\d+|--(?:files|no-heading|line-number))$/,
    // With `-t`, it would read the hidden files of that type.
    withValue: /^-[ABCm]$/,
  },
  find: {
    flags: /^-(?:not|o|a|print|prune|empty)$/,
    withValue: /^-(?:i?name|i?path|type|m(?:ax|in)depth|size|mtime)$/,
  },
  'git status': { flags: GIT_FLAGS },
  'git diff': { flags: GIT_FLAGS },
  'git log': { flags: GIT_FLAGS },
  'git show': { flags: GIT_FLAGS },
  'git ls-files': { flags: NONE },
  'git rev-parse': { flags: GIT_FLAGS },
  'git branch': { flags: /^(?:-[arv]+|--show-current)$/ },
};
const JOINING = new Set(['Script', 'Statement', 'Pipeline', 'AndOr']);
const LONGEST_LINE = 4000;

/** The commands of a line that does nothing but read, with every word known before it runs. Undefined for any other line. */
export function plainReadsIn(line: string): PlainRead[] | undefined {
  // Shells differ on control characters, comments and backslashes, and PowerShell takes curly quotes for quotes.
  if (line.length > LONGEST_LINE || /[^\n -~]|[\\#]/.test(line)) return undefined;
  const reads: [position: number, PlainRead][] = [];
  const nodes: SyntaxNode[] = [parse(line)];
  for (const node of nodes) {
    if (node.type === 'Script' && node.errors?.length) return undefined;
    if (node.type === 'Command') {
      const read = readOf(node);
      if (!read) return undefined;
      reads.push([node.pos, read]);
    } else if (JOINING.has(node.type)) forEachChild(node, (child) => void nodes.push(child));
    else return undefined;
  }
  return reads.length > 0 ? reads.toSorted(([a], [b]) => a - b).map(([, read]) => read) : undefined;
}

function readOf({ name, prefix, args, redirects }: Command): PlainRead | undefined {
  if (!name || prefix.length > 0 || !redirects.every(onlyMovesErrors)) return undefined;
  const words: string[] = [];
  for (const word of [name, ...args]) {
    // zsh and PowerShell give a meaning to more of the other characters.
    const isBare = (text: string) => /^(?:[\w./+:-][\w./+:=~-]*|\d+,\d+p)$/.test(text);
    const isLiteral = (part: WordPart): boolean =>
      part.type === 'SingleQuoted' ||
      (part.type === 'DoubleQuoted' ? !/[$`]/.test(part.text) : part.type === 'Literal' && isBare(part.text));
    if (word.type !== 'Word' || !(word.parts?.every(isLiteral) ?? isBare(word.text))) return undefined;
    words.push(word.value);
  }

  const program = words.splice(0, words[0] === 'git' ? 2 : 1).join(' ');
  const usage = Object.hasOwn(USAGES, program) ? USAGES[program] : undefined;
  if (!usage) return undefined;
  const [operands, flags]: [string[], string[]] = [[], []];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (usage.withValue?.test(word)) words.shift();
    else if (!word.startsWith('-')) operands.push(word);
    else if (usage.flags.test(word)) flags.push(word);
    else return undefined;
  }

  if (program === 'sed' && !/^\d+(?:,(?:\d+|\$))?p$/.test(operands.shift() ?? '')) return undefined;
  if (program === 'cd' && operands.length !== 1) return undefined;
  if (program === 'git branch' && operands.length > 0) return undefined;
  // As `HEAD:.env` does, it would name a file that no check of paths finds.
  if (program.startsWith('git') && operands.some((operand) => operand.includes(':'))) return undefined;
  const listsOnly = flags.includes('--files');
  if ((program === 'grep' || program === 'rg') && !listsOnly) operands.shift();
  const searches =
    program === 'rg' ? !listsOnly : program === 'grep' && flags.some((flag) => /^-\w*r/.test(flag));
  return { program, operands: program === 'echo' || program === 'which' ? [] : operands, searches };
}

export function onlyMovesErrors(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || redirect.descriptor?.type !== 'FileDescriptor') return false;
  return ['2>&1', '2>/dev/null'].includes(
    `${redirect.descriptor.value}${redirect.operator}${redirect.target?.text}`,
  );
}

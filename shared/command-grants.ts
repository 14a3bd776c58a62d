/** One entry of a tool's `commands`. */
export interface CommandGrant {
  /** The program, then the arguments that it must start with. */
  words: string[];
  /** Any further arguments may follow. */
  isOpen: boolean;
  /** Why the entry could not be read as words. */
  problem?: string;
}

const ABSOLUTE_PATH = /^(?:[/\\]|[a-z]:[/\\])/i;
const WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
const LONGEST_OFFERED_WORD = 200;

/** These run the command or code that they are given, or hand it to something outside the sandbox. */
const LAUNCHER = new RegExp(
  `^(?:${`sudo doas su env command exec nohup nice ionice time timeout stdbuf setsid xargs parallel watch flock
  busybox find npx pnpx bunx uvx pipx corepack cross-env dotenv ssh docker podman open xdg-open start wsl script
  [gmn]?awk sed sqlite3 duckdb psql mysql gdb lldb vim? nvim ex ed emacs cmd`.replaceAll(/\s+/g, '|')})$`,
);
/** With no script named, these run their input or an argument. */
const INTERPRETER =
  /^(?:(?:ba|z|da|k|fi|a|t?c)?sh|pwsh|powershell|node(?:js)?|tsx|ts-node|bun|deno|py|(?:python|pypy|ruby|perl|php|lua)[\d.]*|rscript|osascript)$/;
const NAMES_ITS_WORK = /^(?:--test|--version|-m (?:pytest|unittest))(?: |$)/;
const RUNS_WHAT_FOLLOWS = /^(?:exec|run|run-script|x|dlx|eval|foreach|explore|shell|repl)$/;

/** An unquoted absolute path is one program, spaces and all: stored tools name programs that way. */
export function readCommandGrant(entry: string): CommandGrant {
  const wholeProgram = { words: [entry], isOpen: true };
  const unreadable = (problem: string) => ({ ...wholeProgram, problem });
  if (entry.trim() === '') return unreadable('name a command, such as npm test');
  if (ABSOLUTE_PATH.test(entry))
    return entry.endsWith(' *')
      ? unreadable('put the path in quotes when arguments follow it, as in "/usr/bin/git" log *')
      : wholeProgram;
  if (!/\s/.test(entry)) return wholeProgram;
  if (entry.replaceAll(WORD, '').trim() !== '') return unreadable('close its quote, or end its backslash');

  const written = [...(entry.match(WORD) ?? [])];
  const endsInStar = written.length > 1 && written.at(-1) === '*';
  if (endsInStar) written.pop();
  const special = /[*|&;<>`$]/.exec(written.join(' ').replaceAll(QUOTED, ''))?.[0];
  if (special === '*') return unreadable('only a last * stands for further words: quote any other *');
  if (special) return unreadable(`no shell reads this, so list each command alone, or quote the ${special}`);
  return { words: written.map(unquote), isOpen: endsInStar || written.length === 1 };
}

function unquote(word: string): string {
  return word.replaceAll(
    QUOTED,
    (_all, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replaceAll(/\\(["\\$`])/g, '$1') ?? '',
  );
}

export function covers({ words, isOpen }: CommandGrant, command: string[]): boolean {
  return (isOpen || command.length === words.length) && words.every((word, at) => word === command[at]);
}

/** The narrowest entry that covers a command and fits on a line. */
export function entryFor([program = '', ...args]: string[]): string {
  const unfit = args.findIndex((word) => word.length > LONGEST_OFFERED_WORD || /\p{Cc}/u.test(word));
  if (args.length === 0 || unfit === 0)
    return ABSOLUTE_PATH.test(program) || !/\s/.test(program) ? program : quote(program);
  const rest = unfit < 0 ? args.map(quoteIfNeeded) : [...args.slice(0, unfit).map(quoteIfNeeded), '*'];
  return [ABSOLUTE_PATH.test(program) ? quote(program) : quoteIfNeeded(program), ...rest].join(' ');
}

function quote(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function quoteIfNeeded(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : quote(word);
}

/** Whether the entry, and not the tool's code, chooses what is run. */
export function isNarrow({ words, isOpen }: CommandGrant): boolean {
  // What follows an option may be its value, as in `git -C dir *`.
  const subcommands = words.filter(
    (word, at) => at > 0 && !word.startsWith('-') && !words[at - 1]?.startsWith('-'),
  );
  const names = words.map((word) => word.toLowerCase().replaceAll(/^.*[/\\]|\.exe$/g, ''));
  const isProgram = (at: number) =>
    at === 0 || words.slice(0, at).some((word) => RUNS_WHAT_FOLLOWS.test(word));
  const runsAnything = names.some(
    (name, at) =>
      isProgram(at) && (LAUNCHER.test(name) || (INTERPRETER.test(name) && !namesWork(words.slice(at + 1)))),
  );
  if (runsAnything) return false;
  if (!isOpen) return true;
  const last = subcommands.at(-1);
  if (last !== undefined) return !RUNS_WHAT_FOLLOWS.test(last);
  return INTERPRETER.test(names[0] ?? '') && words[1] === '-m';
}

function namesWork(args: string[]): boolean {
  if (args.some((word) => /^-$|^\/(?:dev|proc)\//.test(word))) return false;
  return /^(?!repl$)[^-]/.test(args[0] ?? '') || NAMES_ITS_WORK.test(args.join(' '));
}

/** The entries that let the tool's code choose what is run. */
export function wideCommandsOf(commands: string[]): string[] {
  return commands.filter((entry) => !isNarrow(readCommandGrant(entry)));
}

import picomatch from 'picomatch';
import { isExactNumber } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import { matcherOf, matches } from '#shared/patterns.ts';
import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { UserRule, Verdict } from '#shared/user-rules.ts';
import { commandsIn } from '../../scanning/effects/calls/commands.ts';
import { exactly, like } from './match-command.ts';

/** A call, as the user's rules see it. A rule that asks or denies needs one thing in it to match, and one that allows needs all. */
export interface RuleFacts {
  agent: string;
  /** Its id, and the name that agents call. */
  tool: string[];
  effect: Effect;
  args: Arguments;
  /** Those that the tool's schema names. A server may ignore the rest, so they cannot get a call allowed. */
  declaredArgs: Arguments;
  leavesMachine: boolean;
  /** `possible` has every reading of anything that may be a path. `named` has the real paths that it is meant to use. */
  paths: { possible: string[]; named: string[]; takesFolders: boolean };
  /** `HOST:PORT`. Null stands for an address that cannot be read. */
  hosts: (string | null)[];
  /** `possible` has those that it may run in its turn too. `plain` is empty unless every word is known. */
  commands: { possible: string[][]; plain: string[][] };
  /** Set while one of its connections is judged, which is then its only host. */
  connection?: { isPrivate: boolean } | undefined;
}

export type Matches = Partial<Record<Verdict, UserRule[]>>;
type Test = (call: RuleFacts) => boolean;

/** Gives the spellings of a path pattern's folder: with `~` expanded, and then with links followed. */
export type FolderReader = (folder: string) => string[];

const MOST_CALLERS_KEPT = 10_000;

/** The user's rules, ready to match. */
export class RuleSet {
  readonly rules: UserRule[];
  readonly #compiled: { rule: UserRule; tests: Test[] }[];
  readonly #byCaller = new Map<string, { rule: UserRule; tests: Test[] }[]>();
  readonly #matched = new WeakMap<RuleFacts, Matches>();

  constructor(rules: UserRule[], readFolder: FolderReader = (folder) => [folder]) {
    this.rules = rules;
    this.#compiled = rules.map((rule) => ({ rule, tests: testsOf(rule, readFolder) }));
  }

  matching(call: RuleFacts): Matches {
    const known = this.#matched.get(call);
    if (known) return known;
    const found: Matches = {};
    for (const { rule, tests } of this.#for(call))
      if (tests.every((test) => test(call))) (found[rule.decision] ??= []).push(rule);
    this.#matched.set(call, found);
    return found;
  }

  #for({ agent, tool }: RuleFacts) {
    const key = JSON.stringify([agent, tool]);
    if (this.#byCaller.size > MOST_CALLERS_KEPT) this.#byCaller.clear();
    const kept =
      this.#byCaller.get(key) ??
      this.#compiled.filter(({ rule }) => namesAny(rule.agents, [agent]) && namesAny(rule.tools, tool));
    this.#byCaller.set(key, kept);
    return kept;
  }
}

export function namesAny(patterns: string[] | undefined, names: string[]): boolean {
  return (
    patterns?.some((pattern) => names.some((name) => matches(pattern.toLowerCase(), name.toLowerCase()))) ??
    true
  );
}

function testsOf(
  { decision, tools, effects, paths, hosts, commands, args = {} }: UserRule,
  readFolder: FolderReader,
): Test[] {
  const allows = decision === 'allow';
  const tests: (Test | false | undefined)[] = [
    // Any other rule has had its say on the call, and one that allows a command does not open the network to it.
    !hosts && (({ connection }) => !connection),
    effects && (({ effect }) => effects.includes(effect)),
    // A command can go anywhere, whatever paths and hosts it names.
    allows &&
      !commands &&
      (paths ?? hosts) &&
      (({ effect, connection }) => effect !== 'execute' || (!!connection && !paths)),
    // Allowing a folder is not allowing its files to be sent somewhere.
    allows && paths && !tools && !hosts && !commands && (({ leavesMachine }) => !leavesMachine),
    ...Object.entries(args).map(([name, patterns]) => argumentTest(name, patterns, allows)),
    hosts && hostTest(hosts, allows),
    commands && commandTest(commands, allows),
    paths && pathTest(paths, allows, readFolder),
  ];
  return tests.filter((test) => typeof test === 'function');
}

function all<Item>(items: Item[], test: (item: Item) => boolean): boolean {
  return items.length > 0 && items.every(test);
}

function anyOf<Item>(tests: ((item: Item) => boolean)[]): (item: Item) => boolean {
  const [only, another] = tests;
  return only && !another ? only : (item) => tests.some((test) => test(item));
}

function argumentTest(name: string, patterns: string[], allows: boolean): Test {
  const keys = name.split('.');
  const isMatch = anyOf(patterns.map((pattern) => matcherOf(allows ? pattern : pattern.toLowerCase())));
  const fits = (value: string | undefined) =>
    value !== undefined && isMatch(allows ? value : value.trim().toLowerCase());
  return (call) => {
    const args = allows ? call.declaredArgs : call.args;
    if (Object.hasOwn(args, name))
      return allows ? all(valuesAt(args[name], []), fits) : valuesAt(args[name], []).some(fits);
    return keys.length > 1 && (allows ? all(valuesAt(args, keys), fits) : valuesAt(args, keys).some(fits));
  };
}

/** Each item of a list counts. Undefined stands for one that has no such value. */
function valuesAt(value: unknown, keys: string[]): (string | undefined)[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, keys));
  const [key] = keys;
  if (key !== undefined)
    return isRecord(value) && Object.hasOwn(value, key) ? valuesAt(value[key], keys.slice(1)) : [undefined];
  if (isExactNumber(value)) return [value.rawJSON];
  return [typeof value === 'string' ? value : isRecord(value) ? undefined : JSON.stringify(value)];
}

function hostTest(patterns: string[], allows: boolean): Test {
  const testOf = (given: string[]) => {
    // As in a grant, *.example.com covers example.com too.
    const names = new Set(given.flatMap((pattern) => [pattern, pattern.replace(/^\*\./, '')]));
    const fits = anyOf(
      Array.from(names, (name) => matcherOf(plainHost(/:\d+$/.test(name) ? name : `${name}:*`))),
    );
    return (host: string | null) => host !== null && fits(host);
  };
  const fits = testOf(patterns);
  if (!allows) return ({ hosts }) => hosts.some(fits);
  // A wildcard opens nothing on the user's own network.
  const fitsExactly = testOf(patterns.filter((pattern) => !pattern.includes('*')));
  return ({ hosts, connection }) => all(hosts, connection?.isPrivate === true ? fitsExactly : fits);
}

/** One spelling of `HOST:PORT`. */
export function plainHost(host: string): string {
  return host.replace(/\.(?=:[\d*]+$)/, '').replace(/^(?:127\.0\.0\.1|\[::1\])(?=:)/, 'localhost');
}

function commandTest(lines: string[], allows: boolean): Test {
  const patterns = lines.flatMap((line) => commandsIn(line, { keepsGlobs: true }).commands);
  const fits = anyOf(patterns.map(allows ? exactly : like));
  return ({ commands }) => (allows ? all(commands.plain, fits) : commands.possible.some(fits));
}

function pathTest(given: string[], allows: boolean, readFolder: FolderReader): Test {
  const folders: string[] = [];
  const expressions = given.flatMap((written) => {
    const pattern = written.replaceAll('\\', '/').replace(/^\.\/|(?<=.)\/+$/g, '');
    const isWhole = /^(?:[/~]|[a-z]:)/i.test(pattern);
    const { base, glob } = isWhole ? picomatch.scan(pattern) : { base: '', glob: `**/${pattern}` };
    const spellings = isWhole ? readFolder(base) : [''];
    if (isWhole) folders.push(...spellings);
    return spellings.flatMap((folder) => {
      const whole = [folder.replaceAll(/[^\w/:]/g, '\\$&').replace(/\/$/, ''), glob]
        .filter((part, at) => part !== '' || (at === 0 && isWhole))
        .join('/');
      return [whole || '/', `${whole}/**`].map((each) =>
        picomatch.makeRe(each, { dot: true, nonegate: true }),
      );
    });
  });
  const expression = new RegExp(expressions.map(({ source }) => source).join('|'), allows ? 's' : 'is');
  const fits = (path: string) => expression.test(path);
  if (allows) return ({ paths }) => all(paths.named, fits);
  // Moving or deleting a folder takes along all that is in it.
  const holds = (path: string) => folders.some((folder) => folder.startsWith(`${path}/`));
  return ({ paths }) => paths.possible.some(fits) || (paths.takesFolders && paths.named.some(holds));
}

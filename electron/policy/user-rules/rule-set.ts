import { matcherOf, matches } from '#shared/patterns.ts';
import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import type { UserRule, Verdict } from '#shared/user-rules.ts';
import { commandsIn } from '../../scanning/effects/calls/commands.ts';
import { exactValues, possibleValues } from './match-argument.ts';
import { exactly, like } from './match-command.ts';
import { pathPatternsOf, type FolderReader } from './match-path.ts';

/** A call, as the user's rules see it. A rule that asks or denies needs one thing in it to match, and one that allows needs all. */
export interface RuleFacts {
  agent: string;
  /** Its id, and the name that agents call. */
  tool: string[];
  effect: Effect;
  /** Its effect, and for a command or a query also what that may do. */
  possibleEffects: Effect[];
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

const MOST_CALLERS_KEPT = 10_000;

/** The user's rules, ready to match. */
export class RuleSet {
  readonly rules: UserRule[];
  readonly #compiled: { rule: UserRule; tests: Test[] }[];
  readonly #byCaller = new Map<string, { rule: UserRule; tests: Test[] }[]>();
  readonly #matched = new WeakMap<RuleFacts, Matches>();

  constructor(
    rules: UserRule[],
    readFolder: FolderReader = (folder) => [folder],
    readAllowedFolder = readFolder,
  ) {
    this.rules = rules;
    this.#compiled = rules.map((rule) => ({
      rule,
      tests: testsOf(rule, rule.decision === 'allow' ? readAllowedFolder : readFolder),
    }));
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
    effects && effectTest(effects, allows),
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

function effectTest(effects: Effect[], allows: boolean): Test {
  if (allows) return ({ effect }) => effects.includes(effect);
  return ({ possibleEffects }) => possibleEffects.some((effect) => effects.includes(effect));
}

function argumentTest(name: string, patterns: string[], allows: boolean): Test {
  const fits = anyOf(patterns.map((pattern) => matcherOf(allows ? pattern : pattern.toLowerCase())));
  if (allows)
    return ({ declaredArgs }) =>
      all(exactValues(declaredArgs, name), (value) => value !== undefined && fits(value));
  const key = name.toLowerCase();
  return ({ args }) => possibleValues(args).get(key)?.some(fits) === true;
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
  return ({ hosts, connection }) =>
    all(
      hosts,
      (host) =>
        fits(host) &&
        (fitsExactly(host) ||
          (connection?.isPrivate !== true && serverAddressOf(host ?? '').place === 'public')),
    );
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
  const fold = (text: string) => (allows ? text : text.toLowerCase());
  const patterns = given.flatMap((written) => pathPatternsOf(written, readFolder, fold));
  const fits = anyOf(patterns.map(({ covers }) => covers));
  if (allows) return ({ paths }) => all(paths.named, fits);
  // Moving or deleting a folder takes along all that is in it.
  const holds = (path: string) => patterns.some(({ folder }) => folder.startsWith(path.replace(/\/?$/, '/')));
  return ({ paths }) =>
    paths.possible.some((path) => fits(fold(path))) ||
    (paths.takesFolders && paths.named.some((path) => holds(fold(path))));
}

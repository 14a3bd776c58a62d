import { placesIn, unpack, wordsOf } from '#shared/argument-places.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { isRecord } from '#shared/is-record.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { plainHost, type RuleFacts } from '../../policy/user-rules/rule-set.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { COMMAND_KEY } from '../../scanning/effects/call-effect.ts';
import { commandsIn, possibleCommands } from '../../scanning/effects/calls/commands.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import { declaredArguments } from '../../state/approvals/declared-arguments.ts';
import { homePaths } from '../../storage/home.ts';
import { CARRIES_FOLDERS, pathsNamedIn } from '../home-paths.ts';
import { possibleEffectsOf } from './possible-effects.ts';
import { hostsOfAddress } from './read-hosts.ts';

const ADDRESS = /\b[a-z][a-z\d+]*:\/\/[^\s'"`]+/gi;
const PROGRAM_KEY = /^(?:program|executable)$/;
const WORDS_KEYS = [/^args$/, /^argv$/, /^arguments$/];
/** Beside a command, these change nothing about what runs. */
const HARMLESS_KEY = /^(?:cwd|workdir|working directory|directory|dir|description|timeout(?: \w+)?)$/;

export interface RuledCall {
  agent: string;
  tool: RunnableTool;
  args: Arguments;
  effect: Effect;
  leavesMachine: boolean;
  connection?: { host: string; isPrivate: boolean } | undefined;
}

/** Reads a call for the user's rules. Each part is worked out only if a rule asks for it. */
export function ruleFactsOf(
  home: string,
  callPaths: CallPaths,
  { agent, tool, args: given, effect, leavesMachine, connection }: RuledCall,
): RuleFacts {
  const args = {
    ...defaultsOf(tool),
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  };
  const declaredArgs = declaredArguments(tool, args);
  const slashed = (path: string) => path.replaceAll('\\', '/');
  let paths: RuleFacts['paths'] | undefined;
  let hosts: RuleFacts['hosts'] | undefined;
  let commands: RuleFacts['commands'] | undefined;
  let effects: Effect[] | undefined;

  function readPaths(): RuleFacts['paths'] {
    const { servers } = homePaths(realPathOf(home));
    const named = callPaths
      .ofCall(tool, args)
      .map(({ real }) => real)
      .filter((real) => !isWithin(servers, real));
    const runsCommand = commandLinesIn(args).length > 0;
    const asCommand = {
      ...tool,
      folders: callPaths.startsOf(tool),
      posture: { ...tool.posture, ...(runsCommand && { effect: 'execute' as const }) },
    };
    const readings = Array.from(pathsNamedIn(home, { tool: asCommand, args }, { bareWords: true })).flatMap(
      ({ real, whole }) => [real, whole],
    );
    return {
      named: callPaths.ofCall(tool, declaredArgs).length > 0 ? named.map(slashed) : [],
      possible: [...new Set([...named, ...readings.filter((path) => !path.includes('/../'))])].map(slashed),
      takesFolders:
        effect === 'destroy' || CARRIES_FOLDERS.test(wordsOf(tool.id.slice(tool.source.length + 1))),
    };
  }

  return {
    agent,
    tool: [tool.id, tool.listing.name],
    effect,
    args,
    declaredArgs,
    leavesMachine,
    connection,
    get possibleEffects() {
      return (effects ??=
        effect === 'execute'
          ? possibleEffectsOf(tool, args, commandLinesIn(args), this.commands.possible)
          : [effect]);
    },
    get paths() {
      return (paths ??= readPaths());
    },
    get hosts() {
      return (hosts ??= connection
        ? [plainHost(connection.host)]
        : [...hostsIn(args, declaredArgs), ...(goesElsewhere(args, declaredArgs) ? [null] : [])]);
    },
    get commands() {
      return (commands ??= commandsOf(args, declaredArgs, tool.commands ?? []));
    },
  };
}

/** An argument that is left out has its default. */
function defaultsOf({ listing }: RunnableTool): Arguments {
  return Object.fromEntries(
    Object.entries(listing.inputSchema.properties ?? {}).flatMap(([name, schema]) =>
      isRecord(schema) && schema.default !== undefined ? [[name, schema.default]] : [],
    ),
  );
}

function hostsIn(args: Arguments, declaredArgs = args): (string | null)[] {
  const named = placesIn(args)
    .filter(({ role, isProse }) => (role === 'host' || role === 'unreadable') && !isProse)
    .map(({ text }) => text.trim());
  const inCommands = commandLinesIn(args).flatMap((line) => line.match(ADDRESS) ?? []);
  const port = textsUnder(declaredArgs, /^port$/)
    .map(Number)
    .find((each) => Number.isInteger(each) && each > 0 && each < 2 ** 16);
  return [...named, ...inCommands].flatMap((address) => hostsOfAddress(address, port));
}

function goesElsewhere(args: Arguments, declaredArgs: Arguments): boolean {
  return (
    hostsIn(declaredArgs).length === 0 ||
    placesIn(args).some(({ role, isProse }) => role === 'recipient' && !isProse)
  );
}

function commandLinesIn(args: Arguments): string[] {
  return Object.entries(args).flatMap(([name, value]) =>
    COMMAND_KEY.test(wordsOf(name)) ? [value].flat().filter((line) => typeof line === 'string') : [],
  );
}

function textsUnder(fields: Arguments, key: RegExp): string[] {
  return Object.entries(fields).flatMap(([name, value]) =>
    key.test(wordsOf(name))
      ? [value]
          .flat()
          .flatMap((item) => (typeof item === 'string' || typeof item === 'number' ? [String(item)] : []))
      : [],
  );
}

/** The arguments and each object in them, also one that is packed in a string, as the steps of a batch may be. */
function* objectsIn(value: unknown): Generator<Arguments> {
  const inner = typeof value === 'string' ? unpack(value) : value;
  if (inner !== value && isDeeperThan(inner, DEFAULT_LIMITS.argumentDepth)) return;
  if (isRecord(inner)) yield inner;
  if (isRecord(inner) || Array.isArray(inner))
    for (const item of Object.values(inner)) yield* objectsIn(item);
}

function commandsOf(args: Arguments, declaredArgs: Arguments, granted: string[][]): RuleFacts['commands'] {
  const [lines, lists]: [string[][], string[][]] = [[], [...granted]];
  for (const fields of objectsIn(args)) {
    const written = [...commandLinesIn(fields), ...textsUnder(fields, PROGRAM_KEY)];
    lines.push(written);
    if (written.length > 1) lists.push(written);
    // Some tools take the program and its arguments apart, and some of those join them for a shell.
    for (const key of WORDS_KEYS) {
      const words = textsUnder(fields, key);
      if (words.length === 0) continue;
      lists.push([...written, ...words]);
      if (written.length > 0) lines.push([[...written, ...words].join(' ')]);
    }
  }
  return {
    possible: possibleCommands(lines.flat(), lists, textsUnder(args, /^stdin$/)),
    plain: plainCommandsOf(args, declaredArgs),
  };
}

/** Empty unless the call is one command line, whose every word is known. */
function plainCommandsOf(args: Arguments, declaredArgs: Arguments): string[][] {
  const [line, another] = commandLinesIn(args);
  const isAll = Object.entries(args).every(
    ([name, value]) =>
      (COMMAND_KEY.test(wordsOf(name)) && [value].flat().every((item) => typeof item === 'string')) ||
      HARMLESS_KEY.test(wordsOf(name)) ||
      typeof value === 'boolean',
  );
  if (line === undefined || another !== undefined || !isAll || commandLinesIn(declaredArgs).length === 0)
    return [];
  const { commands, isPlain } = commandsIn(line);
  return isPlain ? commands : [];
}

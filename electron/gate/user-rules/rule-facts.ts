import { placesIn, wordsOf } from '#shared/argument-places.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { plainHost, type RuleFacts } from '../../policy/user-rules/rule-set.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { COMMAND_KEY } from '../../scanning/effects/call-effect.ts';
import { commandsIn, withInnerCommands } from '../../scanning/effects/calls/commands.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import { declaredArguments } from '../../state/approvals/declared-arguments.ts';
import { homePaths } from '../../storage/home.ts';
import { CARRIES_FOLDERS, pathsNamedIn } from '../home-paths.ts';

const ADDRESS = /\b[a-z][a-z\d+]*:\/\/[^\s'"`]+/gi;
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
    get paths() {
      return (paths ??= readPaths());
    },
    get hosts() {
      return (hosts ??= connection
        ? [plainHost(connection.host)]
        : [...hostsIn(args), ...(goesElsewhere(args, declaredArgs) ? [null] : [])]);
    },
    get commands() {
      return (commands ??= commandsOf(args, declaredArgs));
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

function hostsIn(args: Arguments): (string | null)[] {
  const named = placesIn(args)
    .filter(({ role, isProse }) => (role === 'host' || role === 'unreadable') && !isProse)
    .map(({ text }) => text.trim());
  const inCommands = commandLinesIn(args).flatMap((line) => line.match(ADDRESS) ?? []);
  return [...named, ...inCommands].map((address) => {
    // As https, so that the host of any scheme is read in one way. `git@host:repo` has no port.
    const [, scheme = '', rest = ''] = /^(?:([a-z][a-z\d+.:-]*):\/\/)?([^]*)/i.exec(address) ?? [];
    const url = URL.parse(
      `${/^(?:http|ws)$/i.test(scheme) ? 'http' : 'https'}://${scheme ? rest : rest.replace(/:(?!\d+(?:\/|$))/, '/')}`,
    );
    return url && plainHost(`${hostOf(url)}:${portOf(url)}`);
  });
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

function commandsOf(args: Arguments, declaredArgs: Arguments): RuleFacts['commands'] {
  const lines = commandLinesIn(args);
  const parsed = lines.map((line) => commandsIn(line));
  const written = parsed.flatMap(({ commands }) => commands);
  // Some tools take the program and its arguments apart, or all the words as a list.
  const more =
    [args.args, args.argv, args.arguments].find((value) => Array.isArray(value))?.map(String) ?? [];
  const asWords = lines.length > 1 || more.length > 0 ? [[...lines, ...more]] : [];
  const isPlain =
    asWords.length === 0 &&
    commandLinesIn(declaredArgs).length > 0 &&
    parsed.every((line) => line.isPlain) &&
    Object.keys(args).every(
      (name) =>
        COMMAND_KEY.test(wordsOf(name)) ||
        HARMLESS_KEY.test(wordsOf(name)) ||
        typeof args[name] === 'boolean',
    );
  return {
    possible: [...written, ...asWords].flatMap((words) => withInnerCommands(words)),
    plain: isPlain ? written : [],
  };
}

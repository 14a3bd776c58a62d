import { isFailing } from '#shared/client-hooks.ts';
import { CLIENT_NAMES, type HookStatus } from '#shared/connect-views.ts';
import type { ConfigView } from '#shared/upstream/client-config/views.ts';
import { listOf, type ActiveAgent, type RowCause } from './causes.ts';

const MOVE_IN = { screen: 'move-in' } as const;
const FIX = "Import each into Gatehouse, then remove it from the client's config.";

/** What the clients' own configs say. A server that a client reaches directly meets none of the guards. */
export function clientCauses(configs: ConfigView[], anyServerBehind: boolean): RowCause[] {
  const direct = configs.flatMap(directServersOf);
  const names = listOf([...new Set(direct.map(({ entry }) => entry))]);
  const unpinned = [...new Set(direct.flatMap((server) => server.unpinned?.name ?? []))];
  const bypass = (row: RowCause['rows'][number], text: string): RowCause => ({
    rows: [row],
    rule: 'bypass',
    status: 'Partial',
    text,
    fix: FIX,
    place: MOVE_IN,
  });
  return [
    ...configs.flatMap((config) => [...configCauses(config, anyServerBehind)]),
    ...(direct.length === 0
      ? []
      : [
          bypass('MCP03', `The definitions of ${names} reach a client directly, neither scanned nor pinned.`),
          bypass('MCP06', `The flow guard does not see what a client reads from or sends to ${names}.`),
          bypass('MCP08', `A client's direct calls to ${names} are not recorded.`),
        ]),
    ...(unpinned.length === 0
      ? []
      : [
          {
            ...bypass('MCP04', `A client launches ${listOf(unpinned)} itself, with no exact version.`),
            rule: 'unpinned-package',
          },
        ]),
  ];
}

/** Hooks that fail leave a client's own tools outside the sandbox, the flow guard and the log. */
export function hookCauses(statuses: HookStatus[], agents: ActiveAgent[]): RowCause[] {
  return statuses.filter(isFailing).map(({ client, state, agent, problem, fix }) => {
    const name = agents.find((each) => each.name === agent)?.name;
    return {
      rows: ['MCP05', 'MCP06', 'MCP08'],
      rule: `hooks-${state}`,
      status: 'Partial',
      text: `${CLIENT_NAMES[client]}'s hooks are ${state === 'broken' ? 'broken' : 'not firing'}, so its own tools may run unguarded. ${problem}`,
      fix: fix ?? '',
      place: name === undefined ? { screen: 'agents' } : { screen: 'agent', name, tab: 'hooks' },
    };
  });
}

function directServersOf({ servers }: ConfigView) {
  return servers.filter(({ disabled }) => !disabled);
}

function* configCauses(config: ConfigView, anyServerBehind: boolean): Generator<RowCause> {
  const { client, path, servers, problems } = config;
  const direct = directServersOf(config);
  if (direct.length > 0)
    yield {
      rows: ['MCP09'],
      rule: 'bypass',
      status: anyServerBehind ? 'Partial' : 'Off',
      text: `${client ?? 'A client'} reaches ${listOf(direct.map(({ entry }) => entry))} without Gatehouse, through ${path}.`,
      fix: direct.every(({ behindAs }) => behindAs !== null)
        ? 'Gatehouse already has each of them, so remove them from that file.'
        : FIX,
      place: MOVE_IN,
    };
  if (problems.length > 0)
    yield {
      rows: ['MCP09'],
      rule: 'config-unreadable',
      status: 'Partial',
      text: `${path} may hold servers that Gatehouse cannot see: ${problems[0]}`,
      fix: 'Fix the file.',
      place: MOVE_IN,
    };
  // A disabled entry's secret is still in the file.
  const byFile = Map.groupBy(
    servers.flatMap(({ plainSecrets }) => plainSecrets),
    ({ file }) => file,
  );
  for (const [file, secrets] of byFile)
    yield {
      rows: ['MCP01'],
      rule: 'secret-in-config',
      status: 'Partial',
      text: `${file} holds ${listOf([...new Set(secrets.map(({ label }) => label))])} in plain text.`,
      fix: 'Import its servers into Gatehouse, which encrypts their secrets, then remove them from the file.',
      place: MOVE_IN,
    };
}

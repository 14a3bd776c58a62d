import {
  CLIENT_NAMES,
  type ClientStatus,
  type Connected,
  type ConnectPlan,
  type UndoPlan,
} from '#shared/connect-views.ts';
import { oneLine, table } from '../common/output.ts';

export function clientTable(statuses: ClientStatus[]): string[] {
  const rows = statuses.map(({ client, installed, state, agent, path }) => [
    client,
    installed ? state.replace('-', ' ') : 'not found',
    agent ?? '',
    path,
  ]);
  return [
    ...table(['CLIENT', 'STATE', 'AGENT', 'CONFIG'], rows, ''),
    ...statuses.flatMap(({ client, problem }) => (problem === null ? [] : oneLine(`${client}: ${problem}`))),
  ];
}

export function planReport({
  path,
  diff,
  agent,
  agentExists,
  profile,
}: Omit<ConnectPlan, 'basis' | 'changes'>): string[] {
  const { tools, except, scopes, maxRisk } = profile;
  const reach = [
    `${tools.join(', ') || 'nothing'} up to ${maxRisk}`,
    ...(except.length > 0 ? [`except ${except.join(', ')}`] : []),
    ...(scopes ? [`within ${scopes.join(', ')}`] : []),
  ];
  return [
    ...diffOf(path, diff),
    `The ${agentExists ? 'existing' : 'new'} agent ${agent} may use ${reach.join(', ')}.`,
  ];
}

/** `target` is how the command named the config. */
export function connectedReport(
  { client, agent, changed, backup, moved, servers }: Connected,
  target: string,
): string[] {
  const name = CLIENT_NAMES[client];
  const movable = servers.filter(
    ({ entry, stays }) => stays === null && !moved.some((each) => each.entry === entry),
  );
  return [
    changed
      ? `Connected ${name} as ${agent}. Restart ${name} to use it.`
      : `${name} is already connected as ${agent}.`,
    ...moved
      .filter(({ stays }) => stays === null)
      .map(({ entry, server, awaitingReview }) =>
        awaitingReview === 0
          ? `Moved ${entry} behind Gatehouse.`
          : `Moved ${entry} behind Gatehouse. Awaiting review before ${name} gets them: ${awaitingReview}. See "gatehouse server show ${server}".`,
      ),
    ...servers.flatMap(({ entry, stays }) =>
      stays === null ? [] : `${name} reaches ${entry} without Gatehouse. ${stays}`,
    ),
    ...(movable.length > 0
      ? [
          `${name} reaches ${movable.map(({ entry }) => entry).join(', ')} without Gatehouse. Add --move-servers to change that.`,
        ]
      : []),
    ...(backup === null ? [] : [`Backup: ${backup}`]),
    ...(changed ? [`To undo: gatehouse agent connect ${target} --undo`] : []),
  ].map(oneLine);
}

export function undoReport({ path, diff, restored, removedAgents }: Omit<UndoPlan, 'basis'>): string[] {
  return [
    ...diffOf(path, diff),
    ...restored.map((entry) => oneLine(`${entry} goes back into the client, and also stays in Gatehouse.`)),
    ...removedAgents.map((agent) => `The agent ${agent} is removed.`),
  ];
}

function diffOf(path: string, diff: string): string[] {
  return diff === '' ? [`${path} stays as it is.`] : [`--- ${path}`, `+++ ${path}`, diff, ''];
}

import { hasHooks, HOOK_STATE_WORDS } from '#shared/client-hooks.ts';
import {
  CLIENT_NAMES,
  type ClientStatus,
  type Connected,
  type ConnectPlan,
  type HookEdit,
  type HookStatus,
  type UndoPlan,
} from '#shared/connect-views.ts';
import { oneLine, table } from '../common/output.ts';

export function clientTable(statuses: ClientStatus[], inUse: HookStatus[]): string[] {
  const rows = statuses.map(({ client, installed, state, agent, hooks, path }) => [
    client,
    installed ? state.replace('-', ' ') : 'not found',
    agent ?? '',
    installed ? HOOK_STATE_WORDS[hooks.state].toLowerCase() : '',
    path,
  ]);
  return [
    ...table(['CLIENT', 'STATE', 'AGENT', 'HOOKS', 'CONFIG'], rows, ''),
    ...statuses.flatMap(({ client, problem }) => (problem === null ? [] : oneLine(`${client}: ${problem}`))),
    ...inUse.flatMap(hookReport),
  ];
}

function hookReport({ client, project, state, problem, fix, covered, notCovered }: HookStatus): string[] {
  const listed = (title: string, points: string[]) => [
    `  ${title}:`,
    ...points.map((point) => `    - ${point}`),
  ];
  return [
    '',
    oneLine(
      `${CLIENT_NAMES[client]} hooks${project === null ? '' : ` for ${project}`}: ${HOOK_STATE_WORDS[state].toLowerCase()}`,
    ),
    ...[problem, fix].flatMap((text) => (text === null ? [] : `  ${oneLine(text)}`)),
    ...listed(state === 'waiting' ? 'Covered once they run' : 'Covered', covered),
    ...listed('Not covered', notCovered),
  ];
}

export function planReport({
  path,
  diff,
  hooks,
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
    ...diffsOf(path, diff, hooks),
    `The ${agentExists ? 'existing' : 'new'} agent ${agent} may use ${reach.join(', ')}.`,
  ];
}

/** `target` is how the command named the config. */
export function connectedReport(
  { client, agent, changed, backup, hooks, hooksBackup, moved, servers }: Connected,
  target: string,
): string[] {
  const name = CLIENT_NAMES[client];
  const movable = servers.filter(
    ({ entry, stays }) => stays === null && !moved.some((each) => each.entry === entry),
  );
  const as = hooks ? `${agent}, with hooks` : agent;
  return [
    changed
      ? `Connected ${name} as ${as}. Restart ${name} to use it.`
      : `${name} is already connected as ${as}.`,
    ...(hooks?.stepsLeft ?? []),
    ...(!hooks && hasHooks(client)
      ? ['Its own shell, file and web tools are not guarded. Add --hooks to change that.']
      : []),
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
    ...[backup, hooksBackup].flatMap((each) => (each === null ? [] : `Backup: ${each}`)),
    ...(changed ? [`To undo: gatehouse agent connect ${target} --undo`] : []),
  ].map(oneLine);
}

export function undoReport({
  path,
  diff,
  hooks,
  restored,
  removedAgents,
}: Omit<UndoPlan, 'basis'>): string[] {
  return [
    ...diffsOf(path, diff, hooks),
    ...restored.map((entry) => oneLine(`${entry} goes back into the client, and also stays in Gatehouse.`)),
    ...removedAgents.map((agent) => `The agent ${agent} is removed.`),
  ];
}

function diffsOf(path: string, diff: string, hooks: HookEdit | null): string[] {
  return [
    ...diffOf(path, diff),
    ...(hooks && hooks.path !== path ? diffOf(hooks.path, hooks.diff) : []),
    ...(hooks?.policy ? diffOf(hooks.policy.path, hooks.policy.diff) : []),
  ];
}

function diffOf(path: string, diff: string): string[] {
  return diff === '' ? [`${path} stays as it is.`] : [`--- ${path}`, `+++ ${path}`, diff, ''];
}

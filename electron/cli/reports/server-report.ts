import { quote } from 'shlex';
import { describeChange } from '#shared/field-diff.ts';
import { describeRisk, LEVEL_NAMES } from '#shared/levels.ts';
import { quoteFinding } from '#shared/upstream/finding-place.ts';
import type { ServerPartView, ServerView, UpstreamToolView } from '#shared/upstream/server-views.ts';
import { describeStatus } from '#shared/upstream/status-text.ts';
import { fail, notify, table, type Output, oneLine } from '../common/output.ts';

/** Prints a server for review, and what to do next. */
export function reportServer(server: ServerView, output: Output): void {
  const { name, level, target, status, parts, tools } = server;
  const { launch } = server.config;
  const rows = [
    ...tools.map((tool) => [
      tool.name,
      tool.exposedAs,
      describeRisk(tool),
      effectOf(tool),
      tool.labels.join(','),
      tool.state,
    ]),
    ...parts.map((part) => [part.name, '', '', '', '', part.state]),
  ];
  output.print(server, [
    `${name}  ${level} ${LEVEL_NAMES[level]}  ${stateOf(server)}${status.protocolVersion === null ? '' : ` (${status.protocolVersion})`}`,
    `  ${target}`,
    ...(launch.transport === 'stdio' && launch.cwd !== null ? [`  In the folder ${launch.cwd}`] : []),
    ...(server.sandbox.enforced ? [`  Sandbox: ${server.sandbox.summary}`] : []),
    ...server.reasons.map((reason) => `  ${reason.level}  ${reason.text}`),
    '',
    ...table(['TOOL', 'EXPOSED AS', 'LEVEL', 'EFFECT', 'LABELS', 'STATE'], rows, 'It lists no tools.'),
    ...[...parts, ...tools].flatMap(remarksOn),
    ...denialsOf(server),
  ]);
  output.aside(adviceOn(server));
  const trouble = describeStatus(name, status, Date.now());
  if (status.state === 'needs-sign-in') notify(`${name} needs a sign-in: gatehouse server login ${name}`);
  else if (status.state === 'failed') fail(`${name} is not connected. ${trouble}`);
  else if (status.state === 'unresponsive') fail(trouble);
  else if (trouble) notify(trouble);
}

/** With no host running nothing is connected, which is not the same as disabled. */
export function stateOf({ enabled, status }: Pick<ServerView, 'enabled' | 'status'>): string {
  return enabled && status.state === 'stopped' ? 'starts with the host' : status.state;
}

const GRANT_FLAGS = { read: '--read', write: '--write', hosts: '--host', secretFiles: '--read' };

function denialsOf({ name, denials }: ServerView): string[] {
  const lines = denials.flatMap(({ text, grant }) => [
    `  ${oneLine(text)}`,
    ...(grant
      ? [
          `    To allow it: gatehouse server set ${name} ${GRANT_FLAGS[grant.kind]} ${oneLine(quote(grant.value))}`,
        ]
      : []),
  ]);
  return lines.length === 0 ? [] : ['', 'Denied by its sandbox', ...lines];
}

function effectOf({ effect, inferred, choices }: ServerView['tools'][number]): string {
  return effect === 'read' && inferred.basis === 'annotation' && choices.effect === null
    ? "read (the server's word)"
    : effect;
}

function remarksOn(item: UpstreamToolView | ServerPartView): string[] {
  const { name, findings, changes } = item;
  const remarks = [
    ...findings.map((finding) => `${finding.verdict}: ${quoteFinding(finding, item)}`),
    ...changes.map((change) => `changed ${describeChange(change)}`),
  ];
  return remarks.length === 0 ? [] : ['', name, ...remarks.map((remark) => `  ${remark}`)];
}

function adviceOn({ name, enabled, sandbox, counts, parts, tools }: ServerView): string[] {
  if (!enabled) return [`It is disabled. Launch it with: gatehouse server start ${name}`];
  const unreached = tools.filter(
    ({ state, reach }) => state === 'ACTIVE' && reach.every(({ obstacle }) => obstacle !== null),
  );
  const agents = new Set(
    tools.flatMap(({ withheld, reach }) =>
      reach.flatMap(({ agent, obstacle }) => (withheld === null && obstacle === null ? [agent] : [])),
    ),
  );
  const isWarningWaiting = [...parts, ...tools].some(
    ({ state, findings }) =>
      state.startsWith('AWAITING') && findings.some(({ verdict }) => verdict === 'warn'),
  );
  return [
    ...(sandbox.wide
      ? [
          `Its grants are wide. To keep only what its launch names: gatehouse server set ${name} --reset-grants`,
        ]
      : []),
    ...(agents.size > 0 ? [`Agents that get its tools: ${[...agents].join(', ')}.`] : []),
    ...(unreached.length > 0
      ? [`No agent's tools, scopes and cap let through: ${unreached.map((tool) => tool.name).join(', ')}.`]
      : []),
    ...(counts.awaitingReview + counts.changed > 0
      ? [
          `Read the full text with "gatehouse server show ${name} --full", then: gatehouse server accept ${name}`,
        ]
      : []),
    ...(isWarningWaiting
      ? ['That leaves out one with a warning. To take it all the same, add: --tools NAME --accept-warnings']
      : []),
  ];
}

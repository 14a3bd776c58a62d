import { isDeepStrictEqual } from 'node:util';
import { describeChange, diffFields } from '#shared/field-diff.ts';
import { riskIn } from '#shared/levels.ts';
import type { SandboxView } from '#shared/program-grants.ts';
import type { Finding } from '#shared/scan/finding.ts';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import { quoteFinding } from '#shared/upstream/finding-place.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import type { ServerPartView, UpstreamToolView, ServerView } from '#shared/upstream/server-views.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { ConsentQuestion } from '../../../state/approvals/consents.ts';
import { maskedConfig, namedSecretsOf, referencesIn } from '../../../tools/servers/launch-values.ts';
import type { AcceptRequest } from '../../../tools/servers/server-policy.ts';
import { describeServerChanges } from './server-changes.ts';

/** Shows the whole command, and all else that it is given, before a first launch. */
export function launchQuestion(title: string, config: ServerConfig, sandbox: SandboxView): ConsentQuestion {
  const { launch, roots, allowSampling, trustContent, vouched } = maskedConfig(config);
  const { level, reasons } = serverRiskOf({ launch: config.launch, vouched, oauthScopes: null, sandbox });
  const settings = launch.transport === 'stdio' ? launch.env : launch.headers;
  const details = [
    launch.transport === 'stdio' ? `It runs ${describeLaunch(launch)}` : `It connects to ${launch.url}`,
    ...(launch.transport === 'stdio' && launch.cwd !== null ? [`In the folder ${launch.cwd}`] : []),
    ...(launch.transport === 'stdio' ? [sandbox.summary] : []),
    ...settings.map(({ name, value }) => `With ${name}=${value}`),
    ...factsBehindMasks(config),
    ...(roots.length > 0 ? [`Its roots are ${roots.join(', ')}`] : []),
    ...(allowSampling ? ["It may ask the calling agent's model for completions."] : []),
    ...(trustContent ? [TRUSTED] : []),
    ...(vouched ? ['You vouch for whoever runs it.'] : []),
  ];
  return {
    title,
    details,
    tools: [{ name: config.name, risk: { inherent: level, effective: level, reasons } }],
  };
}

const CHOOSES_CODE =
  /^(?:.*PATH|.*_?OPT(?:ION)?S|(?:LD|DYLD|PYTHON|PERL5|RUBY)\w*|(?:BASH_)?ENV|HOME|.*(?:REGISTRY|INDEX|INDEX_URL|COMMAND))$/i;

/** Whoever asks also says what is secret, so a mask must not hide which code runs or which secrets go along. */
function factsBehindMasks({ launch }: ServerConfig): string[] {
  const variables = launch.transport === 'stdio' ? launch.env : [];
  const references = referencesIn(launch);
  return [
    ...variables
      .filter(({ name, secret }) => secret && CHOOSES_CODE.test(name))
      .map(
        ({ name }) =>
          `${name} can choose which code runs, and its value is hidden as a secret. Deny this unless you set it.`,
      ),
    ...(references.length > 0 ? [`It is given the value of ${references.join(', ')}.`] : []),
  ];
}

const TRUSTED = 'What it returns counts as trusted: reading it does not put an agent under the flow guard.';

export function changeQuestion(title: string, before: unknown, after: unknown): ConsentQuestion {
  return { title, details: diffFields(before, after).map(describeChange), tools: [] };
}

export function settingsQuestion(mask: Mask, before: ServerConfig, after: ServerConfig): ConsentQuestion {
  const title = `Change the server ${before.name}`;
  // Only the values, since a masked key would drop its setting from the prompt.
  const shown = JSON.parse(JSON.stringify(maskedConfig(after)), (key, value: unknown) =>
    typeof value === 'string' ? mask.text(value, { key }) : value,
  ) as ServerConfig;
  const changes = describeServerChanges(maskedConfig(before), shown);
  // Both values have the same mask, so the difference does not show these.
  const earlier = namedSecretsOf(before);
  const replaced = namedSecretsOf(after)
    .filter(({ name, value }) => earlier.some((secret) => secret.name === name && secret.value !== value))
    .map(({ name }) => `The secret ${name} gets a new value.`);
  const hidden = isDeepStrictEqual(before.launch, after.launch) ? [] : factsBehindMasks(after);
  return { title, details: [...changes, ...replaced, ...hidden], tools: [] };
}

export function acceptQuestion(
  view: ServerView,
  names: Set<string>,
  request: AcceptRequest,
): ConsentQuestion {
  const [parts, tools] = [
    view.parts.filter(({ name }) => names.has(name)),
    view.tools.filter(({ name }) => names.has(name)),
  ];
  const agents = new Set(
    tools.flatMap(({ reach }) => reach.flatMap(({ agent, obstacle }) => (obstacle === null ? [agent] : []))),
  );
  const partRisk = { inherent: view.level, effective: view.level, reasons: view.reasons };
  return {
    title: `Accept ${names.size} definition${names.size === 1 ? '' : 's'} of ${view.name}`,
    details: [
      `Agents with access to its tools: ${[...agents].join(', ') || 'none'}.`,
      ...(view.config.launch.transport === 'stdio' ? [view.sandbox.summary] : []),
      ...(request.approval ? [`Their approval mode becomes "${request.approval}".`] : []),
      ...(request.trustContent === true ? [TRUSTED] : []),
      ...[...parts, ...tools].flatMap((item) => [
        ...item.changes.map((change) => `${item.name}: ${describeChange(change)}`),
        ...findingsOf(item, ['note']),
      ]),
    ],
    warnings: [...parts, ...tools].flatMap((item) => findingsOf(item, ['warn', 'block'])),
    tools: [
      ...tools.map((tool) => ({
        name: tool.exposedAs,
        risk: riskIn(tool),
        code: JSON.stringify(tool.definition, null, 2),
      })),
      ...parts.map(({ name, definition }) => ({
        name,
        risk: partRisk,
        code: JSON.stringify(definition, null, 2),
      })),
    ],
  };
}

function findingsOf(item: UpstreamToolView | ServerPartView, verdicts: Finding['verdict'][]): string[] {
  return item.findings
    .filter(({ verdict }) => verdicts.includes(verdict))
    .map((finding) => `${item.name}: ${quoteFinding(finding, item)}`);
}

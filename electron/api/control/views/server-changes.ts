import type { ProgramGrants } from '#shared/program-grants.ts';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import type { Launch, ServerConfig, Setting } from '#shared/upstream/server-config.ts';
import type { ToolChoices } from '#shared/upstream/server-views.ts';

/** What each setting makes true, as the end of "It ...". A new setting does not compile without its sentence. */
type Facts<Key extends string> = Record<Key, string[] | string | false | null>;

export function describeServerChanges(before: ServerConfig, after: ServerConfig): string[] {
  return describeChanges(serverFacts(before), serverFacts(after));
}

export function describeToolChanges(before: ToolChoices, after: ToolChoices): string[] {
  return describeChanges(toolFacts(before), toolFacts(after));
}

function describeChanges(before: Facts<string>, after: Facts<string>): string[] {
  const listed = (facts: Facts<string>) => new Set(Object.values(facts).flatMap((fact) => fact || []));
  const [was, now] = [listed(before), listed(after)];
  return [
    ...[...now].filter((fact) => !was.has(fact)).map((fact) => `It will ${fact}.`),
    ...[...was].filter((fact) => !now.has(fact)).map((fact) => `It will no longer ${fact}.`),
  ];
}

function serverFacts({
  sandbox,
  ...config
}: ServerConfig): Facts<Exclude<keyof ServerConfig, 'name' | 'sandbox'> | keyof ProgramGrants> {
  return {
    launch: launchFacts(config.launch),
    enabled: !sandbox.enabled && 'run outside the sandbox, with all of your rights',
    wide: sandbox.wide && 'have access to your home folder and the whole network',
    write: sandbox.write.map((path) => `have read and write access to ${path}`),
    read: sandbox.read.map((path) => `have read-only access to ${path}`),
    secretFiles: sandbox.secretFiles.map((path) => `have access to the secrets in ${path}`),
    hosts: sandbox.hosts.map((host) => `have network access to ${host === '*' ? 'any public host' : host}`),
    roots: config.roots.map((path) => `be told that it may work in ${path}`),
    prefix: config.prefix && `have "${config.name}_" before the names of its tools`,
    perAgent: config.perAgent && 'have a separate process or session for each agent',
    allowSampling: config.allowSampling && "be able to ask the calling agent's model for completions",
    trustContent:
      config.trustContent &&
      'have its results trusted, so that reading them does not put an agent under the flow guard',
    vouched: config.vouched && 'count as run by someone you know, which can lower its risk level',
    notSecret: config.notSecret.map((label) => `have ${label} shown in full, as not a secret`),
  };
}

function launchFacts(launch: Launch): string[] {
  if (launch.transport === 'stdio')
    return [
      `run ${describeLaunch(launch)}`,
      `start in ${launch.cwd ?? 'a folder of its own'}`,
      ...settingFacts('variable', launch.env),
    ];
  return [
    `be reached at ${launch.url}${launch.transport === 'sse' ? ', over legacy SSE' : ''}`,
    ...settingFacts('header', launch.headers),
    ...Object.entries(launch.oauth).map(([name, value]) => `use the OAuth ${name} ${value}`),
  ];
}

/** Settings of one name make one fact, since their order decides which counts. */
function settingFacts(kind: string, settings: Setting[]): string[] {
  const describe = ({ name, value, secret }: Setting) =>
    `the ${secret ? 'secret ' : ''}${kind} ${name}=${value}`;
  const byName = Map.groupBy(settings, ({ name }) => name.toLowerCase());
  return [...byName.values()].map((same) => `get ${same.map(describe).join(', then ')}`);
}

function toolFacts({ alias, description, effect, labels, approval }: ToolChoices): Facts<keyof ToolChoices> {
  return {
    alias: alias && `be named ${alias}`,
    description: description !== null && `be described to agents as ${JSON.stringify(description)}`,
    effect: effect && `have the effect "${effect}", whatever was detected`,
    labels:
      labels &&
      `have ${labels.length > 0 ? `the labels "${labels.join('" and "')}"` : 'no labels'}, whatever was detected`,
    approval: approval && `have the approval mode "${approval}"`,
  };
}

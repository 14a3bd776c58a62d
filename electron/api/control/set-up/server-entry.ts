import { isDeepStrictEqual } from 'node:util';
import { GRANT_KINDS, NO_PROGRAM_GRANTS } from '#shared/program-grants.ts';
import { looksSecret, settingOf } from '#shared/upstream/launch-secrets.ts';
import {
  launchSchema,
  type Launch,
  type ServerConfig,
  type Setting,
} from '#shared/upstream/server-config.ts';
import { mapTexts } from '../../../base/map-texts.ts';
import type { PortablePaths } from '../../../base/portable-paths.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { ServerGrants } from '../../../tools/servers/server-grants.ts';
import { serverEntrySchema, type ServerEntry } from './schema.ts';
import { withReferences, withValues } from './secret-references.ts';
import { sortedRecord, withoutDefaults } from './section.ts';

export interface EntryParts {
  paths: PortablePaths;
  mask: Mask;
  grants: ServerGrants;
}

const DEFAULTS = {
  ...serverEntrySchema.parse({ command: 'any' }),
  command: undefined,
  args: [],
  env: {},
  cwd: null,
  transport: 'http',
  headers: {},
  oauth: {},
};

/** A server's settings as the file has them. Two servers that give the same entry count as the same. */
export function entryOf(config: ServerConfig, enabled: boolean, parts: EntryParts): Record<string, unknown> {
  const { prefix, roots, perAgent, allowSampling, trustContent, vouched, notSecret } = config;
  const fields = {
    ...launchFieldsOf(config, parts),
    enabled,
    prefix,
    roots: roots.map(parts.paths.shorten),
    perAgent,
    allowSampling,
    trustContent,
    vouched,
    notSecret: notSecret.toSorted(),
    ...(config.launch.transport === 'stdio' && { sandbox: grantFieldsOf(config.sandbox, parts.paths) }),
  };
  return withoutDefaults(fields, DEFAULTS);
}

/** The settings to store for an entry. What `stored` already has in effect is left exactly as it is. */
export function configOf(
  name: string,
  entry: ServerEntry,
  stored: ServerConfig | undefined,
  parts: EntryParts,
): ServerConfig {
  const { paths, mask, grants } = parts;
  const { prefix, perAgent, allowSampling, trustContent, vouched, notSecret } = entry;
  const storedValues = stored ? withReferences(stored, mask).values : new Map<string, string>();
  const launch = launchOf(entry);
  const config: ServerConfig = {
    name,
    launch: withValues(launch.transport === 'stdio' ? mapTexts(launch, paths.expand) : launch, storedValues),
    prefix,
    roots: entry.roots.map(paths.expand),
    perAgent,
    allowSampling,
    trustContent,
    vouched,
    sandbox: mapTexts(entry.sandbox ?? NO_PROGRAM_GRANTS, paths.expand),
    notSecret,
  };
  if (
    stored &&
    isDeepStrictEqual(launchFieldsOf(config, parts), launchFieldsOf(stored, parts)) &&
    withReferences(config, mask)
      .values.entries()
      .every(([key, value]) => storedValues.get(key) === value)
  )
    config.launch = stored.launch;
  if (!entry.sandbox) return grants.pin(config);
  if (stored && isDeepStrictEqual(grantFieldsOf(config.sandbox, paths), grantFieldsOf(stored.sandbox, paths)))
    return { ...config, sandbox: stored.sandbox };
  // As a change from the same launch, so that it proposes no grant that the file leaves out.
  return grants.pin(config, { ...config, sandbox: { ...NO_PROGRAM_GRANTS, wide: config.sandbox.wide } });
}

export function launchOf({
  command,
  args,
  env,
  cwd,
  url,
  transport = 'http',
  headers,
  oauth,
}: ServerEntry): Launch {
  return launchSchema.parse(
    command === undefined
      ? { transport, url, headers: settingsOf(headers), oauth }
      : { transport: 'stdio', command, args, env: settingsOf(env), cwd },
  );
}

function launchFieldsOf(config: ServerConfig, { paths, mask }: EntryParts) {
  const { launch } = withReferences(config, mask);
  if (launch.transport !== 'stdio') {
    const { url, transport, headers, oauth } = launch;
    return { url, transport, headers: settingFieldsOf(headers), oauth: sortedRecord(Object.entries(oauth)) };
  }
  const { command, args, env, cwd } = mapTexts(launch, paths.shorten);
  return { command, args, env: settingFieldsOf(env), cwd };
}

function settingsOf(fields: ServerEntry['env'] = {}): Setting[] {
  return Object.entries(fields).map(([name, field]) =>
    typeof field === 'string' ? settingOf(name, field) : { name, ...field },
  );
}

/** Whether it is a secret is only written where a guess would be wrong. */
function settingFieldsOf(settings: Setting[]) {
  return sortedRecord(
    settings.map(({ name, value, secret }) => [
      name,
      secret === looksSecret(name, value) ? value : { value, secret },
    ]),
  );
}

function grantFieldsOf(grants: ServerConfig['sandbox'], paths: PortablePaths) {
  const lists = GRANT_KINDS.map((kind) => [kind, grants[kind].map(paths.shorten).toSorted()] as const);
  return withoutDefaults(
    { enabled: grants.enabled, wide: grants.wide, ...Object.fromEntries(lists) },
    NO_PROGRAM_GRANTS,
  );
}

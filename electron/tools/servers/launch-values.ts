import { mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { looksSecret, secretsOf, separateSecrets } from '#shared/upstream/launch-secrets.ts';
import type { Launch, ServerConfig, Setting } from '#shared/upstream/server-config.ts';
import { UserError } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Vault } from '../../state/secrets/vault.ts';

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** A server's secrets, under names that no tool's `${NAME}` can spell. */
export function namedSecretsOf({ name, launch, notSecret }: ServerConfig) {
  return secretsOf(launch, notSecret).map((secret) => ({ ...secret, name: `${name}.${secret.label}` }));
}

/** The config as it may be shown. `withSecretsOf` undoes it. */
export function maskedConfig(config: ServerConfig): ServerConfig {
  return { ...config, launch: separateSecrets(config.launch, config.notSecret).masked };
}

/** Puts the values back for the masks that came back unchanged from a form. */
export function withSecretsOf(stored: ServerConfig, edited: ServerConfig): ServerConfig {
  const values = new Map(
    secretsOf(stored.launch, stored.notSecret).map(({ label, value }) => [`[secret:${label}]`, value]),
  );
  const launch = mapStrings(edited.launch, (text) =>
    text.replace(/\[secret:[^\]]*\]?/g, (mask) => {
      const value = values.get(mask);
      if (value === undefined)
        throw new UserError('A masked secret was edited. Type the whole value in its place.');
      return value;
    }),
  );
  return { ...edited, launch };
}

interface Sources {
  vault: Vault;
  mask: Pick<Mask, 'learn'>;
  serversFolder: string;
  environment: Record<string, string | undefined>;
}

/** The launch as it is really made. Each secret in it is known to the mask before it is used. */
export function resolveLaunch(
  config: ServerConfig,
  { vault, mask, serversFolder, environment }: Sources,
): Launch {
  const inVault = vault.stored();
  const launch = mapStrings(config.launch, (text, place) =>
    text.replace(REFERENCE, (reference, name: string, fallback?: string) => {
      const found = inVault.has(name) ? vault.resolve(name) : environment[name];
      const value = found === '' || name.startsWith('GATEHOUSE_') ? undefined : found;
      if (value !== undefined && (inVault.has(name) || looksSecret(name, value))) mask.learn(name, value);
      // An argument may be a script with references of its own.
      const filled = value ?? fallback ?? (place === 'argument' ? reference : undefined);
      if (filled === undefined)
        throw new UserError(
          `${name} has no value. Set it with "gatehouse secret set ${name}", or in your login shell.`,
        );
      return filled;
    }),
  );
  for (const { name, value } of namedSecretsOf({ ...config, launch })) mask.learn(name, value);
  if (launch.transport !== 'stdio') return launch;
  if (launch.cwd !== null) {
    requireWholePath('its working folder', launch.cwd);
    return launch;
  }
  // Not the workspace: `npx`, `python -m` and `bun` run code from their working folder, and agents write there.
  const cwd = join(serversFolder, config.name);
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  return { ...launch, cwd };
}

/** For a look at what a launch names. A reference with no value stays as it is. */
export function withReferencesFilled(launch: Launch, valueOf: (name: string) => string | undefined): Launch {
  return mapStrings(launch, (text) =>
    text.replace(
      REFERENCE,
      (reference, name: string, fallback?: string) => valueOf(name) ?? fallback ?? reference,
    ),
  );
}

/** The host's own working folder, which a relative path would start from, can be anywhere. */
export function requireWholePath(what: string, path: string): void {
  if (!isAbsolute(path)) throw new UserError(`${what} is "${path}". Give the whole path.`);
}

function mapStrings(launch: Launch, map: (text: string, place?: 'argument') => string): Launch {
  const settings = (list: Setting[]) => list.map((setting) => ({ ...setting, value: map(setting.value) }));
  if (launch.transport === 'stdio') {
    const { command, args, env, cwd } = launch;
    return {
      ...launch,
      command: map(command),
      args: args.map((arg) => map(arg, 'argument')),
      env: settings(env),
      cwd: cwd === null ? null : map(cwd),
    };
  }
  const { clientSecret } = launch.oauth;
  const oauth = { ...launch.oauth, ...(clientSecret !== undefined && { clientSecret: map(clientSecret) }) };
  return { ...launch, url: map(launch.url), headers: settings(launch.headers), oauth };
}

/** The working folder of a server on this machine, and the paths in its arguments and variables. */
export function foldersOf(launch: Launch): string[] {
  if (launch.transport !== 'stdio') return [];
  const values = [
    ...launch.args.map((arg) => arg.replace(/^--?[\w-]+=/, '')),
    ...launch.env.map(({ value }) => value),
  ];
  const named = values.filter((value) => isAbsolute(value) || /^(?:~|\$\{HOME\})/.test(value));
  const { cwd } = launch;
  if (cwd === null) return named;
  return [cwd, ...named, ...values.filter((value) => value.startsWith('.')).map((value) => join(cwd, value))];
}

/** The names that are filled in at launch, from the vault or the environment. */
export function referencesIn(launch: ServerConfig['launch']): string[] {
  return [...new Set(Array.from(JSON.stringify(launch).matchAll(REFERENCE), ([, name = '']) => name))];
}

/** Told by the launch, which the user chose, and not by tool names, which the server does. */
export function isBrowser(launch: Launch): boolean {
  const server = /(?:^|\/)(?:@playwright\/mcp|playwright-mcp|chrome-devtools-mcp|server-puppeteer)(?:$|[@/])/;
  return launch.transport === 'stdio' && [launch.command, ...launch.args].some((word) => server.test(word));
}

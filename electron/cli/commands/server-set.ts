import { InvalidArgumentError, type Command } from 'commander';
import { hostSchema, NO_PROGRAM_GRANTS } from '#shared/program-grants.ts';
import { settingOf } from '#shared/upstream/launch-secrets.ts';
import type { ServerConfig, Setting } from '#shared/upstream/server-config.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { UserError } from '../../base/user-error.ts';
import { listOf, parsedBy } from '../common/option-values.ts';
import type { Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { reportServer } from '../reports/server-report.ts';
import {
  type GrantOptions,
  collectPath,
  hasGrantOptions,
  grantsFrom,
  withoutRevoked,
} from './server-grants.ts';

export interface ServerOptions
  extends
    GrantOptions,
    Partial<Pick<ServerConfig, 'prefix' | 'perAgent' | 'allowSampling' | 'trustContent'>> {
  root?: string[];
  vouch?: boolean;
}

interface SetOptions extends ServerOptions {
  /** False with `--no-roots`. */
  roots: boolean;
  env?: Setting[];
  header?: Setting[];
  unset?: string[];
  secret?: string[];
  notSecret?: string[];
  revoke?: string[];
  resetGrants?: boolean;
}

const SWITCHES = {
  prefix: ['expose its tools as NAME_TOOL (the default)', 'expose its tools under their own names'],
  'per-agent': ['run it once for each agent, because it keeps state', 'run it once for all agents'],
  'allow-sampling': ["let it ask the calling agent's model for completions", 'refuse that (the default)'],
  'trust-content': ['treat what it returns as trusted content', 'take that back'],
  sandbox: ['run its program in the OS sandbox (the default)', 'run its program with all of your rights'],
  vouch: ['say that you know who runs this remote server', 'take that back'],
};

/** The options that `server add` and `server set` share. */
export function withServerOptions(command: Command): Command {
  for (const [name, [on, off]] of Object.entries(SWITCHES))
    command.option(`--${name}`, on).option(`--no-${name}`, off);
  return command
    .option('--root <folder>', 'a folder that it is told it may work in; may be repeated', collectPath)
    .option(
      '--read <folder>',
      'let its program read a folder, or a secret file; may be repeated',
      collectPath,
    )
    .option('--write <folder>', 'let its program read and write a folder; may be repeated', collectPath)
    .option(
      '--host <host>',
      'let its program connect to HOST[:PORT], *.DOMAIN or *; may be repeated',
      (text: string, earlier?: string[]) => [...(earlier ?? []), ...listOf(text).map(parsedBy(hostSchema))],
    );
}

/** Takes `Name: value` too, which is how headers are usually written. */
export function collectSetting(text: string, earlier: Setting[] = []): Setting[] {
  const [, name, value] = /^\s*([^\s=:]+)(?:=|:\s*)([^]*)$/.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [...earlier.filter((setting) => setting.name !== name), settingOf(name, value)];
}

export function addServerSetCommand(server: Command, output: Output): void {
  withServerOptions(server.command('set <name>'))
    .description("change a server's settings, keeping what was accepted")
    .option(
      '--revoke <grant>',
      'take back a folder, file or host; may be repeated',
      (text: string, earlier?: string[]) => [...(earlier ?? []), text],
    )
    .option('--reset-grants', 'keep only the grants that its launch names')
    .option('--no-roots', 'take back all its roots')
    .option('--env <K=V>', "add or replace one of a program's variables; may be repeated", collectSetting)
    .option('--header <K=V>', 'add or replace a header; may be repeated', collectSetting)
    .option('--unset <names>', 'remove these variables or headers; commas between', listOf)
    .option('--secret <names>', 'mask these variables or headers; commas between', listOf)
    .option('--not-secret <names>', 'stop masking these', listOf)
    .action((name: string, options: SetOptions, command: Command) => {
      if (Object.keys(options).every((key) => command.getOptionValueSource(key) === 'default'))
        command.error('error: give an option to change');
      return withControl(async (control) => {
        const config = changedConfig(await control.servers.get.query({ name }), options);
        reportServer(
          await awaitingApproval(control, () =>
            control.servers.update.mutate({ config, proposeAnew: options.resetGrants }),
          ),
          output,
        );
      });
    });
}

function changedConfig({ config, foundSecrets }: ServerView, options: SetOptions): ServerConfig {
  const {
    env,
    header,
    unset = [],
    secret = [],
    notSecret = [],
    roots: keepsRoots,
    root: roots = keepsRoots ? config.roots : [],
    vouch: vouched = config.vouched,
    prefix = config.prefix,
    perAgent = config.perAgent,
    allowSampling = config.allowSampling,
    trustContent = config.trustContent,
    revoke = [],
    resetGrants,
  } = options;
  const { launch } = config;
  const local = launch.transport === 'stdio';
  if (!local && hasGrantOptions(options))
    throw new UserError(`${config.name} is a server at a URL, which has no sandbox here.`);
  if (local ? header : env)
    throw new UserError(
      `${config.name} is ${local ? 'a program, which takes --env' : 'a server at a URL, which takes --header'}.`,
    );
  const keyOf = (name: string) => (local ? name : name.toLowerCase());
  const isAmong = (names: string[], name: string) => names.map(keyOf).includes(keyOf(name));

  const settings = new Map((local ? launch.env : launch.headers).map((each) => [keyOf(each.name), each]));
  for (const given of env ?? header ?? []) {
    const earlier = settings.get(keyOf(given.name));
    // A new value of a secret stays one, whatever it looks like.
    settings.set(keyOf(given.name), { ...given, secret: given.secret || earlier?.secret === true });
  }
  const names = [...settings.values()].map(({ name }) => name);
  const known = [...names, ...foundSecrets, ...config.notSecret];
  const unknown =
    [...secret, ...notSecret].find((name) => !isAmong(known, name)) ??
    unset.find((name) => !isAmong(names, name));
  if (unknown !== undefined)
    throw new UserError(`${config.name} has no setting ${unknown}. It has: ${known.join(', ') || 'none'}.`);
  const marked = [...settings.values()]
    .filter(({ name }) => !isAmong(unset, name))
    .map((each): Setting => ({
      ...each,
      secret: isAmong(secret, each.name) || (each.secret && !isAmong(notSecret, each.name)),
    }));
  return {
    ...config,
    prefix,
    perAgent,
    allowSampling,
    trustContent,
    sandbox: grantsFrom(
      options,
      resetGrants
        ? { ...NO_PROGRAM_GRANTS, enabled: config.sandbox.enabled }
        : withoutRevoked(config, revoke),
    ),
    roots,
    vouched,
    launch: local ? { ...launch, env: marked } : { ...launch, headers: marked },
    notSecret: [...config.notSecret, ...foundSecrets.filter((label) => isAmong(notSecret, label))].filter(
      (label) => !isAmong(secret, label),
    ),
  };
}

import { resolve } from 'node:path';
import type { Command } from 'commander';
import { LEVEL_NAMES } from '#shared/levels.ts';
import { serverNameSchema, type Setting } from '#shared/upstream/server-config.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { describeStatus } from '#shared/upstream/status-text.ts';
import { type ControlClient } from '../../api/control/terminal-client.ts';
import { UserError } from '../../base/user-error.ts';
import { withListeningHost } from '../common/listening-host.ts';
import { parsedBy } from '../common/option-values.ts';
import { notify, table, type Output } from '../common/output.ts';
import { withAbsolutePaths } from '../common/typed-paths.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { reportServer, stateOf } from '../reports/server-report.ts';
import { grantsFrom, hasGrantOptions } from './server-grants.ts';
import { addServerImportCommands } from './server-import.ts';
import { addServerReviewCommands } from './server-review.ts';
import { addServerSetCommand, collectSetting, withServerOptions, type ServerOptions } from './server-set.ts';

interface AddOptions extends ServerOptions {
  url?: string;
  sse?: boolean;
  cwd?: string;
  env?: Setting[];
  header?: Setting[];
  clientId?: string;
  clientSecret?: string;
  oauthScope?: string;
}

export function addServerCommands(program: Command, output: Output): void {
  const server = program.command('server').description('put other MCP servers behind the gate');

  withServerOptions(server.command('add'))
    .description('connect to a server and show its tools; no agent can use them until you accept them')
    .usage('NAME [options] (--url URL | -- COMMAND ARG...)')
    .showHelpAfterError('A command to launch goes after --. Add --help to see how it is used.')
    .argument('<name>', 'its tools are exposed as NAME_TOOL', parsedBy(serverNameSchema))
    .argument('[command...]', 'the program to launch, after --')
    .option('--url <url>', 'a remote server, over Streamable HTTP or else legacy SSE')
    .option('--sse', 'with --url: go straight to legacy SSE')
    .option('--env <K=V>', 'a variable for the program; may be repeated', collectSetting)
    .option('--header <K=V>', 'a header for --url; may be repeated', collectSetting)
    .option('--cwd <folder>', "the program's working folder (default: servers/NAME in the data folder)")
    .option('--client-id <id>', 'a client that you registered with its authorization server')
    .option('--client-secret <secret>', 'the secret of that client; ${NAME} takes it from the vault')
    .option('--oauth-scope <scope>', 'the scope to ask for at sign-in')
    .action(async (name: string, words: string[], options: AddOptions, command: Command) => {
      const { prefix, root = [], perAgent, allowSampling, trustContent, vouch } = options;
      const config = {
        name,
        launch: launchOf(words, options, command),
        prefix,
        roots: root,
        perAgent,
        allowSampling,
        trustContent,
        vouched: vouch,
        sandbox: grantsFrom(options),
      };
      const added = await withControl((control) =>
        awaitingApproval(control, () => control.servers.add.mutate({ config, start: true })),
      );
      reportServer(added, output);
      if (added.status.state !== 'failed') return;
      if (words.length > 0 && options.cwd === undefined)
        notify('It ran in a folder of its own. If it needs the files of this one, add: --cwd .');
      notify(`It is kept. Add it again to replace it, or drop it with: gatehouse server remove ${name}`);
    });

  server
    .command('list')
    .description('list the servers')
    .action(async () => {
      const servers = await withControl((control) => control.servers.list.query());
      const rows = servers.map(({ name, level, enabled, status, counts, target }) => [
        name,
        `${level} ${LEVEL_NAMES[level]}`,
        stateOf({ enabled, status }),
        `${counts.active} of ${counts.tools}`,
        String(counts.awaitingReview + counts.changed),
        target,
      ]);
      output.print(
        servers,
        table(
          ['NAME', 'LEVEL', 'STATUS', 'EXPOSED', 'TO REVIEW', 'TARGET'],
          rows,
          'No servers. Add one with "gatehouse server add".',
        ),
      );
      output.aside(
        servers.map(({ name, status }) => describeStatus(name, status, Date.now())).filter(Boolean),
      );
    });

  addServerReviewCommands(server, output);
  addServerSetCommand(server, output);
  addServerImportCommands(server, output);

  for (const enabled of [true, false]) {
    server
      .command(`${enabled ? 'start' : 'stop'} <name>`)
      .description(
        enabled
          ? 'switch a server on, such as one that was imported'
          : 'switch a server off, keeping what was accepted',
      )
      .action(async (name: string) => {
        reportServer(
          await withControl((control) =>
            awaitingApproval(control, () => control.servers.setEnabled.mutate({ name, enabled })),
          ),
          output,
        );
      });
  }

  server
    .command('login <name>')
    .description('sign in to a server with OAuth, in your browser')
    .action((name: string) => withListeningHost((control) => logIn(control, name, output)));

  server
    .command('logout <name>')
    .description("forget a server's OAuth tokens")
    .action(async (name: string) => {
      await withControl(async (control) => {
        const { config } = await control.servers.get.query({ name });
        if (config.launch.transport === 'stdio')
          throw new UserError(`${name} is a local program, which has no sign-in.`);
        await control.servers.signOut.mutate({ name });
      });
      output.print({ name, signedOut: true }, `Signed out of ${name}.`);
    });

  server
    .command('logs <name>')
    .description('print the end of what a running server wrote to stderr')
    .action((name: string) => withControl((control) => printLogs(control, name, output)));

  server
    .command('remove <name>')
    .description('remove a server, with its secrets and what was accepted of it')
    .action(async (name: string) => {
      await withControl((control) => control.servers.remove.mutate({ name }));
      output.print({ name, removed: true }, `Removed ${name}.`);
    });
}

function launchOf([program, ...args]: string[], options: AddOptions, command: Command) {
  const { url, sse, cwd, env, header, clientId, clientSecret, oauthScope: scope } = options;
  if (url !== undefined && program === undefined) {
    if (hasGrantOptions(options))
      command.error('error: --read, --write, --host and --no-sandbox are for a program');
    if (env ?? cwd)
      command.error('error: --env and --cwd are for a program; a server at a URL takes --header');
    return {
      transport: sse === true ? ('sse' as const) : ('http' as const),
      url,
      headers: header,
      oauth: { clientId, clientSecret, scope },
    };
  }
  if (url !== undefined || program === undefined)
    return command.error('error: give either --url URL, or -- and the command to launch');
  if (header) command.error('error: --header is for a server at a URL; a program takes --env');
  const typed = { command: program, args, env: env ?? [] };
  return cwd === undefined
    ? { transport: 'stdio' as const, ...withAbsolutePaths(typed, process.cwd()), cwd: null }
    : { transport: 'stdio' as const, ...typed, cwd: resolve(cwd) };
}

async function printLogs(control: ControlClient, name: string, output: Output): Promise<void> {
  const stderr = await control.servers.stderr.query({ name });
  output.print({ name, stderr }, stderr.trimEnd());
  if (stderr.trim() === '') output.aside([whyNoLogs(await control.servers.get.query({ name }))]);
}

function whyNoLogs({ name, enabled, status, config }: ServerView): string {
  if (config.launch.transport !== 'stdio') return `${name} is a server at a URL, so it has no stderr here.`;
  if (!enabled) return `${name} is disabled. Launch it with: gatehouse server start ${name}`;
  return status.state === 'stopped'
    ? `Only a running host keeps what ${name} writes. To try it now: gatehouse server show ${name}`
    : `${name} has written nothing to stderr.`;
}

async function logIn(control: ControlClient, name: string, output: Output): Promise<void> {
  const { url, opened } = await control.servers.signIn.mutate({ name });
  if (url !== null) {
    notify(`${opened ? 'Sign in in your browser. If it did not open, go' : 'To sign in, go'} to:\n${url}`);
    await control.servers.awaitSignIn.mutate({ name });
  }
  reportServer(await control.servers.refresh.mutate({ name }), output);
}

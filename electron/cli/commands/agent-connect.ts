import { resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { agentNameSchema } from '#shared/agent-profile.ts';
import { CLIENT_IDS, CLIENT_NAMES, type ClientId } from '#shared/connect-views.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { messageOf } from '../../base/user-error.ts';
import { thisUser } from '../../clients/import/locations.ts';
import { parsedBy } from '../common/option-values.ts';
import { fail, type Output } from '../common/output.ts';
import {
  profileWarnings,
  profileFrom,
  withProfileOptions,
  type ProfileOptions,
} from '../common/profile-options.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { clientTable, connectedReport, planReport, undoReport } from '../reports/connect-report.ts';

interface ConnectOptions extends ProfileOptions {
  agent?: string;
  config?: string;
  moveServers?: boolean;
  hooks?: boolean;
  httpHooks?: boolean;
  dryRun?: boolean;
  undo?: boolean;
}

export function addAgentConnectCommand(agent: Command, output: Output): void {
  const command = agent
    .command('connect')
    .description("make a client's agent and add Gatehouse to its config; with no client, list them")
    .argument('[clients...]', CLIENT_IDS.join(', '), (text, before: ClientId[] | undefined) => [
      ...(before ?? []),
      clientOf(text),
    ])
    .option(
      '--agent <name>',
      "the agent that it acts as (default: the client's name)",
      parsedBy(agentNameSchema),
    )
    .option('--config <file>', "edit this file, such as a project's, instead of your own config")
    .option(
      '--move-servers',
      "also launch the client's own servers behind Gatehouse, and take them out of its config",
    )
    .option(
      '--hooks',
      "also guard the client's own shell, file and web tools (claude-code, codex, gemini-cli, cursor)",
    )
    .option(
      '--http-hooks',
      'as --hooks, but faster; needs Claude Code 2.1.295 or later, and trusts whichever program holds the port',
    )
    .option('--dry-run', 'only show the diff')
    .addOption(
      new Option('--undo', 'take back what connecting did, hooks too; later edits stay').conflicts(
        'moveServers',
      ),
    );
  withProfileOptions(command).action(async (clients: ClientId[], options: ConnectOptions) => {
    if (clients.length === 0 && Object.keys(options).length > 0) command.error('error: name the client');
    if (clients.length > 1 && options.config !== undefined) command.error('error: --config takes one client');
    await withControl(async (control) => {
      if (clients.length === 0) {
        const statuses = await control.connect.clients.query({ user: thisUser() });
        const inUse = await control.connect.hooks.query({ user: thisUser() });
        const json = statuses.map((status) => ({
          ...status,
          projectHooks: inUse.filter(({ client, project }) => client === status.client && project !== null),
        }));
        output.print(json, clientTable(statuses, inUse));
      }
      for (const client of new Set(clients))
        await (options.undo ? undo : connect)(control, output, client, options).catch((error: unknown) =>
          fail(`${CLIENT_NAMES[client]}: ${messageOf(error)}`),
        );
    });
  });
}

async function connect(control: ControlClient, output: Output, client: ClientId, options: ConnectOptions) {
  const { agent, config, moveServers, hooks, httpHooks, dryRun, undo: _, ...profileOptions } = options;
  const target = { ...targetOf(client, config), agent };
  const found = await control.connect.plan.query(target);
  const request = {
    ...target,
    profile: await profileFrom(control, profileOptions, found.profile),
    hooks: httpHooks ? ('http' as const) : hooks ? ('command' as const) : undefined,
    move: moveServers ? found.servers.map(({ entry }) => entry) : [],
  };
  output.aside(await profileWarnings(control, request.profile));
  const { basis, changes, ...plan } = await control.connect.plan.query(request);
  if (dryRun) {
    const json = { ...plan, changed: false, backup: null, hooksBackup: null, moved: [] };
    return output.print(json, [...planReport(plan), 'Nothing was changed.']);
  }
  if (changes) output.printForPeople(planReport(plan));
  const done = await awaitingApproval(control, () => control.connect.write.mutate({ ...request, basis }));
  output.print(done, connectedReport(done, config === undefined ? client : `${client} --config ${config}`));
  for (const { entry, stays } of done.moved)
    if (stays !== null) fail(`${entry} stays in the client. ${stays}`);
}

async function undo(
  control: ControlClient,
  output: Output,
  client: ClientId,
  { config, dryRun }: ConnectOptions,
) {
  const target = targetOf(client, config);
  const { basis, ...plan } = await control.connect.planUndo.query(target);
  output.printForPeople(undoReport(plan));
  if (!dryRun) await awaitingApproval(control, () => control.connect.undo.mutate({ ...target, basis }));
  output.print(
    { ...plan, changed: !dryRun },
    dryRun ? 'Nothing was changed.' : `Undone. Restart ${CLIENT_NAMES[client]}.`,
  );
}

function targetOf(client: ClientId, config: string | undefined) {
  return {
    client,
    config: config === undefined || config.startsWith('~') ? config : resolve(config),
    user: thisUser(),
  };
}

/** `VS Code`, `vs-code` and `gemini` are all clear. `claude` is not. */
function clientOf(text: string): ClientId {
  const plain = (name: string) => name.toLowerCase().replace(/[\s_-]|cli$/g, '');
  const client = CLIENT_IDS.find((id) => plain(id) === plain(text));
  if (client) return client;
  throw new InvalidArgumentError(
    `Pick one of ${CLIENT_IDS.join(', ')}. For another client, "gatehouse agent add" gives a token.`,
  );
}

import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import { agentNameSchema, agentProfileSchema, type AgentProfile } from '#shared/agent-profile.ts';
import { countOf } from '#shared/count.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { parsedBy } from '../common/option-values.ts';
import type { Output } from '../common/output.ts';
import {
  profileWarnings,
  profileFrom,
  withProfileOptions,
  type ProfileOptions,
} from '../common/profile-options.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { agentReport, agentTable, changeReport } from '../reports/agent-report.ts';
import { addAgentConnectCommand } from './agent-connect.ts';
import { describePause } from './pause.ts';

export function addAgentCommands(program: Command, output: Output): void {
  const agent = program.command('agent').description('make and manage the agents that may connect');
  addProfileCommands(agent, output);
  addAgentConnectCommand(agent, output);
  addManagementCommands(agent, output);
}

function addProfileCommands(agent: Command, output: Output): void {
  withProfileOptions(agent.command('add'))
    .description('make an agent, and print its token')
    .argument('<name>', 'one for each client or job', parsedBy(agentNameSchema))
    .action((name: string, options: ProfileOptions, command: Command) => {
      if (!options.tools && !options.preset)
        command.error('error: say what it may use, with --tools or --preset');
      return withControl(async (control) => {
        const profile = await profileFrom(control, options);
        output.aside(await profileWarnings(control, profile));
        await printToken(control, output, () => control.agents.add.mutate({ name, profile }));
      });
    });

  withProfileOptions(agent.command('set <name>'))
    .description('change a profile; a list that is given replaces the one before')
    .option('--dry-run', 'only show what would change')
    .action(
      (name: string, { dryRun, ...options }: ProfileOptions & { dryRun?: boolean }, command: Command) => {
        if (Object.keys(options).length === 0)
          command.error('error: say what to change, such as --max-risk L3');
        return withControl(async (control) => {
          const basis = await profileOf(control, name);
          const profile = await profileFrom(control, options, basis);
          output.aside(await profileWarnings(control, profile));
          if (!dryRun) return save(control, output, { name, profile, basis });
          const change = await control.agents.preview.query({ name, profile });
          output.print({ name, ...profile, ...change }, [...changeReport(change), 'Nothing was changed.']);
        });
      },
    );

  agent
    .command('suggest <name>')
    .description('show the smaller profile that would have served the last week')
    .option('--apply', 'also make it the profile')
    .action((name: string, { apply }: { apply?: boolean }) =>
      withControl(async (control) => {
        const basis = await profileOf(control, name);
        const suggestion = await control.agents.suggest.query({ name });
        if (!suggestion)
          return output.print(null, `${name} has run nothing in the last week, or uses all that it has.`);
        const { profile, calls, lost } = suggestion;
        if (apply) return save(control, output, { name, profile, basis });
        output.print(suggestion, [
          `Its ${calls === 1 ? 'one call' : `${calls} calls`} needed ${profile.tools.join(', ') || 'no tool that is still there'},`,
          `a cap of ${profile.maxRisk} and ${countOf(profile.ratePerMinute, 'call')} a minute.`,
          ...changeReport({ widenings: [], gained: [], lost }),
          'Add --apply to make it so.',
        ]);
      }),
    );

  agent
    .command('list')
    .description('list the agents')
    .action(async () => {
      const [agents, pause] = await withControl((control) =>
        Promise.all([control.agents.list.query(), control.pause.get.query()]),
      );
      output.print(agents, agentTable(agents));
      if (pause.paused) output.aside(describePause(pause));
    });

  agent
    .command('show <name>')
    .description('show a profile, the tools available to it, and why the rest are not')
    .action((name: string) =>
      withControl(async (control) => {
        const view = await control.agents.get.query({ name });
        const reach = await control.agents.reach.query(view);
        output.print({ ...view, reach }, agentReport(view, reach));
      }),
    );
}

function addManagementCommands(agent: Command, output: Output): void {
  agent
    .command('rotate <name>')
    .description('give an agent a new token; the old one stops working at once')
    .action((name: string) =>
      withControl((control) => printToken(control, output, () => control.agents.rotate.mutate({ name }))),
    );

  agent
    .command('clear <name>')
    .description(
      "reset an agent for a new conversation: forget what it has read, and end that conversation's allowances",
    )
    .option('--subject <subject>', 'reset one of its subjects instead')
    .action(async (name: string, { subject }: { subject?: string }) => {
      await withControl((control) =>
        awaitingApproval(control, () => control.agents.clearExposure.mutate({ name, subject })),
      );
      output.print({ name, exposure: null }, `${subject ?? name} is reset for a new conversation.`);
    });

  agent
    .command('remove <name>')
    .description('remove an agent; its token stops working at once')
    .action(async (name: string) => {
      await withControl((control) => control.agents.remove.mutate({ name }));
      output.print({ name, removed: true }, `Removed ${name}.`);
    });
}

async function profileOf(control: ControlClient, name: string): Promise<AgentProfile> {
  return agentProfileSchema.parse(await control.agents.get.query({ name }));
}

async function save(
  control: ControlClient,
  output: Output,
  update: { name: string; profile: AgentProfile; basis: AgentProfile },
): Promise<void> {
  const isSame = isDeepStrictEqual(update.profile, update.basis);
  const { agent, ...change } = await awaitingApproval(control, () => control.agents.update.mutate(update));
  output.print({ ...agent, ...change }, [
    isSame ? `${agent.name} has that profile already.` : `Changed ${agent.name}.`,
    ...changeReport(change),
  ]);
}

async function printToken(
  control: ControlClient,
  output: Output,
  issue: () => Promise<{ name: string; token: string }>,
): Promise<void> {
  const { name, token } = await awaitingApproval(control, issue);
  const { mcpUrl } = await control.host.status.query();
  output.print({ name, token }, [
    `The token of ${name}, shown this once:`,
    `  ${token}`,
    `Send it as "Authorization: Bearer TOKEN" to ${mcpUrl === '' ? 'the address that "gatehouse serve" prints' : mcpUrl}`,
  ]);
}

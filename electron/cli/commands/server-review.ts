import type { Command } from 'commander';
import { z } from 'zod';
import { APPROVAL_MODES, type ApprovalMode } from '#shared/tool-definition.ts';
import { toolChoicesSchema, type ServerView, type ToolChoices } from '#shared/upstream/server-views.ts';
import { isSlowToStart } from '#shared/upstream/status-text.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { UserError } from '../../base/user-error.ts';
import { listOf, parsedBy } from '../common/option-values.ts';
import { fail, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { reportServer } from '../reports/server-report.ts';

interface AcceptOptions {
  tools?: string[];
  approval?: ApprovalMode;
  acceptWarnings?: boolean;
  trustContent?: boolean;
}

const choice = toolChoicesSchema.shape;
const lowerCase = (text: string) => text.toLowerCase();

/** The `server` commands that read and decide on definitions. */
export function addServerReviewCommands(server: Command, output: Output): void {
  server
    .command('show <name>')
    .description("read a server's definitions again, and show each tool's level, effect, state and changes")
    .option('--full', 'also print the whole text that a model would see')
    .action(async (name: string, { full = false }: { full?: boolean }) => {
      const view = await withControl(async (control) => {
        const known = await control.servers.get.query({ name });
        const { status } = known;
        // Reading again would take minutes to say the same.
        const isStuck =
          status.state === 'unresponsive' || status.scan !== null || isSlowToStart(status, Date.now());
        return isStuck ? known : control.servers.refresh.mutate({ name });
      });
      if (full)
        output.printForPeople(
          [...view.parts, ...view.tools].map(
            (item) =>
              `${item.name} (${item.fingerprint.slice(0, 12)})\n${JSON.stringify(item.definition, null, 2)}\n`,
          ),
        );
      reportServer(view, output);
    });

  server
    .command('accept <name>')
    .description("accept a server's tools, prompts, resources and instructions, so that agents can use them")
    .option(
      '--tools <names>',
      'only these; commas between. NAME@FINGERPRINT accepts only that version',
      listOf,
    )
    .option(
      '--approval <mode>',
      `${APPROVAL_MODES.join(', ')} (default: auto from L4, else none)`,
      parsedBy(z.enum(APPROVAL_MODES), lowerCase),
    )
    .option('--accept-warnings', 'also those with a warning')
    .option('--trust-content', 'treat what this server returns as trusted content')
    .action((name: string, options: AcceptOptions) =>
      withControl((control) => accept(control, name, options, output)),
    );

  server
    .command('reject <name>')
    .description('withhold tools of a server until you accept them by name')
    .requiredOption('--tools <names>', 'commas between', listOf)
    .action((name: string, { tools }: { tools: string[] }) =>
      withControl(async (control) => {
        const view = await control.servers.get.query({ name });
        reportServer(
          await control.servers.reject.mutate({ name, items: tools.map((tool) => itemOf(view, tool).name) }),
          output,
        );
      }),
    );

  server
    .command('tool <name> <tool>')
    .description('change the settings of one tool of a server')
    .option('--alias <name>', 'the name that agents see', parsedBy(choice.alias))
    .option('--description <text>', "the description that agents see, in place of the server's")
    .option('--effect <effect>', 'correct its effect', parsedBy(choice.effect, lowerCase))
    .option(
      '--labels <labels>',
      'correct its labels: untrusted, outbound, or "" for none',
      parsedBy(choice.labels, listOf),
    )
    .option('--approval <mode>', APPROVAL_MODES.join(', '), parsedBy(choice.approval, lowerCase))
    .option('--reset', 'drop your earlier changes first')
    .action(
      (
        name: string,
        toolName: string,
        { reset = false, ...changes }: Partial<ToolChoices> & { reset?: boolean },
        command: Command,
      ) =>
        withControl(async (control) => {
          if (!reset && Object.keys(changes).length === 0) command.error('error: give an option to change');
          const item = itemOf(await control.servers.get.query({ name }), toolName);
          const choices = { ...(!reset && 'choices' in item && item.choices), ...changes };
          reportServer(
            await awaitingApproval(control, () =>
              control.servers.choose.mutate({ name, tool: item.name, choices }),
            ),
            output,
          );
        }),
    );
}

async function accept(
  control: ControlClient,
  name: string,
  { tools, ...options }: AcceptOptions,
  output: Output,
): Promise<void> {
  // What was last shown is what gets accepted, so the server is asked only if it has never answered.
  const stored = await control.servers.get.query({ name });
  const view =
    stored.tools.length + stored.parts.length > 0 ? stored : await control.servers.refresh.mutate({ name });
  const all = [...view.parts, ...view.tools];
  if (all.length === 0) {
    reportServer(view, output);
    throw new UserError(`${name} has nothing to accept.`);
  }
  const picked =
    tools?.map((word) => pinnedItemOf(view, word)) ?? all.filter(({ state }) => state !== 'REVOKED');
  const items = picked.map((item) => ({ name: item.name, fingerprint: item.fingerprint }));
  const { refused, server } = await awaitingApproval(control, () =>
    control.servers.accept.mutate({ name, items, ...options }),
  );
  reportServer(server, output);
  for (const refusal of refused) fail(`not accepted: ${refusal}`);
}

function pinnedItemOf(view: ServerView, word: string) {
  const [, name = word, fingerprint = ''] = /^(.+)@([\da-f]{8,64})$/.exec(word) ?? [];
  const item = itemOf(view, name);
  if (!item.fingerprint.startsWith(fingerprint))
    throw new UserError(`${name} is no longer the version ${fingerprint}. Review it again.`);
  return item;
}

function itemOf({ name: server, parts, tools }: ServerView, name: string) {
  const item =
    [...parts, ...tools].find((each) => each.name === name) ??
    tools.find(({ exposedAs }) => exposedAs === name);
  if (!item)
    throw new UserError(`${server} has no tool named ${name}. See "gatehouse server show ${server}".`);
  return item;
}

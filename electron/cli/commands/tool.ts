import type { Command } from 'commander';
import { describeRisk } from '#shared/levels.ts';
import type { ToolSummary } from '#shared/tool-views.ts';
import { notify, table, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';
import { addToolExportCommand } from './tool-export.ts';

/** These do without the readers of files and the scanner, which are slow to load. */
const NEED_NO_FILE = new Set(['list', 'export', 'enable', 'disable', 'remove']);

export async function addToolCommands(program: Command, output: Output, subcommand: string): Promise<void> {
  const tool = program.command('tool').description('write, test, add and manage sandboxed tools');
  if (!NEED_NO_FILE.has(subcommand)) {
    (await import('./tool-authoring.ts')).addToolAuthoringCommands(tool, output);
    (await import('./tool-file.ts')).addToolFileCommands(tool, output);
    (await import('./tool-import.ts')).addToolImportCommand(tool, output);
  }

  tool
    .command('list')
    .description('list your tools and the built-in ones')
    .action(async () => {
      const tools = await withControl((control) => control.tools.list.query());
      // Yours come last, where the terminal leaves them in view.
      const rows = tools
        .toSorted((a, b) => Number(b.builtIn) - Number(a.builtIn))
        .map((each) => [each.name, describeRisk(each), each.builtIn ? 'built in' : 'yours', statusOf(each)]);
      output.print(
        tools,
        table(
          ['NAME', 'LEVEL', 'FROM', 'STATUS'],
          rows,
          'No tools yet. Add one with "gatehouse tool add FILE".',
        ),
      );
    });

  addToolExportCommand(tool, output);

  for (const enabled of [true, false]) {
    tool
      .command(`${enabled ? 'enable' : 'disable'} <name>`)
      .description(enabled ? 'make a tool available to agents' : 'hide a tool from agents')
      .action(async (name: string) => {
        const changed = await withControl(async (control) => {
          const { key } = await control.tools.named.query({ name });
          return awaitingApproval(control, () => control.tools.setEnabled.mutate({ key, enabled }));
        });
        output.print(
          changed,
          `${changed.name} (${describeRisk(changed)}) is switched ${enabled ? 'on' : 'off'}.`,
        );
        if (enabled && changed.withheld !== null)
          notify(`It is not available to any agent yet. ${changed.withheld}`);
      });
  }

  tool
    .command('remove <name>')
    .description('delete a tool, with its draft and history')
    .action(async (name: string) => {
      const removed = await withControl(async (control) => {
        const found = await control.tools.named.query({ name });
        await control.tools.remove.mutate({ key: found.key });
        return found.name;
      });
      output.print({ name: removed, removed: true }, `Removed ${removed}.`);
    });
}

function statusOf({ state, enabled, withheld, edited }: ToolSummary): string {
  if (state === 'DRAFT') return 'draft';
  if (state !== 'ACTIVE') return `${state}. ${withheld}`;
  if (enabled && withheld !== null) return `withheld. ${withheld}`;
  return `${enabled ? 'on' : 'off'}${edited ? ', with a newer draft' : ''}`;
}

import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import type { ChangeDetail, ChangedFile, ChangeView, UndoResult } from '#shared/change-views.ts';
import { countOf } from '#shared/count.ts';
import { realPathOf } from '../../base/real-path.ts';
import { oneLine, table, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

const MOST_FILES_NAMED = 3;

export function addChangesCommands(program: Command, output: Output): void {
  const changes = program.command('changes').description('see and undo what calls changed in your folders');

  changes
    .command('list')
    .description('list the calls that changed files, newest first')
    .option('--agent <name>', 'only those of one agent')
    .action(async ({ agent }: { agent?: string }) => {
      const all = await withControl((control) => control.changes.list.query({ agent }));
      const json = all.map((call) => ({
        id: call.id,
        agent: call.agent,
        tool: call.tool,
        at: call.at,
        files: call.files.map(({ path, change, git }) => ({ path, change: git ?? change })),
      }));
      const rows = all.map((call) => [call.id, call.at, call.agent, call.tool, summarize(call)]);
      output.print(json, table(['ID', 'TIME', 'AGENT', 'TOOL', 'CHANGES'], rows, 'No changes.'));
    });

  changes
    .command('show')
    .description('show the diff of one change')
    .argument('<id>', 'as "changes list" shows it')
    .option('--file <path>', 'only this file or folder', entryPath)
    .action(async (id: string, { file }: { file?: string }) => {
      const detail = await withControl((control) => control.changes.show.query({ id, file }));
      output.print(diffOf(detail, false), describeChange(detail));
    });

  changes
    .command('undo')
    .description("take back one call, or all of an agent's conversation; exits 1 on a conflict")
    .argument('[id]', 'as "changes list" shows it')
    .option('--agent <name>', "every change of the agent's present conversation")
    .option('--file <path>', 'only this file or folder', entryPath)
    .option('--late', 'also what changed just after a call')
    .action(
      async (
        id: string | undefined,
        options: { agent?: string; file?: string; late?: boolean },
        command: Command,
      ) => {
        if ((id === undefined) === (options.agent === undefined))
          command.error('error: give either an id or --agent <name>');
        const result = await withControl((control) =>
          awaitingApproval(control, () => control.changes.undo.mutate({ id, ...options })),
        );
        const conflicts = result.conflicts.map(({ path }) => path);
        output.print({ restored: result.restored, conflicts }, describeUndo(result, options.agent));
        if (conflicts.length > 0) process.exitCode = 1;
      },
    );
}

/** A link that a call made is meant itself, not what it leads to. */
function entryPath(typed: string): string {
  return join(realPathOf(dirname(resolve(typed))), basename(resolve(typed)));
}

function summarize({ files, lateFiles }: ChangeView): string {
  const describe = ({ path, change, git }: ChangedFile) => git ?? `${change} ${basename(path)}`;
  const parts = files.slice(0, MOST_FILES_NAMED).map(describe);
  if (files.length > MOST_FILES_NAMED) parts.push(`${files.length - MOST_FILES_NAMED} more`);
  if (lateFiles.length > 0) parts.push(countOf(lateFiles.length, 'late change'));
  return parts.join(', ') + (files.length > 0 && files.every(({ isUndone }) => isUndone) ? ' (undone)' : '');
}

function diffOf({ diffs }: ChangeDetail, isLate: boolean): string {
  return diffs.flatMap((file) => (file.isLate === isLate ? [file.diff] : [])).join('');
}

function describeChange(detail: ChangeDetail): string[] {
  const late = diffOf(detail, true);
  const lines = [diffOf(detail, false)];
  if (late !== '')
    lines.push('Changed just after the call, by its program or by you ("undo --late" includes these):', late);
  if (detail.leftOut.length > 0) lines.push(`Left out of snapshots: ${oneLine(detail.leftOut.join(', '))}`);
  return [lines.join('\n').trim()];
}

function describeUndo({ id, restored, removed, conflicts }: UndoResult, agent: string | undefined): string[] {
  if (restored.length + conflicts.length === 0)
    return agent === undefined
      ? ['Nothing to undo.']
      : [
          `Nothing to undo in this conversation. For earlier ones, see: gatehouse changes list --agent ${oneLine(agent)}`,
        ];
  const gone = new Set(removed);
  return [
    ...restored.map((path) => `${gone.has(path) ? 'Removed' : 'Restored'} ${oneLine(path)}`),
    ...conflicts.map(({ path, reason }) => `Conflict: ${oneLine(path)} was left as it is: ${reason}.`),
    ...(id === null ? [] : [`To take this back: gatehouse changes undo ${id}`]),
  ];
}

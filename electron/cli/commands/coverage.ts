import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { describeTally, isLowering, RISK_IDS, type CoverageRow } from '#shared/coverage/views.ts';
import { UserError } from '../../base/user-error.ts';
import { thisUser } from '../../clients/import/locations.ts';
import type { Output } from '../common/output.ts';
import { withControl } from '../common/with-control.ts';

export function addCoverageCommand(program: Command, output: Output): void {
  program
    .command('coverage')
    .description('rate this installation against the OWASP MCP Top 10')
    .argument('[risk]', 'MCP01 to MCP10: that one, with its controls and limits', riskOf)
    .option('--project <folder>', "also read this project's client configs")
    .action(async (risk: string | undefined, { project }: { project?: string }) => {
      const projectDir = project === undefined ? undefined : folderOf(project);
      const coverage = await withControl((control) =>
        control.coverage.get.query({ projectDir, user: thisUser() }),
      );
      const rows = coverage.rows.filter(({ id }) => risk === undefined || id === risk);
      output.print(
        rows,
        risk === undefined
          ? [
              ...rows.flatMap(describeRow),
              '',
              `${describeTally(rows)}. "gatehouse coverage MCP01" shows a risk's controls and limits.`,
            ]
          : rows.flatMap((row) => [...describeRow(row), ...describeControls(row)]),
      );
      if (coverage.verifying) output.aside(['The audit chain is being verified, so MCP08 may change.']);
      if (coverage.paused) output.aside(['Gatehouse is paused. This is what holds once calls run again.']);
    });
}

function riskOf(typed: string): string {
  const number = typed.replace(/^MCP/i, '').padStart(2, '0');
  const id = RISK_IDS.find((each) => each === `MCP${number}`);
  if (id === undefined) throw new InvalidArgumentError('Name one of MCP01 to MCP10.');
  return id;
}

/** A mistyped folder has no configs, which would pass for a clean one. */
function folderOf(typed: string): string {
  if (statSync(typed, { throwIfNoEntry: false })?.isDirectory() !== true)
    throw new UserError(`${typed} is not a folder.`);
  return resolve(typed);
}

function describeRow({ id, status, title, causes }: CoverageRow): string[] {
  return [
    `${id}  ${status.padEnd(8)}  ${title}`,
    ...causes.flatMap((cause) => {
      // A line break in a name could pass for a row of its own.
      const text = cause.text.replace(/\s+/g, ' ');
      return isLowering(cause)
        ? [`       Cause: ${text}`, `       Fix:   ${cause.fix}`]
        : [`       Note:  ${text}`];
    }),
  ];
}

function describeControls({ threat, controls, limits }: CoverageRow): string[] {
  const listed = (lines: string[]) => lines.map((line) => `  - ${line}`);
  return ['', threat, '', 'Controls', ...listed(controls), '', 'Known limits', ...listed(limits)];
}

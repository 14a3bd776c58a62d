import { Option, type Command } from 'commander';
import {
  ALLOWANCE_LENGTHS,
  type AllowanceLength,
  type AllowanceView,
  type ApprovalView,
} from '#shared/approval-views.ts';
import { describeBoundary } from '#shared/boundary.ts';
import { describeRisk } from '#shared/levels.ts';
import { describePrincipal } from '../../state/agents/principal.ts';
import { listOf } from '../common/option-values.ts';
import { table, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

interface ApproveOptions {
  allow?: AllowanceLength;
  with?: string[];
}

export function addApprovalsCommands(program: Command, output: Output): void {
  const approvals = program.command('approvals').description('see and answer the calls that need approval');

  approvals
    .command('list')
    .description('list the calls that need approval')
    .option('--all', 'also those that are approved and not run yet')
    .action(async ({ all = false }: { all?: boolean }) => {
      const open = await withControl((control) => control.approvals.list.query());
      const shown = open.filter(({ state }) => all || state === 'waiting');
      output.print(shown, shown.length > 0 ? shown.flatMap(describe) : 'No call is waiting.');
    });

  approvals
    .command('approve <id>')
    .description('let one waiting call run')
    .addOption(
      new Option(
        '--allow <length>',
        'also allow similar calls to the same destination; "conversation" includes the related tools',
      ).choices(ALLOWANCE_LENGTHS),
    )
    .option('--with <tools>', "with --allow: these of its server's other tools too", listOf)
    .action(async (id: string, { allow: length, with: siblings }: ApproveOptions, command: Command) => {
      if (siblings && !length) command.error('error: --with needs --allow');
      const answered = await withControl((control) =>
        awaitingApproval(control, async () =>
          length
            ? control.approvals.allow.mutate({ id, length, siblings })
            : { ...(await control.approvals.decide.mutate({ id, approve: true })), allowance: undefined },
        ),
      );
      const { agent, tool, callerWaits } = answered;
      output.print({ ...answered, decision: 'approved' }, [
        `Approved ${tool} for ${agent}${callerWaits ? '.' : ', not run yet: tell the agent to continue.'}`,
        ...(answered.allowance ? allowanceTable([answered.allowance]) : []),
      ]);
    });

  approvals
    .command('deny <id>')
    .description('refuse a waiting call, or withdraw an approval that has not been used')
    .option('--note <text>', 'what to tell the model')
    .action(async (id: string, { note }: { note?: string }) => {
      const answered = await withControl((control) =>
        control.approvals.decide.mutate({ id, approve: false, note }),
      );
      output.print({ ...answered, decision: 'denied' }, `Denied ${answered.tool} for ${answered.agent}.`);
    });

  approvals
    .command('allowances')
    .description('list what is allowed ahead of time')
    .action(async () => {
      const allowances = await withControl((control) => control.approvals.allowances.query());
      output.print(allowances, allowanceTable(allowances));
    });

  approvals
    .command('withdraw <id>')
    .description('end an allowance')
    .action(async (id: string) => {
      await withControl((control) => control.approvals.withdraw.mutate({ id }));
      output.print({ id, withdrawn: true }, `Withdrew the allowance ${id}.`);
    });
}

function describe(view: ApprovalView): string[] {
  const { id, state, risk, reasons, allowance } = view;
  const lines = [
    ...reasons,
    ...(view.diff ?? JSON.stringify(view.arguments, null, 2)).trimEnd().split('\n'),
    ...(view.preview?.trimEnd().split('\n') ?? []),
    ...(allowance ? [`--allow would cover ${describeBoundary(allowance.boundary, allowance.leadsTo)}.`] : []),
  ];
  return [
    `${id}  ${whoseIs(view)} wants ${wantOf(view)}  ${describeRisk(risk)}${state === 'approved' ? '  approved, not run yet' : ''}`,
    ...lines.map((line) => `    ${line.replaceAll('\n', ' ')}`),
  ];
}

function wantOf({ tool, host, diff }: ApprovalView): string {
  if (diff !== null) return `to change protected files with ${tool}`;
  return host === null ? tool : `${tool} to connect to ${host}`;
}

function allowanceTable(allowances: AllowanceView[]): string[] {
  const rows = allowances.map((allowance) => [
    allowance.id,
    whoseIs(allowance),
    allowance.tools.join(', '),
    describeBoundary(allowance.boundary),
    endOf(allowance),
  ]);
  return table(['ALLOWANCE', 'AGENT', 'TOOLS', 'WITHIN', 'UNTIL'], rows, 'Nothing is allowed ahead of time.');
}

function endOf({ expiresAt, endsWithConversation }: AllowanceView): string {
  if (endsWithConversation) return 'the conversation ends';
  return expiresAt === null ? 'the tool changes' : new Date(expiresAt).toISOString();
}

function whoseIs({ agent, subject }: { agent: string; subject: string | null }): string {
  return describePrincipal({ name: agent, subject: subject ?? undefined });
}

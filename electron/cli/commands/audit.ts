import { once } from 'node:events';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { z } from 'zod';
import {
  AUDIT_TYPES,
  DECISIONS,
  EXPORT_FORMATS,
  OUTCOMES,
  SIGNALS,
  type AuditFilter,
  type ExportFormat,
} from '#shared/audit-entries.ts';
import { countOf } from '#shared/count.ts';
import { LEVELS, type Level } from '#shared/levels.ts';
import { resolveHome } from '../../storage/home.ts';
import { escapeControls, fail, notify, type Output } from '../common/output.ts';
import { verifyExport, type ExportCheck } from '../common/verify-export.ts';
import { withControl } from '../common/with-control.ts';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const isoTime = z.iso.datetime({ local: true, offset: true });

interface ExportOptions extends Omit<AuditFilter, 'signal'> {
  format: ExportFormat;
  type?: AuditFilter['types'];
  outcome?: AuditFilter['outcomes'];
  signal?: AuditFilter['signals'];
  decision?: AuditFilter['decisions'];
  level?: Level;
}

export function addAuditCommands(program: Command, output: Output): void {
  const audit = program.command('audit').description('read and check the audit log');

  audit
    .command('export')
    .description('print the rows that meet every filter, oldest first')
    .addOption(
      new Option('--format <format>', EXPORT_FORMATS.join(' or '))
        .argParser(oneOf(EXPORT_FORMATS))
        .default('jsonl'),
    )
    .option('--since <time>', 'such as 90m, 7d, 2026-03-01 or 2026-03-01T03:00, in local time', parseTime)
    .option('--until <time>', 'up to, but not including, this time', parseTime)
    .addOption(listOption('--type <list>', AUDIT_TYPES))
    .addOption(listOption('--outcome <list>', OUTCOMES))
    .addOption(listOption('--signal <list>', SIGNALS))
    .addOption(listOption('--decision <list>', DECISIONS))
    .option('--level <level>', 'the inherent level, L0 to L5', oneOf(LEVELS))
    .option('--agent <name>', 'the agent that called')
    .option('--subject <subject>', 'the subject of its access token')
    .option('--tool <name>', 'the name that was called')
    .option('--upstream <server>', 'the server behind a proxied tool')
    .option('--call-id <id>', 'a call and its events')
    .option('--approval-id <id>', 'a prompt and the calls that waited for it')
    .option('--trace-id <id>', 'the calls of a W3C trace')
    .option('--session-id <id>', 'the calls of an MCP session')
    .option('--conversation <id>', 'the calls of a conversation')
    .option('--text <text>', 'found anywhere in the row, in any letter case')
    .action(({ format, type, outcome, signal, decision, level, ...rest }: ExportOptions) =>
      printRows(
        { ...rest, types: type, outcomes: outcome, signals: signal, decisions: decision, inherent: level },
        format,
      ),
    );

  audit
    .command('verify')
    .description('check the hash chain and its checkpoint; exits 1 if it is broken')
    .option('--file <export>', 'also check a JSON Lines export for edited, removed or reordered rows')
    .action(async ({ file }: { file?: string }) => {
      const [exported, chain] = await withControl(
        async (control) =>
          [
            file === undefined ? undefined : await verifyExport(file, control),
            await control.audit.verify.mutate(),
          ] as const,
      );
      const { ok, rows, prunedTo, accepted = [] } = chain;
      output.print({ ...chain, ...(exported && { ok: ok && exported.ok, file: exported }) }, [
        ...(exported?.ok === true ? describeExport(exported) : []),
        ...accepted.map((loss) => `Accepted: ${loss}`),
        ...(ok
          ? [`The chain is ${accepted.length > 0 ? 'otherwise ' : ''}intact: ${countOf(rows, 'row')}.`]
          : []),
        ...(prunedTo ? [`Retention has removed rows 1 to ${prunedTo.seq}, up to ${prunedTo.ts}.`] : []),
      ]);
      if (exported?.ok === false)
        fail(`The export fails at line ${exported.firstBadLine}. ${exported.cause}`);
      if (!ok) fail(`The audit chain breaks at row ${chain.firstBad}. ${chain.cause}`);
    });

  audit
    .command('accept')
    .description('accept the breaks in the chain, so that a new one shows; stop Gatehouse first')
    .action(async () => {
      const { acceptLog } = await import('../../app/recovery/accept-log.ts');
      const accepted = await acceptLog(resolveHome());
      const lines = accepted.map((loss) => `Accepted: ${loss}`);
      output.print({ accepted }, lines.length > 0 ? lines : 'The chain has no break to accept.');
    });
}

function describeExport({ rows, filter }: ExportCheck): string[] {
  const intact = `The file is as it was exported: ${countOf(rows, 'row')}.`;
  if (!filter) return [`${intact} It was not filtered.`];
  const { since, until } = filter;
  const [from, to] = [since, until].map((time) => (time === undefined ? time : new Date(time)));
  return [
    intact,
    `It is filtered, and says nothing of rows outside ${JSON.stringify({ ...filter, since: from, until: to })}.`,
  ];
}

async function printRows(filter: AuditFilter, format: ExportFormat): Promise<void> {
  if ((filter.since ?? 0) >= (filter.until ?? Infinity)) return fail('--since must be earlier than --until.');
  await withControl(async (control) => {
    let cursor: number | null = null;
    let lines = 0;
    do {
      const page: { text: string; nextCursor: number | null } = await control.audit.exportPage.query({
        filter,
        format,
        cursor,
      });
      if (!process.stdout.write(escapeControls(page.text))) await once(process.stdout, 'drain');
      lines += page.text.split('\n', 3).length - 1;
      cursor = page.nextCursor;
    } while (cursor !== null);
    const headerLines = format === 'csv' ? 1 : 0;
    if (lines === headerLines) notify('No row matches. Names and ids must be exact, letter case included.');
  });
}

function listOption(flags: string, choices: readonly string[]): Option {
  return new Option(flags, `any of ${choices.join(', ')}`).argParser((list, earlier?: string[]) => [
    ...(earlier ?? []),
    ...list.split(',').map(oneOf(choices)),
  ]);
}

function oneOf(choices: readonly string[]): (typed: string) => string {
  return (typed) => {
    const choice = choices.find((each) => each.toLowerCase() === typed.trim().toLowerCase());
    if (choice === undefined) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
    return choice;
  };
}

function parseTime(typed: string): number {
  const [, count, unit = ''] = /^(\d+) ?([smhdw])$/.exec(typed.trim()) ?? [];
  if (count !== undefined) return Math.max(0, Date.now() - Number(count) * (UNIT_MS[unit] ?? 0));
  // With a time of day, a date is read in local time.
  const time = typed
    .trim()
    .toUpperCase()
    .replace(' ', 'T')
    .replace(/^[\d-]+$/, '$&T00:00')
    .replace(/(T\d\d:\d\d)(?!:)/, '$1:00');
  if (!isoTime.safeParse(time).success)
    throw new InvalidArgumentError(
      'Write a time ago, such as 90m or 7d, or a date such as 2026-03-01T03:00.',
    );
  return Math.max(0, Date.parse(time));
}

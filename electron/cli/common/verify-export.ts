import { createReadStream } from 'node:fs';
import { isDeepStrictEqual, TextDecoder } from 'node:util';
import type { AuditFilter } from '#shared/audit-entries.ts';
import { describeBytes, MB } from '#shared/limits.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { PROOFS_AT_ONCE, readProvenLine, type ProvenLine } from '../../audit/export-proof.ts';
import { UserError } from '../../base/user-error.ts';
import { unreadableInput } from './read-input.ts';

const LONGEST_LINE = 64 * MB;

export interface ExportCheck {
  ok: boolean;
  /** Those that passed, up to the first fault. */
  rows: number;
  firstBadLine: number | null;
  cause?: string;
  /** What the rows were chosen by, or null if the export is of the whole log. */
  filter: AuditFilter | null;
}

type Line = { number: number; row: ProvenLine | undefined };

/** Needs the encryption key, but not its rows, so an export can still be checked after retention has removed them. */
export async function verifyExport(path: string, control: ControlClient): Promise<ExportCheck> {
  let previous: ProvenLine | undefined;
  let [rows, lastLine] = [0, 0];
  const verdict = (firstBadLine: number | null, cause?: string): ExportCheck => ({
    ok: cause === undefined,
    rows,
    firstBadLine,
    ...(cause !== undefined && { cause }),
    filter: previous?.proof.filter ?? null,
  });
  for await (const batch of batchesOf(path)) {
    const fits = await control.audit.checkProofs.query(
      batch.map(({ row }) => ({ digest: row?.digest ?? '', mac: row?.proof.mac ?? '' })),
    );
    for (const [index, { number, row }] of batch.entries()) {
      const fault = faultOf(row, fits[index] === true, previous);
      if (fault !== undefined) return verdict(number, fault);
      [previous, lastLine] = [row, number];
      rows++;
    }
  }
  if (!previous) throw new UserError(`${path} has no rows, so there is nothing to check.`);
  return previous.proof.last
    ? verdict(null)
    : verdict(lastLine + 1, `The rows after row ${previous.seq} were cut off.`);
}

function faultOf(row: ProvenLine | undefined, fits: boolean, previous?: ProvenLine): string | undefined {
  if (!row)
    return previous
      ? 'It is not a row as Gatehouse exports it.'
      : 'It has no proof. Only a JSON Lines export with a "proof" field in each row can be checked.';
  const { seq, proof } = row;
  if (!fits) return `Row ${seq} was edited or reformatted, or was exported under another key.`;
  if (previous && (previous.proof.last || !isDeepStrictEqual(previous.proof.filter, proof.filter)))
    return `Row ${seq} was added, or comes from another export.`;
  if (proof.after > (previous?.seq ?? 0))
    return `Row ${proof.after} should come before row ${seq}, and was removed or moved.`;
  if (proof.after < (previous?.seq ?? 0)) return `Row ${seq} was repeated or moved.`;
  return proof.broken ? `Row ${seq} did not fit the audit chain when it was exported.` : undefined;
}

async function* batchesOf(path: string): AsyncGenerator<Line[]> {
  let batch: Line[] = [];
  let number = 0;
  for await (const line of linesOf(path)) {
    number++;
    if (line.trim() === '') continue;
    if (batch.push({ number, row: readProvenLine(line.trim()) }) < PROOFS_AT_ONCE) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

/** Not `readline`, which also ends a line at U+2028, and has no limit. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let rest = '';
  try {
    for await (const chunk of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      // Windows PowerShell's ">" writes UTF-16.
      decoder ??= new TextDecoder(chunk[0] === 0xff ? 'utf-16le' : 'utf-8');
      const [first = '', ...others] = decoder.decode(chunk, { stream: true }).split('\n');
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? '';
      if (rest.length > LONGEST_LINE) throw new Error(`has a line of over ${describeBytes(LONGEST_LINE)}`);
      yield* lines;
    }
  } catch (error) {
    throw unreadableInput(path, error);
  }
  yield rest;
}

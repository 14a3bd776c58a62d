import { createHash } from 'node:crypto';
import { z } from 'zod';
import { auditFilterSchema, type AuditFilter, type AuditRow } from '#shared/audit-entries.ts';
import type { Chain } from './chain.ts';

export const PROOFS_AT_ONCE = 1000;

/** The last field of each row in a JSON Lines export. Its `mac` covers the whole line before it. */
const proofSchema = z.object({
  /** The `seq` of the row before it in the export, or 0 for the first. */
  after: z.int(),
  last: z.literal(true).optional(),
  filter: auditFilterSchema.optional(),
  /** The row did not fit the chain when it was exported. */
  broken: z.literal(true).optional(),
  mac: z.string().length(64),
});
const lineSchema = z.object({ seq: z.int(), proof: proofSchema });
export type ProvenLine = z.infer<typeof lineSchema> & { digest: string };

interface ExportPage {
  rows: AuditRow[];
  filter: AuditFilter;
  after: number;
  isLast: boolean;
}

export function withProofs(chain: Chain, { rows, filter, after, isLast }: ExportPage): string {
  const isFiltered = JSON.stringify(filter) !== '{}';
  return rows
    .map((row, index) => {
      const proof = {
        after: rows[index - 1]?.seq ?? after,
        ...(isLast && index === rows.length - 1 && { last: true }),
        ...(isFiltered && { filter }),
        ...(!chain.fitsAt(row.seq) && { broken: true }),
      };
      const covered = `${JSON.stringify(row).slice(0, -1)},"proof":${JSON.stringify(proof).slice(0, -1)}`;
      return `${covered}${endingOf(chain.exportMac(digestOf(covered)))}\n`;
    })
    .join('');
}

/** Undefined if the line carries no proof. Only the host can say whether `mac` fits `digest`. */
export function readProvenLine(line: string): ProvenLine | undefined {
  try {
    const { seq, proof } = lineSchema.parse(JSON.parse(line));
    const ending = endingOf(proof.mac);
    return { seq, proof, digest: digestOf(line.endsWith(ending) ? line.slice(0, -ending.length) : line) };
  } catch {
    return undefined;
  }
}

function endingOf(mac: string): string {
  return `,"mac":"${mac}"}}`;
}

/** The terminal's export escapes some characters that the window's does not. */
function digestOf(text: string): string {
  const escaped = text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return createHash('sha256').update(escaped).digest('hex');
}

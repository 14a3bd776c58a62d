import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isRecord } from '#shared/is-record.ts';
import type { Anchor, Chain, Link } from '../../audit/chain.ts';
import type { Database } from '../../storage/database.ts';
import { homePaths } from '../../storage/home.ts';
import { unlessDamaged } from './damaged-database.ts';
import { recordsIn, type FoundRecord } from './page-reader.ts';

const AUDIT_COLUMNS = 14;
/** The types of a row's first two columns: NULL, which stands for `seq`, and the 24 characters of `ts`. */
const ROW_SIGNATURE = Buffer.of(0, 24 * 2 + 13);

type Row = Link & { body: string };

/**
 * Copies every audit row that can still be read from the home's database, which may be damaged or gone.
 * Returns, as a sentence, the loss of any row whose place a different one already holds.
 */
export function salvageLog(path: string, into: Database, chain: Chain): string[] {
  const displaced = into.transaction(() => {
    const differing = copyRows(path, into, chain);
    into.prepare('DELETE FROM audit WHERE seq <= ?').run(chain.anchor().seq);
    dropMisnumbered(homePaths(dirname(path)).checkpoint, into, chain);
    return differing.filter((seq) => seq > chain.anchor().seq);
  })();
  if (displaced.length === 0) return [];
  return [
    `The copy differs from the current audit log in ${displaced.length} of its rows, from row ${displaced[0]}. The current ones are set aside.`,
  ];
}

/** Returns the `seq` of each row whose place the backup has filled with another. */
function copyRows(path: string, into: Database, chain: Chain): number[] {
  const replace = into.prepare<Row>('REPLACE INTO audit (seq, mac, body) VALUES (:seq, :mac, :body)');
  const select = into.prepare<[number], Row>('SELECT seq, mac, body FROM audit WHERE seq = ?');
  const inBackup = new Set(into.prepare<[], number>('SELECT seq FROM audit').pluck().iterate());
  const store = (row: Row) => unlessDamaged(() => replace.run(row));
  const displaced = new Set<number>();
  const doubtful: Row[] = [];
  for (const record of recordsIn(path, ROW_SIGNATURE)) {
    adoptAnchor(record, chain);
    const row = rowIn(record);
    if (!row) continue;
    const held = select.get(row.seq);
    if (held?.mac === row.mac && held.body === row.body) continue;
    if (!inBackup.has(row.seq)) {
      if (record.isListed && !held) store(row);
      else doubtful.push(row);
    } else if (record.isListed) displaced.add(row.seq);
  }
  // Only its MAC can vouch for a row that no page lists, or decide between two with one number.
  for (const row of doubtful.toSorted((a, b) => a.seq - b.seq)) if (chain.isGenuine(row)) store(row);
  return [...displaced].toSorted((a, b) => a - b);
}

function rowIn({ rowid, texts }: FoundRecord): Row | undefined {
  const [mac, body] = texts.slice(-2);
  if (texts.length !== AUDIT_COLUMNS || mac === undefined || body === undefined) return undefined;
  try {
    return isRecord(JSON.parse(body)) ? { seq: rowid, mac, body } : undefined;
  } catch {
    return undefined;
  }
}

/** Retention may have gone on since the backup, and what it removed is no loss. */
function adoptAnchor({ texts: [name, sealed] }: FoundRecord, chain: Chain): void {
  if (name !== 'audit-anchor') return;
  const anchor = chain.unseal('anchor', sealed) as Anchor | undefined;
  if (anchor && anchor.seq > chain.anchor().seq) chain.setAnchor(anchor);
}

/** Damage to a row's number can put it far past the end, and all rows up to there would be reported as lost. */
function dropMisnumbered(checkpointPath: string, into: Database, chain: Chain): void {
  if (!existsSync(checkpointPath)) return;
  const head = chain.unseal('checkpoint', readFileSync(checkpointPath, 'utf8')) as Link | undefined;
  if (!head) return;
  into
    .prepare(
      `DELETE FROM audit WHERE seq IN (SELECT seq FROM audit AS lone WHERE seq > ?
       AND NOT EXISTS (SELECT 1 FROM audit WHERE seq IN (lone.seq - 1, lone.seq + 1)))`,
    )
    .run(head.seq + 1);
}

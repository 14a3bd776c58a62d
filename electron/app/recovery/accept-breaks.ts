import type { AuditLog } from '../../audit/audit-log.ts';
import type { AcceptedBreak, Chain, Link } from '../../audit/chain.ts';
import { describeBreak } from '../../audit/verify-chain.ts';

/** What keeps the log from verifying, as sentences. */
export function lossesOf({ chain, checkpoints }: AuditLog): string[] {
  const losses = breaksIn(chain).map(describeBreak);
  const edited = chain.columns.firstEdited();
  if (edited !== undefined)
    losses.push(`Columns were edited from row ${edited} on, and can be made again from the rows.`);
  const last = chain.last() ?? chain.anchor();
  const { seq, lostAfter } = checkpoints.latest;
  if (seq > last.seq) losses.push(describeBreak({ after: last.seq, seq: seq + 1 }));
  if (lostAfter !== null && lostAfter >= chain.anchor().seq)
    losses.push(`The checkpoint was lost, so rows may have been cut off after row ${lostAfter}.`);
  return losses;
}

/** Takes the log as it stands, so that a later break shows. Call it after appending the row that says so. */
export async function acceptBreaks(audit: AuditLog): Promise<void> {
  audit.chain.columns.restore();
  audit.chain.accept(breaksIn(audit.chain));
  await audit.checkpoint();
  audit.checkpoints.forgetLoss();
}

function breaksIn(chain: Chain): AcceptedBreak[] {
  const breaks = [];
  let previous: Link = chain.anchor();
  for (let slice = chain.sliceAfter(-Infinity); slice.length > 0; slice = chain.sliceAfter(previous.seq))
    for (const row of slice) {
      if (!chain.follows(previous, row)) breaks.push(chain.breakBetween(previous, row));
      previous = row;
    }
  return breaks;
}

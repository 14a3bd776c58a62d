import { setImmediate } from 'node:timers/promises';
import { UNLISTED_TYPES, type ChainCheck } from '#shared/audit-entries.ts';
import type { AcceptedBreak, Chain, ChainRow, Link } from './chain.ts';

const MOST_BREAKS_LISTED = 1000;

interface Break {
  firstBad: number;
  cause: string;
}

/** Works in slices, so that calls go on meanwhile. `head` is the last row that the host knows it wrote. */
export async function verifyChain(
  chain: Chain,
  head: () => Link,
  lostAfter: number | null,
): Promise<ChainCheck> {
  let anchor = chain.anchor();
  let previous: Link = anchor;
  let broken: Break | undefined;
  let rows = 0;
  const breaks: NonNullable<ChainCheck['breaks']> = [];
  let unplaced: string | undefined;
  for (let slice = chain.sliceAfter(-Infinity); slice.length > 0; slice = chain.sliceAfter(previous.seq)) {
    const edited = chain.columns.firstEdited(previous.seq, slice.at(-1)?.seq);
    for (const row of slice) {
      if (row.seq === edited || !chain.follows(previous, row)) {
        const found = breakAt(previous, row);
        broken ??= found;
        unplaced ??= found.cause;
      }
      if (unplaced !== undefined && isListed(row)) {
        if (breaks.length < MOST_BREAKS_LISTED) breaks.push({ seq: row.seq, cause: unplaced });
        unplaced = undefined;
      }
      previous = row;
    }
    rows += slice.length;
    await setImmediate();
    // Retention may have overtaken the check.
    anchor = chain.anchor();
    if (anchor.seq > previous.seq) previous = anchor;
  }

  broken ??= breakAtEnd(previous, head());
  if (lostAfter !== null && lostAfter >= anchor.seq)
    broken ??= {
      firstBad: lostAfter + 1,
      cause: `The checkpoint was missing or did not fit when Gatehouse started, so rows may have been cut off after row ${lostAfter}.`,
    };
  const pruned = anchor.seq > 0 && { prunedTo: { seq: anchor.seq, ts: anchor.ts } };
  const accepted = [...chain.acceptedBreaks().values()]
    .filter(({ seq }) => chain.macAt(seq) !== undefined)
    .map(describeBreak);
  return {
    ok: !broken,
    rows,
    firstBad: null,
    ...broken,
    ...(broken && { breaks }),
    ...pruned,
    ...(accepted.length > 0 && { accepted }),
  };
}

export function describeBreak({ after, seq }: Omit<AcceptedBreak, 'digest'>): string {
  if (seq <= after + 1) return `Row ${seq} is not as it was written.`;
  return seq === after + 2 ? `Row ${after + 1} is missing.` : `Rows ${after + 1} to ${seq - 1} are missing.`;
}

function isListed({ body }: ChainRow): boolean {
  return !UNLISTED_TYPES.some((type) => body.startsWith(`{"type":"${type}"`));
}

function breakAt(previous: Link, { seq }: ChainRow): Break {
  if (seq > previous.seq + 1) return missing(previous.seq + 1, seq - 1);
  const how = seq <= previous.seq ? 'put in front of the log' : 'edited, moved or added';
  return { firstBad: seq, cause: `Row ${seq} was ${how} outside Gatehouse.` };
}

function breakAtEnd(last: Link, head: Link): Break | undefined {
  if (last.seq < head.seq) return missing(last.seq + 1, head.seq);
  if (last.seq > head.seq || last.mac === head.mac) return undefined;
  return { firstBad: last.seq, cause: `Row ${last.seq} is not the one that Gatehouse wrote last.` };
}

function missing(first: number, last: number): Break {
  const rows = first === last ? `Row ${first} was` : `Rows ${first} to ${last} were`;
  return { firstBad: first, cause: `${rows} removed, and not by retention.` };
}

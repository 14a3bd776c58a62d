import type { Database } from '../store/database.ts';
import { readFact, writeFact } from '../store/facts.ts';
import { logFailure } from '../user-error.ts';
import type { AuditLog } from './audit-log.ts';
import { rowOf } from './audit-search.ts';
import type { ChainRow } from './chain.ts';

/**
 * At start-up, gives an ending to each call that was running when the last host died. Returns the function
 * for a clean stop, which spares the next start the search.
 */
export function settleInterruptedCalls(database: Database, audit: AuditLog): () => void {
  const unfinished = database.prepare<{ after: number }, ChainRow>(
    `SELECT seq, mac, ts, body FROM audit WHERE seq > :after AND type = 'call-start'
     AND call_id NOT IN (SELECT call_id FROM audit WHERE seq > :after AND +type = 'call' AND call_id NOT NULL)`,
  );
  const { chain } = audit;
  // A start is not listed, so a mark that anyone could move would hide its call.
  const markSettled = () =>
    writeFact(database, 'calls-settled-to', chain.seal('settled', { after: chain.last()?.seq ?? 0 }));
  const mark = chain.unseal('settled', readFact(database, 'calls-settled-to')) as
    | { after: number }
    | undefined;
  database.transaction(() => {
    for (const row of unfinished
      .all(mark ?? { after: 0 })
      // Or the host would put its key to a forged start, which could then be taken out again.
      .filter((start) => chain.isGenuine(start))
      .map(rowOf)) {
      if (row.type !== 'call-start') continue;
      const { seq: _seq, ts, ...facts } = row;
      const result = `Gatehouse stopped while this call, started at ${ts}, was running. It may have had its effect.`;
      audit.append({
        ...facts,
        type: 'call',
        outcome: 'interrupted',
        durationMs: 0,
        runMs: null,
        steps: [],
        result,
        accesses: [],
      });
    }
    markSettled();
  })();

  // A call whose end could not be written stays open, for the next start to settle.
  const open = new Set<string>();
  audit.listen((row) => {
    if (row.type === 'call-start') open.add(row.callId);
    else if (row.type === 'call') open.delete(row.callId);
  });
  return () => {
    try {
      if (open.size === 0) markSettled();
    } catch (error) {
      logFailure('note that no call is running', error);
    }
  };
}

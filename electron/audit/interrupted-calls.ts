import type { AuditEntry, AuditRow, CallEntry, CallFacts } from '#shared/audit-entries.ts';
import { STAGED_SECONDS } from '#shared/limits.ts';
import { Deadline } from '../base/deadline.ts';
import { logFailure } from '../base/user-error.ts';
import type { Database } from '../storage/database.ts';
import { readFact, writeFact } from '../storage/facts.ts';
import type { AuditLog } from './audit-log.ts';
import { rowOf } from './audit-search.ts';
import type { ChainRow } from './chain.ts';

const UNFINISHED = `type IN ('call-start', 'call-wait')
  AND call_id NOT IN (SELECT call_id FROM audit WHERE seq > :after AND +type = 'call' AND call_id NOT NULL)`;

/** A request that was neither refused nor used. Its call may have ended long before, as `pending`. */
const OPEN_REQUESTS = `type = 'call-wait' AND body ->> 'waitsFor' = 'approval' AND NOT EXISTS (
  SELECT 1 FROM audit AS later WHERE later.seq > audit.seq
  AND later.body ->> 'approvalId' = audit.body ->> 'approvalId'
  AND iif(later.type = 'approval', later.kind != 'approved', later.body ->> 'approvedBy' NOT NULL))`;

/** Those whose token was still good at the last row, and had not been sent back. */
const STAGED = `+type = 'call' AND kind = 'staged'
  AND unixepoch(ts) >= (SELECT unixepoch(ts) FROM audit ORDER BY seq DESC LIMIT 1) - ${STAGED_SECONDS}
  AND NOT EXISTS (
    SELECT 1 FROM audit AS later WHERE later.seq > audit.seq AND later.body ->> 'approvedBy' = 'token'
    AND (later.agent, later.tool, later.body -> 'arguments') = (audit.agent, audit.tool, audit.body -> 'arguments'))`;

type CallRow = AuditRow<Extract<AuditEntry, CallFacts>>;

/**
 * At start-up, gives an ending to each call that was running, waiting or staged when the last host died. Returns
 * the function for a clean stop, which spares the next start the search.
 */
export function settleInterruptedCalls(database: Database, audit: AuditLog): () => void {
  const { chain } = audit;
  // A start is not listed, so a mark that anyone could move would hide its call.
  const markSettled = () =>
    writeFact(database, 'calls-settled-to', chain.seal('settled', { after: chain.last()?.seq ?? 0 }));
  const mark = chain.unseal('settled', readFact(database, 'calls-settled-to')) as
    | { after: number }
    | undefined;
  const rowsWhere = (condition: string) =>
    database
      .prepare<{ after: number }, ChainRow>(
        `SELECT seq, mac, ts, body FROM audit WHERE seq > :after AND ${condition} ORDER BY seq`,
      )
      .all(mark ?? { after: 0 })
      // Or the host would put its key to a forged row, which could then be taken out again.
      .filter((row) => chain.isGenuine(row))
      .map(rowOf) as CallRow[];
  database.transaction(() => {
    const latestOfCalls = new Map(rowsWhere(UNFINISHED).map((row) => [row.callId, row]));
    const firstOfRequests = new Map(
      rowsWhere(OPEN_REQUESTS)
        .toReversed()
        .map((row) => [row.approvalId, row]),
    );
    const endings = [
      ...[...firstOfRequests.values()].toReversed().flatMap(withdrawalOf),
      ...[...latestOfCalls.values(), ...rowsWhere(STAGED)].map(endingOf),
    ];
    for (const ending of endings) audit.append(ending);
    markSettled();
  })();

  // A call whose end could not be written stays open, for the next start to settle.
  const open = new Set<string>();
  let lastStaged: Deadline | undefined;
  audit.listen((row) => {
    if (row.type === 'call-start' || row.type === 'call-wait') open.add(row.callId);
    if (row.type !== 'call') return;
    open.delete(row.callId);
    if (row.outcome === 'staged') lastStaged = new Deadline(STAGED_SECONDS * 1000);
  });
  return () => {
    try {
      audit.flush();
      if (open.size === 0 && lastStaged?.hasPassed !== false) markSettled();
    } catch (error) {
      logFailure('note that no call is running', error);
    }
  };
}

function endingOf(row: CallRow): CallEntry {
  const { seq: _seq, ts, waitsFor, ...facts } = { waitsFor: 'confirmation', ...row };
  const waited = waitsFor === 'slot' ? 'a free slot' : waitsFor;
  const ending =
    row.type === 'call-start'
      ? ({
          outcome: 'interrupted',
          result: `Gatehouse stopped while this call, started at ${ts}, was running. It may have had its effect.`,
        } as const)
      : ({
          outcome: 'cancelled',
          result: `Gatehouse stopped while this call was waiting for ${waited}, since ${ts}. It never ran.`,
        } as const);
  return { ...facts, type: 'call', ...ending, durationMs: 0, runMs: null, steps: [], accesses: [] };
}

function withdrawalOf(row: CallRow): AuditEntry[] {
  const { approvalId, agent, subject, tool, inherent, effective, reasons } = row;
  if (approvalId === undefined || !inherent || !effective) return [];
  const request = {
    approvalId,
    agent,
    subject,
    tool,
    inherent,
    effective,
    approval: row.approval,
    reasons,
    arguments: row.arguments,
  };
  const note = 'Gatehouse stopped. The call never ran.';
  return [{ type: 'approval', ...request, decision: 'cancelled', by: null, note, waitedMs: 0 }];
}

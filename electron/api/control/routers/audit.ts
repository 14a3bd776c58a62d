import { z } from 'zod';
import { auditFilterSchema, EXPORT_FORMATS } from '#shared/audit-entries.ts';
import { TIME_RANGE_NAMES } from '#shared/safety-summary.ts';
import type { AuditLog } from '../../../audit/audit-log.ts';
import { rowsOfCall, searchAudit } from '../../../audit/audit-search.ts';
import type { ChainWatch } from '../../../audit/chain-watch.ts';
import { PROOFS_AT_ONCE, withProofs } from '../../../audit/export-proof.ts';
import { csvText } from '../../../audit/export-text.ts';
import { safetyFigures } from '../../../audit/safety-figures.ts';
import { sha256 } from '../../../base/tokens.ts';
import type { Database } from '../../../storage/database.ts';
import { anyCaller, router, windowOnly } from './trpc.ts';

const EXPORT_PAGE = 1000;
const SEARCH_MS = 140;

const page = z.object({ filter: auditFilterSchema, cursor: z.int().nullish() });

interface AuditRouterInputs {
  audit: AuditLog;
  database: Database;
  chain: ChainWatch;
}

export function auditRouter({ audit, database, chain }: AuditRouterInputs) {
  return router({
    search: windowOnly
      .input(page.extend({ limit: z.int().min(1).max(1000).default(100) }))
      .query(({ input }) => searchAudit(database, { ...input, order: 'newest', withinMs: SEARCH_MS })),

    ofCall: windowOnly
      .input(z.object({ callId: z.string() }))
      .query(({ input }) => rowsOfCall(database, input.callId)),

    verify: anyCaller.mutation(() => chain.verify()),

    /** Oldest first. The pages, joined, are the file. With no time limit, a cursor is always the last row given. */
    exportPage: anyCaller
      .input(page.extend({ format: z.enum(EXPORT_FORMATS).default('jsonl') }))
      .query(async ({ input: { filter, cursor = null, format } }) => {
        const { rows, nextCursor } = await searchAudit(database, {
          filter,
          cursor,
          order: 'oldest',
          limit: EXPORT_PAGE,
          withoutIndex: true,
        });
        const text =
          format === 'csv'
            ? csvText(rows, cursor === null)
            : withProofs(audit.chain, { rows, filter, after: cursor ?? 0, isLast: nextCursor === null });
        return { text, nextCursor };
      }),

    /** For each line of an export, whether this home wrote it. */
    checkProofs: anyCaller
      .input(z.array(z.object({ digest: z.string(), mac: z.string() })).max(PROOFS_AT_ONCE))
      .query(({ input }) =>
        input.map(({ digest, mac }) => sha256(mac) === sha256(audit.chain.exportMac(digest))),
      ),
  });
}

export function safetyRouter(database: Database) {
  return router({
    summary: windowOnly
      .input(z.object({ range: z.enum(TIME_RANGE_NAMES) }))
      .query(({ input }) => safetyFigures(database, input.range)),
  });
}

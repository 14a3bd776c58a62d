import { z } from 'zod';
import { auditFilterSchema, EXPORT_FORMATS } from '#shared/audit-entries.ts';
import { TIME_RANGE_NAMES } from '#shared/safety-summary.ts';
import { rowsOfCall, searchAudit } from '../../../audit/audit-search.ts';
import { PROOFS_AT_ONCE, withProofs } from '../../../audit/export-proof.ts';
import { csvText } from '../../../audit/export-text.ts';
import { safetyFigures } from '../../../audit/safety-figures.ts';
import { sha256 } from '../../../base/tokens.ts';
import { anyCaller, router, windowOnly } from '../trpc.ts';

const EXPORT_PAGE = 1000;
const SEARCH_MS = 140;

const page = z.object({ filter: auditFilterSchema, cursor: z.int().nullish() });

export const auditRouter = router({
  search: windowOnly
    .input(page.extend({ limit: z.int().min(1).max(1000).default(100) }))
    .query(({ ctx, input }) => searchAudit(ctx.database, { ...input, order: 'newest', withinMs: SEARCH_MS })),

  ofCall: windowOnly
    .input(z.object({ callId: z.string() }))
    .query(({ ctx, input }) => rowsOfCall(ctx.database, input.callId)),

  verify: anyCaller.mutation(({ ctx }) => ctx.chain.verify()),

  /** Oldest first. The pages, joined, are the file. With no time limit, a cursor is always the last row given. */
  exportPage: anyCaller
    .input(page.extend({ format: z.enum(EXPORT_FORMATS).default('jsonl') }))
    .query(async ({ ctx, input: { filter, cursor = null, format } }) => {
      const { rows, nextCursor } = await searchAudit(ctx.database, {
        filter,
        cursor,
        order: 'oldest',
        limit: EXPORT_PAGE,
        withoutIndex: true,
      });
      const text =
        format === 'csv'
          ? csvText(rows, cursor === null)
          : withProofs(ctx.audit.chain, { rows, filter, after: cursor ?? 0, isLast: nextCursor === null });
      return { text, nextCursor };
    }),

  /** For each line of an export, whether this home wrote it. */
  checkProofs: anyCaller
    .input(z.array(z.object({ digest: z.string(), mac: z.string() })).max(PROOFS_AT_ONCE))
    .query(({ ctx, input }) =>
      input.map(({ digest, mac }) => sha256(mac) === sha256(ctx.audit.chain.exportMac(digest))),
    ),
});

export const safetyRouter = router({
  summary: windowOnly
    .input(z.object({ range: z.enum(TIME_RANGE_NAMES) }))
    .query(({ ctx, input }) => safetyFigures(ctx.database, input.range)),
});

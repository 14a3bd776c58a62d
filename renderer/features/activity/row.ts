import type { inferRouterOutputs } from '@trpc/server';
import type { AuditEntry } from '#shared/audit-entries.ts';
import type { ControlRouter } from '../../../electron/api/control/router.ts';

export type Page = inferRouterOutputs<ControlRouter>['audit']['search'];
type Received = Page['rows'][number];

/** An audit row as it arrives, which is after JSON has dropped what was undefined. */
export type Row<Type extends AuditEntry['type'] = AuditEntry['type']> = Extract<Received, { type: Type }>;

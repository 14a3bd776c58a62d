import type { AuditLog } from '../audit/audit-log.ts';

const REFUSAL = 'unattended.refuse';

/** For a question that belongs to no decision about a call, and so would leave no row. */
export function logRefusal(audit: AuditLog, what: string): void {
  const summary = `Refused ${what}, because nobody can answer in an unattended run`;
  audit.append({ type: 'policy', action: REFUSAL, by: 'host', summary, before: null, after: null });
}

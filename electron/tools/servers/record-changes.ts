import { describePoisoning } from '#shared/scan/definitions/describe-findings.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { ServerReview } from './review.ts';

/** Logs each definition that a server has changed, and what the scanner found in the new ones. */
export function recordChanges(
  server: string,
  before: ServerReview,
  after: ServerReview,
  { audit, mask }: { audit: AuditLog; mask: Mask },
): void {
  const known = new Map(
    [...before.parts, ...before.tools].map(({ name, fingerprint }) => [name, fingerprint]),
  );
  for (const item of [...after.parts, ...after.tools]) {
    if (known.get(item.name) === item.fingerprint) continue;
    const tool = 'exposedAs' in item ? item.exposedAs : `${server}/${item.name}`;
    const summary = describePoisoning(tool, item.findings);
    if (summary !== undefined) audit.append({ type: 'signal', signal: 'poisoning', tool, summary });
    if (item.changes.length === 0 || item.state === 'REVOKED') continue;
    const changed = mask.text(
      `${tool} changed its ${item.changes
        .slice(0, 5)
        .map(({ field }) => field)
        .join(', ')}`,
    );
    if (item.state === 'AWAITING_REREVIEW')
      audit.append({
        type: 'signal',
        signal: 'ledger-mismatch',
        tool,
        summary: `${changed}, and is withheld until you accept that`,
      });
    else
      audit.append({
        type: 'policy',
        action: 'server.annotations',
        by: 'host',
        tool,
        summary: `${changed}, with no bearing on its risk`,
        before: { fingerprint: item.accepted?.fingerprint ?? null },
        after: { fingerprint: item.fingerprint },
      });
  }
}

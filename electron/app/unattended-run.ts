import { BLOCKED_OUTCOMES, TEST_RUN_AGENT, type AuditRow } from '#shared/audit-entries.ts';
import type { MissingSecret, Withheld } from '../api/control/set-up/shortfalls.ts';
import type { AuditLog } from '../audit/audit-log.ts';

const REFUSAL = 'unattended.refuse';
const MOST_LISTED = 1000;

interface Denial {
  agent: string | null;
  tool: string | null;
  /** The rule that denied it, and for `unattended` those that would have asked. */
  rules: string[];
  reasons: string[];
}

export interface RunSummary {
  /** Nothing was denied, withheld or missing. */
  ok: boolean;
  calls: number;
  deniedCount: number;
  denied: (Denial & { count: number })[];
  withheld: Withheld[];
  missingSecrets: MissingSecret[];
  failures: string[];
}

/** For a question that belongs to no decision about a call, and so would leave no row. */
export function logRefusal(audit: AuditLog, what: string): void {
  const summary = `Refused ${what}, because nobody can answer in an unattended run`;
  audit.append({ type: 'policy', action: REFUSAL, by: 'host', summary, before: null, after: null });
}

/** Counts calls and denials from the audit rows, so the summary is masked as they are. */
export class RunTally {
  readonly #denied = new Map<string, RunSummary['denied'][number]>();
  /** Running calls whose sandbox has denied something. If that ends the call, it is still one denial. */
  readonly #blockedCalls = new Set<string>();
  #calls = 0;
  #deniedCount = 0;

  constructor(audit: AuditLog) {
    audit.listen((row) => this.#count(row));
  }

  summary(shortfalls: Pick<RunSummary, 'withheld' | 'missingSecrets' | 'failures'>): RunSummary {
    const ok = this.#deniedCount === 0 && Object.values(shortfalls).every((list) => list.length === 0);
    return {
      ok,
      calls: this.#calls,
      deniedCount: this.#deniedCount,
      denied: [...this.#denied.values()],
      ...shortfalls,
    };
  }

  #count(row: AuditRow): void {
    if (row.agent === TEST_RUN_AGENT) return;
    const about = { agent: row.agent ?? null, tool: row.tool ?? null };
    if (row.type === 'policy' && row.action === REFUSAL)
      this.#deny({ ...about, rules: ['unattended'], reasons: [`${row.summary}.`] });
    if (row.type === 'signal' && row.signal === 'sandbox-block') {
      if (row.callId !== undefined) this.#blockedCalls.add(row.callId);
      this.#deny({ ...about, rules: [], reasons: [row.summary] });
    }
    if (row.type !== 'call') return;
    this.#calls++;
    if (this.#blockedCalls.delete(row.callId) || !BLOCKED_OUTCOMES.includes(row.outcome)) return;
    const reasons = row.policy?.decision === 'deny' ? row.policy.reasons : [];
    this.#deny({
      ...about,
      rules: reasons.flatMap(({ rule, askedFor }) => [rule, ...(Array.isArray(askedFor) ? askedFor : [])]),
      reasons: reasons.length > 0 ? reasons.map(({ message }) => message) : [row.result],
    });
  }

  #deny(denial: Denial): void {
    this.#deniedCount++;
    const key = JSON.stringify(denial);
    const count = this.#denied.get(key)?.count ?? 0;
    if (count > 0 || this.#denied.size < MOST_LISTED) this.#denied.set(key, { ...denial, count: count + 1 });
  }
}

import type { SettingValues } from '#shared/settings/settings.ts';
import type { Changes } from '../base/changes.ts';
import { logFailure, messageOf } from '../base/user-error.ts';
import type { Database } from '../storage/database.ts';
import type { AuditLog } from './audit-log.ts';
import { redactorOf } from './redaction.ts';
import { Retention } from './retention.ts';
import { countNewRows } from './roll-ups.ts';
import { indexFullSegments } from './search-index.ts';

const COUNT_EVERY_MS = 250;
const CHECKPOINT_EVERY_MS = 1000;
const SIZE_EVERY_MS = 10_000;
const AGE_EVERY_MS = 3_600_000;

interface UpkeepParts {
  database: Database;
  audit: AuditLog;
  settings: { values: SettingValues };
  changes: Changes;
}

/** Applies the settings to the log, and does between calls what an append leaves undone. Returns the function that stops it. */
export function keepAuditLog({ database, audit, settings, changes }: UpkeepParts): () => Promise<void> {
  const retention = new Retention(database, audit);
  let applied = settings.values;
  let open = true;
  let hasNewRows = true;
  let prunedAt = -Infinity;
  audit.redactWith(redactorOf(applied.redaction));
  if (audit.checkpoints.isFirst) retention.sealBounds(applied.retention);

  const pruning = repeat('prune the audit log', SIZE_EVERY_MS, async () => {
    const bounds = applied.retention;
    if (performance.now() - prunedAt < AGE_EVERY_MS && !retention.isOversize(bounds)) return;
    prunedAt = performance.now();
    await retention.prune(bounds, () => open && applied.retention === bounds);
  });
  const jobs = [
    pruning,
    repeat('write the audit checkpoint', CHECKPOINT_EVERY_MS, () => audit.checkpoint()),
    repeat('index the audit log', CHECKPOINT_EVERY_MS, () => indexFullSegments(database, () => open)),
    repeat('count new audit rows', COUNT_EVERY_MS, async () => {
      if (hasNewRows) countNewRows(database);
      hasNewRows = false;
    }),
  ];
  const stopNoticing = changes.listen(['audit'], () => void (hasNewRows = true));
  const stopApplying = changes.listen(['settings'], () => {
    const before = applied;
    applied = settings.values;
    if (applied.redaction !== before.redaction) audit.redactWith(redactorOf(applied.redaction));
    if (applied.retention === before.retention) return;
    retention.sealBounds(applied.retention);
    prunedAt = -Infinity;
    pruning.run();
  });

  return async () => {
    open = false;
    stopNoticing();
    stopApplying();
    await Promise.all(jobs.map((job) => job.stop()));
    await audit.checkpoint().catch((error: unknown) => logFailure('write the audit checkpoint', error));
  };
}

/** One run at a time. A failure that repeats is told once. */
function repeat(doing: string, everyMs: number, job: () => Promise<void>) {
  let running: Promise<void> | undefined;
  let told: string | undefined;
  function tell(error: unknown): void {
    if (told !== messageOf(error)) logFailure(doing, error);
    told = messageOf(error);
  }
  function run(): void {
    running ??= job()
      .catch(tell)
      .finally(() => (running = undefined));
  }
  const timer = setInterval(run, everyMs).unref();
  return {
    run,
    async stop() {
      clearInterval(timer);
      await running;
    },
  };
}

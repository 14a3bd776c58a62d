import { randomBytes } from 'node:crypto';
import type { Decider } from '#shared/approval-views.ts';
import { UNDO_TOOL, type UndoResult } from '#shared/change-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { logFailure } from '../../base/user-error.ts';
import { gitPathOf } from '../git/git-path.ts';
import type { Claim, Recorder } from '../recorder.ts';
import type { Call, FileRow } from '../store/history.ts';
import type { Store } from '../store/store.ts';
import { worthListing } from '../views.ts';
import { applyWrites } from './apply-writes.ts';
import { planUndo, type UndoPlan } from './plan-undo.ts';

const MOST_PATHS_LOGGED = 100;

interface UndoParts {
  store: Store;
  recorder: Recorder;
  audit: Pick<AuditLog, 'append'>;
}

/** What to take back. */
export interface Selection {
  calls: Call[];
  /** Only this file, or what is in this folder. */
  file?: string;
  includesLate: boolean;
}

export function newChangeId(): string {
  return randomBytes(5).toString('hex');
}

/** No call may be running in the folders, and the mirror must be up to date and locked. */
export async function undo(
  parts: UndoParts,
  calls: Call[],
  rows: FileRow[],
  by: Decider,
): Promise<UndoResult> {
  const { store, audit } = parts;
  const folders = [...new Set(calls.flatMap((call) => call.folders))];
  const plan = await planUndo(store, calls, rows);
  if (plan.writes.length === 0 && plan.undone.length === 0) return resultOf(null, plan, new Map());

  const agent = calls[0]?.agent ?? '';
  const call = {
    id: newChangeId(),
    callId: null,
    conversation: null,
    agent,
    tool: UNDO_TOOL,
    at: Date.now(),
    folders,
  };
  const { restored, conflicts } = resultOf(call.id, plan, new Map());
  store.durably(() => {
    store.history.open(call, plan);
    audit.append({
      type: 'policy',
      action: 'changes.undo',
      summary: `Undid ${calls.length === 1 ? `the change ${calls[0]?.id}` : `${calls.length} changes`} of ${agent}`,
      by,
      agent,
      before: { changes: calls.slice(0, MOST_PATHS_LOGGED).map(({ id }) => id) },
      after: {
        change: call.id,
        restored: restored.length,
        conflicts: conflicts.length,
        paths: restored.slice(0, MOST_PATHS_LOGGED),
      },
    });
  });
  return await carryOut(parts, call, plan);
}

/** Also finishes an undo that a crash cut short. The recorder's lock must be held. */
export async function carryOut(
  { store, recorder }: UndoParts,
  call: Call,
  plan: UndoPlan,
): Promise<UndoResult> {
  const failures = await applyWrites(store.contents, plan.writes, call.id);
  const written = plan.writes.filter(({ path }) => !failures.has(path));
  const claim: Claim = { call, state: 'ended', only: new Set(written.map(({ path }) => path)) };
  recorder.claims.add(claim);
  try {
    store.transaction(() => {
      for (const row of plan.undone) if (!failures.has(row.path)) store.history.markUndone(row, call.id);
    });
    for (const { path, before, after } of plan.writes)
      if (before?.kind !== 'folder' || after?.kind !== 'folder') recorder.watchers.markChanged(path);
    await recorder.capture(call.folders, { first: claim });
  } catch (error) {
    logFailure('record an undo', error);
  }
  return resultOf(store.history.find(call.id)?.id ?? null, plan, failures);
}

function resultOf(id: string | null, plan: UndoPlan, failures: Map<string, string>): UndoResult {
  const written = plan.writes.filter(({ path }) => !failures.has(path));
  const restored = new Set(worthListing(written).map(({ path }) => gitPathOf(path)?.folder ?? path));
  const conflicts = [...plan.conflicts, ...failures].map(([path, reason]) => {
    const git = gitPathOf(path);
    return [git && !['ref', 'head', 'index'].includes(git.role) ? git.folder : path, reason] as const;
  });
  return {
    id,
    restored: [...restored],
    removed: written.filter(({ path, after }) => !after && restored.has(path)).map(({ path }) => path),
    conflicts: Array.from(new Map(conflicts), ([path, reason]) => ({ path, reason })),
  };
}

/** The `tool` of a change that an undo made. */
export const UNDO_TOOL = 'undo';
/** For this long after a call, what changes in its folders is kept with it as late. */
export const LATE_SECONDS = 10;

export interface ChangedFile {
  /** Absolute. */
  path: string;
  change: 'added' | 'modified' | 'deleted';
  /** For a repository's own folder, what happened in it: "branch main moved from 1a2b3c4 to 5d6e7f8". */
  git?: string;
  isUndone: boolean;
}

/** What one call, or one undo, changed. */
export interface ChangeView {
  id: string;
  /** Both are null for an undo. */
  callId: string | null;
  conversation: string | null;
  /** For an undo, the agent whose change it took back. */
  agent: string;
  tool: string;
  /** An ISO 8601 time in UTC. */
  at: string;
  folders: string[];
  files: ChangedFile[];
  /** Changed just after the call, by its program or by someone else. They are undone only on request. */
  lateFiles: ChangedFile[];
}

export interface FileDiff extends ChangedFile {
  isLate: boolean;
  /** A unified diff, masked. What has no lines to show is said in brackets. */
  diff: string;
}

export interface ChangeDetail extends ChangeView {
  diffs: FileDiff[];
  /** What snapshots of the call's folders leave out, such as `node_modules`. */
  leftOut: string[];
}

export interface UndoResult {
  /** The undo's own change, by which it can be undone. Null if it changed nothing. */
  id: string | null;
  restored: string[];
  /** Those of `restored` that were put back by removing them. */
  removed: string[];
  /** What was left as it is. */
  conflicts: { path: string; reason: string }[];
}

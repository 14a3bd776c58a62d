import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Decider } from '#shared/approval-views.ts';
import type { ChangeDetail, ChangeView, UndoResult } from '#shared/change-views.ts';
import type { SettingValues } from '#shared/settings/settings.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import type { Changes } from '../base/changes.ts';
import { isWithin } from '../base/paths.ts';
import { realPathOf } from '../base/real-path.ts';
import { codeOf, logFailure, messageOf, RESTORE_ADVICE, UserError } from '../base/user-error.ts';
import { createYielder } from '../base/yielder.ts';
import type { SecretList } from '../runtime/sandbox/secret-list.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import { homePaths } from '../storage/home.ts';
import { diffsOf } from './diffs.ts';
import { covers } from './folder-locks.ts';
import { Heartbeat } from './heartbeat.ts';
import { Recordings, type Recording, type WritingCall } from './recordings.ts';
import type { Call, CallFilter, FileRow } from './store/history.ts';
import { Store } from './store/store.ts';
import type { Selection } from './undo/undo.ts';
import { viewOf } from './views.ts';

export type { Recording };

interface SnapshotsParts {
  home: string;
  key: Buffer;
  settings: () => SettingValues['snapshots'];
  secretList: SecretList;
  audit: Pick<AuditLog, 'append'>;
  changes: Changes;
  mask: Mask;
  stopWritersOf?: (files: string[]) => Promise<void>;
}

/** Keeps what calls change in the user's folders, and takes it back. The store is made by the first snapshot. */
export class Snapshots {
  readonly #parts: SnapshotsParts;
  readonly #home: string;
  #opened: { store: Store; recordings: Recordings } | undefined;
  #isClosed = false;

  constructor(parts: SnapshotsParts) {
    this.#parts = parts;
    this.#home = realPathOf(parts.home);
    try {
      this.#openIfUsed();
    } catch (error) {
      logFailure('open the snapshots', this.#explain(error));
    }
  }

  /** Resolves once the folders' present state is safely stored. Rejects with a UserError that says why not. */
  async begin(call: WritingCall): Promise<Recording> {
    const { workspace, servers } = homePaths(this.#home);
    const own = call.folders.find(
      (folder) => isWithin(this.#home, folder) && !covers([workspace, servers], folder),
    );
    if (own !== undefined) throw new UserError(`${own} is Gatehouse's own, and has no snapshots.`);
    try {
      return await this.#open().recordings.begin(call);
    } catch (error) {
      throw call.signal.aborted ? new UserError('The call was cancelled.') : this.#explain(error);
    }
  }

  /** How many files that existed before it the conversation has deleted or emptied, and not had undone. */
  filesLostIn(conversation: string): number {
    return this.#opened?.store.history.filesLostIn(conversation) ?? 0;
  }

  /** Newest first. */
  async list({ limit, ...filter }: CallFilter & { limit?: number } = {}) {
    const store = await this.#readyStore();
    const views: ChangeView[] = [];
    const rest = createYielder();
    for (const call of store?.history.calls(filter).slice(0, limit) ?? []) {
      if (store) views.push(viewOf(store, call, homePaths(this.#home).servers));
      await rest();
    }
    return views;
  }

  async show(id: string, file?: string): Promise<ChangeDetail> {
    const call = await this.#find(id);
    const { store } = this.#open();
    const rows = store.history.rowsOf(id);
    requireFile(rows, file);
    const isWanted = (path: string) => file === undefined || isWithin(file, path);
    return {
      ...viewOf(store, call, homePaths(this.#home).servers),
      diffs: await diffsOf({ ...this.#parts, store }, rows, isWanted),
      leftOut: [...new Set(call.folders.flatMap((folder) => store.mirror.leftOutIn(folder)))],
    };
  }

  /** Apart from `undo`, so that an approval covers these calls and no later ones. */
  async select(
    which: { id: string } | { conversations: string[] },
    { file, includesLate = false }: { file?: string; includesLate?: boolean } = {},
  ): Promise<Selection> {
    const store = await this.#readyStore();
    const calls =
      'id' in which
        ? [await this.#find(which.id)]
        : which.conversations.flatMap((conversation) => store?.history.calls({ conversation }) ?? []);
    if (file !== undefined)
      requireFile(
        calls.flatMap(({ id }) => store?.history.rowsOf(id) ?? []),
        file,
      );
    return { calls, file, includesLate };
  }

  /** Waits for the calls that are writing in those folders. */
  async undo(selection: Selection, by: Decider, signal?: AbortSignal): Promise<UndoResult> {
    if (selection.calls.length === 0) return { id: null, restored: [], removed: [], conflicts: [] };
    try {
      return await this.#open().recordings.undo(selection, by, signal);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#opened?.recordings.close();
    this.#opened?.store.database.close();
    this.#opened = undefined;
  }

  async #find(id: string): Promise<Call> {
    const call = (await this.#readyStore())?.history.find(id);
    if (!call)
      throw new UserError(`There is no change ${id}. "gatehouse changes list" shows those that are kept.`);
    return call;
  }

  async #readyStore(): Promise<Store | undefined> {
    try {
      this.#openIfUsed();
      await this.#opened?.recordings.catchUp();
    } catch (error) {
      throw this.#explain(error);
    }
    return this.#opened?.store;
  }

  #openIfUsed(): void {
    if (existsSync(homePaths(this.#home).snapshots)) this.#open();
  }

  #open() {
    if (this.#isClosed) throw new UserError('Gatehouse is stopping.');
    if (this.#opened) return this.#opened;
    const { key, secretList, changes } = this.#parts;
    const folder = homePaths(this.#home).snapshots;
    const store = new Store(folder, key);
    try {
      const recordings = new Recordings({
        ...this.#parts,
        store,
        heartbeat: new Heartbeat(join(folder, 'heartbeat')),
        excluded: new Set([this.#home, ...secretList.places]),
        onRecorded: () => changes.announce('changes'),
      });
      return (this.#opened = { store, recordings });
    } catch (error) {
      store.database.close();
      throw error;
    }
  }

  /** The usual advice for a damaged database, to restore a backup, is wrong for this one. */
  #explain(error: unknown): UserError {
    const code = codeOf(error) ?? '';
    const folder = homePaths(this.#home).snapshots;
    if (/^SQLITE_(?:CORRUPT|NOTADB)/.test(code) || messageOf(error).includes(RESTORE_ADVICE))
      return new UserError(`The snapshots are damaged. Stop Gatehouse and delete ${folder}.`);
    if (error instanceof UserError) return error;
    if (code === 'ENOSPC' || code === 'SQLITE_FULL')
      return new UserError(`The disk is full; make room on the disk that holds ${folder}.`);
    return new UserError(`The snapshots cannot be used: ${messageOf(error)}.`);
  }
}

function requireFile(rows: FileRow[], file: string | undefined): void {
  if (file !== undefined && !rows.some(({ path }) => isWithin(file, path)))
    throw new UserError(`${file} is not among the changed files.`);
}

import {
  closeSync,
  fchmodSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { chmod } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { AccessDenied } from '../../base/access-denied.ts';
import { codeOf, messageOf, UserError } from '../../base/user-error.ts';
import { createYielder } from '../../base/yielder.ts';
import { atEntry, inFolder } from '../../runtime/pinned-folder.ts';
import { hasSameContent, isSame, type Difference, type Entry, type FileEntry } from '../entry.ts';
import { readEntry, unlock, unstoredEntry } from '../scan/read-entry.ts';
import { isStored, type Contents } from '../store/contents.ts';
import { CHANGED_SINCE } from './revert-file.ts';

/**
 * Makes each path go from `before` to `after`, unless it holds something else by now. It can be run again after a
 * crash. Returns the reasons by path for what it could not write.
 */
export async function applyWrites(
  contents: Contents,
  writes: Difference[],
  id: string,
): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  async function each(some: Difference[], act: (write: Difference) => Promise<void>) {
    for (const write of some)
      if (!failures.has(write.path))
        await act(write).catch((error: unknown) => failures.set(write.path, describeFailure(error)));
  }
  const setMode = (path: string, mode: number) => inFolder(path, (folder) => chmod(folder, mode));
  const isFolder = (entry: Entry | undefined) => entry?.kind === 'folder';

  await each(writes, async ({ path, before }) => {
    // If this fails, so does the write that needs it.
    if (before?.kind === 'folder' && (before.mode & 0o700) !== 0o700)
      await setMode(path, before.mode | 0o700).catch(() => undefined);
  });
  await each(
    writes
      .filter(({ before, after }) => before && (!after || isFolder(before) !== isFolder(after)))
      .toReversed(),
    (write) => atEntry(write.path, (pinned) => remove(contents, pinned, write)).catch(unlessGone),
  );
  await each(
    writes.filter(({ after }) => after),
    (write) => atEntry(write.path, (pinned) => put(contents, pinned, write, `.gatehouse-undo-${id}`)),
  );
  await each(writes.toReversed(), async ({ path, after }) => {
    if (after?.kind === 'folder') await setMode(path, after.mode);
  });
  return failures;
}

async function remove(contents: Contents, pinned: string, { before, after }: Difference): Promise<void> {
  const now = await entryAt(contents, pinned, before);
  if (!now || hasSameContent(now, after)) return;
  if (!hasSameContent(now, before)) throw new UserError(CHANGED_SINCE);
  if (now.kind === 'folder') rmdirSync(pinned);
  else unlinkSync(pinned);
}

/** A file is written beside its place and then renamed, so that it is never half there. */
async function put(contents: Contents, pinned: string, { before, after }: Difference, stagedName: string) {
  if (after?.kind === 'folder') {
    if (lstatSync(pinned, { throwIfNoEntry: false })?.isDirectory() !== true) mkdirSync(pinned, 0o700);
    return;
  }
  const staged = join(dirname(pinned), stagedName);
  rmSync(staged, { force: true });
  try {
    if (after?.kind === 'link') symlinkSync(Buffer.from(after.target, 'latin1'), staged);
    else if (after?.kind === 'file') await writeNewFile(contents, staged, after);
    const now = await entryAt(contents, pinned, before);
    const expected = before?.kind === 'folder' ? undefined : before;
    if (isSame(now, expected)) renameSync(staged, pinned);
    else if (!isSame(now, after)) throw new UserError(CHANGED_SINCE);
  } finally {
    rmSync(staged, { force: true });
  }
}

async function writeNewFile(contents: Contents, path: string, file: FileEntry): Promise<void> {
  using opened = new DisposableStack();
  const descriptor = opened.adopt(openSync(path, 'wx', 0o600), closeSync);
  const rest = createYielder();
  for (const chunk of contents.chunks(file)) {
    writeFileSync(descriptor, chunk);
    await rest();
  }
  fchmodSync(descriptor, file.mode);
}

async function entryAt(contents: Contents, pinned: string, expected: Entry | undefined) {
  const stats = lstatSync(pinned, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isFile() && expected?.kind === 'file' && !isStored(expected)) return unstoredEntry(stats);
  using _unlocked = stats.isFile() ? unlock(pinned, stats) : undefined;
  const rest = createYielder();
  return await readEntry(pinned, stats, (chunk) => rest().then(() => contents.idOf(chunk)));
}

function unlessGone(error: unknown): void {
  if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
}

function describeFailure(error: unknown): string {
  const code = codeOf(error);
  if (error instanceof AccessDenied) return 'a link is in the way';
  if (code === 'ENOSPC' || code === 'EDQUOT') return 'the disk is full';
  if (code === 'ENOTEMPTY' || code === 'EEXIST') return CHANGED_SINCE;
  return code?.startsWith('E') === true ? `it cannot be written (${code})` : messageOf(error);
}

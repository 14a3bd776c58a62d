import { basename } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { FileDiff } from '#shared/change-views.ts';
import { describeBytes, KB, MB } from '#shared/limits.ts';
import { createYielder } from '../base/yielder.ts';
import { mayBecomeSecret, type SecretList } from '../runtime/sandbox/secret-list.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import { hasSameContent, modeOf, type Difference, type Entry } from './entry.ts';
import type { Contents } from './store/contents.ts';
import type { FileRow } from './store/history.ts';
import type { Store } from './store/store.ts';
import { isText } from './undo/merge-text.ts';
import { listFiles } from './views.ts';

const LARGEST_SHOWN = 512 * KB;
const MOST_SHOWN = 4 * MB;
const DIFF_MS = 250;

interface DiffParts {
  store: Store;
  mask: Mask;
  secretList: SecretList;
}

/** Of one call's rows, for the files that `isWanted`. */
export async function diffsOf(
  { store, mask, secretList }: DiffParts,
  rows: FileRow[],
  isWanted: (path: string) => boolean,
): Promise<FileDiff[]> {
  const rest = createYielder();
  // By name alone where content would decide, since the file may be gone. A copy under another name is as secret.
  const secret = new Set<string>();
  for (const { path, before, after } of rows) {
    if (secretList.holding(path) !== undefined || mayBecomeSecret(basename(path)))
      for (const entry of [before, after])
        if (entry?.kind === 'file' && entry.size > 0) secret.add(entry.content);
    await rest();
  }
  const isSecret = (entry: Entry | undefined) => entry?.kind === 'file' && secret.has(entry.content);

  const diffs: FileDiff[] = [];
  let shown = 0;
  for (const isLate of [false, true])
    for (const { file, row } of listFiles(store, rows, isLate).filter((item) => isWanted(item.file.path))) {
      let body = `(${file.git})\n`;
      if (row && (isSecret(row.before) || isSecret(row.after)))
        body = '(a secret file, which is not shown)\n';
      else if (row && shown > MOST_SHOWN) body = '(not shown with so many others; ask for this file alone)\n';
      else if (row) body = bodyOf(store.contents, row, (text) => maskCredentials(mask.text(text)));
      const name = /\p{Cc}/u.test(file.path) ? JSON.stringify(file.path) : file.path;
      const [from, to] = [
        file.change === 'added' ? '/dev/null' : name,
        file.change === 'deleted' ? '/dev/null' : name,
      ];
      diffs.push({ ...file, isLate, diff: `--- ${from}\n+++ ${to}\n${body}` });
      shown += body.length;
      await rest();
    }
  return diffs;
}

function bodyOf(contents: Contents, { before, after }: Difference, hide: (text: string) => string): string {
  const [oldMode, newMode] = [before, after].map((entry) => modeOf(entry)?.toString(8));
  const modes = oldMode && newMode && oldMode !== newMode ? `(mode ${oldMode} became ${newMode})\n` : '';
  if (hasSameContent(before, after)) return modes;
  const [was, now] = [textOf(contents, before), textOf(contents, after)];
  if (was === undefined || now === undefined)
    return `${modes}(${[before, after].flatMap((entry) => (entry ? hide(describe(entry)) : [])).join(' became ')})\n`;

  // Masked first, since a secret that a hunk cuts in two would no longer be recognised.
  const options = { timeout: DIFF_MS, context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch('a', 'b', hide(was), hide(now), undefined, undefined, options);
  if (patch === undefined) return `${modes}(too many differences to show)\n`;
  const hunks = patch.indexOf('@@');
  return (
    modes +
    (hunks >= 0 ? patch.slice(hunks) : `(${was === now ? 'an empty file' : 'only a masked value differs'})\n`)
  );
}

function textOf(contents: Contents, entry: Entry | undefined): string | undefined {
  if (!entry) return '';
  const bytes = contents.read(entry, LARGEST_SHOWN);
  return bytes && isText(bytes) ? bytes.toString() : undefined;
}

function describe(entry: Entry): string {
  if (entry.kind === 'link')
    return `a link to ${JSON.stringify(Buffer.from(entry.target, 'latin1').toString())}`;
  if (entry.kind === 'file') return `a file of ${describeBytes(entry.size)}`;
  return entry.kind === 'folder' ? 'a folder' : 'a folder that snapshots leave out';
}

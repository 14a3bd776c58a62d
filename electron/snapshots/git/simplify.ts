import { join } from 'node:path';
import { hasSameContent, type Entry } from '../entry.ts';
import type { FileRow } from '../store/history.ts';
import type { Store } from '../store/store.ts';
import { byRepository, gitPathOf, type GitPath } from './git-path.ts';
import { stagesTheSame } from './index-file.ts';
import { asLooseRef, readPackedRefs } from './packed-refs.ts';

type GitRow = FileRow & GitPath;

/**
 * Reduces what git did to its files to what that means: every ref as if it were loose, and no new objects, refreshed
 * index or fetched refs. The mirror must be as the rows left it.
 */
export async function simplifyGit(store: Store, rows: FileRow[]): Promise<FileRow[]> {
  const { plain, repositories } = byRepository(rows);
  const kept = [plain];
  for (const [folder, own] of repositories) {
    const cameOrWent = own.some(({ role, before, after }) => role === 'head' && !(before && after));
    const index = own.find(({ role }) => role === 'index');
    const isRefreshed =
      index?.before && index.after && (await stagesTheSame(store.contents, index.before, index.after));
    const matters = ({ path, before, after }: FileRow) => {
      const role = gitPathOf(path)?.role;
      if (role === 'remote') return cameOrWent;
      if (role === 'object') return before !== undefined || (cameOrWent && after?.kind === 'folder');
      return role !== 'transient' && role !== 'packed-refs' && !(role === 'index' && isRefreshed);
    };
    kept.push([...own.filter((row) => !isLooseRef(row)), ...refRows(store, folder, own)].filter(matters));
  }
  return kept.flat();
}

export function isLooseRef({ name, before, after }: GitRow): boolean {
  return name.startsWith('refs/') && (before?.kind === 'file' || after?.kind === 'file');
}

function refRows({ contents, mirror }: Store, folder: string, rows: GitRow[]): FileRow[] {
  const loose = new Map(rows.filter(isLooseRef).map((row) => [row.name, row]));
  const packed = rows.find(({ role }) => role === 'packed-refs');
  if (!packed && loose.size === 0) return [];
  const packedAfter = readPackedRefs(contents, mirror.get(join(folder, 'packed-refs')));
  const packedBefore = packed ? readPackedRefs(contents, packed.before) : packedAfter;
  const repacked = [...packedBefore.keys(), ...packedAfter.keys()].filter(
    (name) => packedBefore.get(name) !== packedAfter.get(name),
  );
  const valueOf = (file: Entry | undefined, id: string | undefined) =>
    file?.kind === 'file' ? file : asLooseRef(contents, id);

  return [...new Set([...loose.keys(), ...repacked])].flatMap((name) => {
    const path = join(folder, name);
    const row =
      loose.get(name) ?? (packed && { ...packed, path, before: mirror.get(path), after: mirror.get(path) });
    const before = valueOf(row?.before, packedBefore.get(name));
    const after = valueOf(row?.after, packedAfter.get(name));
    return row && !hasSameContent(before, after) ? [{ ...row, before, after }] : [];
  });
}

import { dirname, isAbsolute } from 'node:path';
import type { GrantFix, Grants } from '#shared/grants.ts';
import { AccessDenied } from '../../../base/access-denied.ts';
import { isWithin, lineageOf } from '../../../base/paths.ts';
import type { FileRequest } from '../requests.ts';
import { OutsideRoot, type FileRoot, type Use } from './file-root.ts';

const GRANT_NAMES = { fileRead: 'file read', fileWrite: 'file write', destructive: 'move and delete' };

type OpenRoot = (fsBasePath: string | null) => Promise<FileRoot>;

interface Need {
  grant: keyof typeof GRANT_NAMES;
  use: Use;
}

const READ: Need = { grant: 'fileRead', use: 'read' };
const CHANGES: Partial<Record<FileRequest['action'], Need>> = {
  writeText: { grant: 'fileWrite', use: 'write' },
  appendText: { grant: 'fileWrite', use: 'write' },
  editText: { grant: 'fileWrite', use: 'write' },
  copy: { grant: 'fileWrite', use: 'read' },
  move: { grant: 'destructive', use: 'unlink' },
  delete: { grant: 'destructive', use: 'unlink' },
  deleteDir: { grant: 'destructive', use: 'unlink' },
};

/** The resolved paths of a request that the grants allow. `to` is `path` where there is no destination. */
export async function admitRequest(
  request: FileRequest,
  root: FileRoot,
  grants: Grants,
  openRoot: OpenRoot,
): Promise<{ path: string; to: string }> {
  const { grant } = CHANGES[request.action] ?? READ;
  const verdicts = await admitPaths(request, root);
  const [path, to = path] = verdicts;
  if (grants[grant] && typeof path === 'string' && typeof to === 'string') return { path, to };

  const obstacle = verdicts.find((verdict) => verdict instanceof Error);
  const widening = obstacle ? await rootFix(request, verdicts, openRoot) : { label: '', change: {} };
  if (obstacle && grants[grant])
    throw obstacle instanceof OutsideRoot ? new AccessDenied(obstacle.message, widening) : obstacle;

  // The words are the same whatever the path, so a tool with no grant learns nothing of the disk.
  const name = GRANT_NAMES[grant];
  const folder = widening?.change.fsBasePath;
  throw new AccessDenied(
    `safety.fs.${request.action} needs the ${name} grant (${grant}).`,
    widening && {
      label: `Allow ${name} in ${folder ?? grants.fsBasePath ?? 'the workspace'}`,
      change: { ...widening.change, [grant]: true },
    },
  );
}

function admitPaths({ action, path, to = '' }: FileRequest, root: FileRoot): Promise<(string | Error)[]> {
  const admissions = [root.admit(path, (CHANGES[action] ?? READ).use)];
  if (action === 'copy' || action === 'move') admissions.push(root.admit(to, 'write'));
  return Promise.all(admissions.map((admission) => admission.catch((error: Error) => error)));
}

/** The deepest root that holds the paths. Another root would change what a relative path means, so those get none. */
async function rootFix(
  request: FileRequest,
  verdicts: (string | Error)[],
  openRoot: OpenRoot,
): Promise<GrantFix | undefined> {
  const paths = verdicts.map((verdict) => (verdict instanceof OutsideRoot ? verdict.path : verdict));
  const absolute = isAbsolute(request.path) && isAbsolute(request.to ?? request.path);
  if (!absolute || !paths.every((path) => typeof path === 'string')) return undefined;
  const folders = ['list', 'find', 'searchInFiles'].includes(request.action)
    ? paths
    : paths.map((path) => dirname(path));
  const fsBasePath = lineageOf(folders[0] ?? '').findLast((at) =>
    folders.every((folder) => isWithin(at, folder)),
  );
  if (fsBasePath === undefined) return undefined;
  const retried = await admitPaths(request, await openRoot(fsBasePath));
  if (retried.some((verdict) => verdict instanceof Error)) return undefined;
  return { label: `Make ${fsBasePath} the tool's root`, change: { fsBasePath } };
}

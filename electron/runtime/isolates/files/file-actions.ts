import { isUtf8 } from 'node:buffer';
import { dirname, relative, sep } from 'node:path';
import { getSystemErrorMessage } from 'node:util';
import { describeBytes, MB } from '#shared/limits.ts';
import { AccessDenied } from '../../../base/access-denied.ts';
import { isWithin } from '../../../base/paths.ts';
import type { SecretList } from '../../sandbox/secret-list.ts';
import type { CallScope } from '../call-scope.ts';
import { fixtureDisk } from '../fixtures.ts';
import type { Answer, FileRequest } from '../requests.ts';
import type { Disk, Entry } from './disk.ts';
import { editText } from './edit-text.ts';
import { admitRequest } from './file-guard.ts';
import { openFileRoot, openFixtureRoot, type FileRoot } from './file-root.ts';
import { createRealDisk } from './real-disk.ts';
import { createScratchDisk } from './scratch-disk.ts';
import { walk } from './walk.ts';

/** `safety.fs` for one call. */
export function createFileActions(scope: CallScope): (request: FileRequest, body: Buffer) => Promise<Answer> {
  const { options, grants, ended, fixtures } = scope;
  const openRoot = (base: string | null) => (fixtures ? openFixtureRoot(base) : openFileRoot(options, base));
  let disk: Disk | undefined;
  let opening: Promise<FileRoot> | undefined;

  return async (request, body) => {
    const root = await (opening ??= openRoot(grants.fsBasePath));
    disk ??= await diskFor(scope, root);
    const paths = await admitRequest(request, root, grants, openRoot);
    ended.throwIfAborted();
    // The list follows from the real disk.
    const secretList = fixtures ? undefined : options.osSandbox.secretList;
    const action = {
      ...paths,
      secretList,
      request,
      body,
      disk,
      root,
      ended,
      mostBytes: options.limits.fileReadBytes,
    };
    return perform(action).catch((error: unknown) => {
      // Node's own message would name the pinned path, which means nothing to the author.
      if (!(error instanceof Error && 'errno' in error && typeof error.errno === 'number')) throw error;
      throw new Error(`${request.action} failed on "${request.path}": ${getSystemErrorMessage(error.errno)}`);
    });
  };
}

async function diskFor({ fixtures, scratch, ended }: CallScope, root: FileRoot): Promise<Disk> {
  if (fixtures) return fixtureDisk(fixtures, root.path);
  return scratch ? createScratchDisk(createRealDisk(ended)) : createRealDisk(ended);
}

interface Action {
  request: FileRequest;
  body: Buffer;
  path: string;
  to: string;
  disk: Disk;
  root: FileRoot;
  secretList: SecretList | undefined;
  ended: AbortSignal;
  mostBytes: number;
}

async function perform(action: Action): Promise<Answer> {
  const { request, body, path, to, disk, root, mostBytes } = action;
  const given = request.path;
  const entry = await disk.stat(path);
  switch (request.action) {
    case 'workspace':
    case 'readRoots':
      return { value: root.path, detail: root.path };
    case 'exists': {
      const value = entry !== null && entry.kind !== 'link';
      return { value, detail: value ? 'exists' : 'does not exist' };
    }
    case 'stat': {
      const { kind, size, mtime } = existing(entry?.kind === 'link' ? null : entry, given);
      const directory = kind === 'dir';
      return {
        value: { size: directory ? 0 : size, mtime, directory },
        detail: directory ? 'a folder' : describeBytes(size),
      };
    }
    case 'list': {
      const names = entry ? (await entriesOf(action, entry, { maxDepth: 1 })).map(([name]) => name) : [];
      return { value: names, detail: `${names.length} entries` };
    }
    case 'searchInFiles':
    case 'find': {
      // A search first lists the folder, and then names the files that it wants.
      if (request.action === 'searchInFiles' && body.length > 0)
        return readTexts(action, body.toString().split('\0'));
      const entries = await entriesOf(action, existing(entry, given), request);
      const base = relative(root.path, path).replaceAll(sep, '/');
      return { value: { base, entries }, detail: `${entries.length} entries` };
    }
    case 'writeText':
    case 'appendText':
      if (body.length > mostBytes)
        throw new AccessDenied(`The text is over the limit of ${describeBytes(mostBytes)}.`);
      await makeRoomForFile(disk, path, given);
      await (request.action === 'writeText' ? disk.write(path, body) : disk.append(path, body));
      return { value: path, detail: describeBytes(body.length) };
    case 'editText': {
      const { oldLength = 0, replaceAll = false } = request;
      const texts = body.toString();
      const edit = { oldText: texts.slice(0, oldLength), newText: texts.slice(oldLength), replaceAll };
      const { bytes, replacements } = editText(
        (await readText(action, entry)).toString(),
        edit,
        given,
        mostBytes,
      );
      await disk.write(path, bytes);
      return { value: { path, replacements }, detail: `${replacements} replaced` };
    }
    case 'copy': {
      assertFile(existing(entry, given), given);
      const bytes = await disk.read(path, mostBytes);
      await makeRoomForFile(disk, to, request.to ?? '');
      await disk.write(to, bytes);
      return { value: to, detail: describeBytes(bytes.length) };
    }
    case 'move':
      await move(action, existing(entry, given));
      return { value: to, detail: 'moved' };
    case 'delete':
    case 'deleteDir': {
      const isFolder = existing(entry, given).kind === 'dir';
      if (isFolder !== (request.action === 'deleteDir')) {
        throw new Error(`"${given}" is ${isFolder ? 'a folder: use deleteDir' : 'not a folder: use delete'}`);
      }
      await disk.remove(path);
      return { value: path, detail: 'deleted' };
    }
    default: {
      const text = await readText(action, entry);
      return { text, detail: describeBytes(text.length) };
    }
  }
}

async function readText({ request, path, disk, mostBytes }: Action, entry: Entry | null): Promise<Buffer> {
  assertFile(existing(entry, request.path), request.path);
  const text = await disk.read(path, mostBytes);
  if (!isUtf8(text)) throw new Error(`"${request.path}" is not UTF-8 text`);
  return text;
}

/** The first of these files, about a megabyte of them, between null characters. One that is not readable text is empty. */
async function readTexts(action: Action, names: string[]): Promise<Answer> {
  const { root, disk, ended, secretList } = action;
  const texts: string[] = [];
  let [size, skipped] = [0, 0];
  for (const name of names) {
    ended.throwIfAborted();
    const bytes = await root
      .admit(name, 'read')
      // The gate sees only the folder among the arguments, and so cannot refuse a secret file in it.
      .then(async (path) =>
        secretList?.holding(path) ? undefined : readText({ ...action, path }, await disk.stat(path)),
      )
      .catch(() => undefined);
    const text = bytes?.includes(0) === false ? new TextDecoder().decode(bytes) : undefined;
    size += text?.length ?? 0;
    if (size > MB && texts.length > 0) break;
    if (text === undefined) skipped++;
    texts.push(text ?? '');
  }
  return { text: Buffer.from(texts.join('\0')), detail: `${texts.length} files, ${skipped} skipped` };
}

function existing(entry: Entry | null, given: string): Entry {
  if (!entry) throw new Error(`"${given}" does not exist`);
  return entry;
}

function assertFile({ kind }: Entry, given: string): void {
  if (kind === 'dir') throw new Error(`"${given}" is a folder, not a file`);
  if (kind === 'link')
    throw new AccessDenied(`"${given}" is a link that leads to nothing inside the tool's root.`);
  if (kind === 'special')
    throw new AccessDenied(`"${given}" is a pipe, socket or device, not an ordinary file.`);
}

function entriesOf(
  action: Action,
  entry: Entry,
  bounds: Parameters<typeof walk>[2],
): ReturnType<typeof walk> {
  if (entry.kind !== 'dir') throw new Error(`"${action.request.path}" is not a folder`);
  return walk(action, action.path, bounds);
}

async function makeRoomForFile(disk: Disk, path: string, given: string): Promise<void> {
  const entry = await disk.stat(path);
  if (entry) assertFile(entry, given);
  else await makeFolders(disk, dirname(path), given);
}

async function makeFolders(disk: Disk, folder: string, given: string): Promise<void> {
  const entry = await disk.stat(folder);
  if (entry?.kind === 'dir') return;
  if (entry || dirname(folder) === folder) throw new Error(`A part of "${given}" is not a folder`);
  await makeFolders(disk, dirname(folder), given);
  await disk.makeFolder(folder);
}

async function move({ disk, path, to, request }: Action, entry: Entry): Promise<void> {
  const givenTo = request.to ?? '';
  if (path === to) return;
  if (isWithin(path, to)) throw new Error(`"${request.path}" cannot be moved into itself`);
  if (entry.kind === 'dir' && (await disk.stat(to))) throw new Error(`"${givenTo}" already exists`);
  await makeRoomForFile(disk, to, givenTo);
  await disk.move(path, to);
}

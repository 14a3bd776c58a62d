import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DEFAULT_LIMITS, describeBytes } from '#shared/limits.ts';
import { codeOf, messageOf, UserError } from '../../base/user-error.ts';
import { ConfigText, type ConfigPlace } from './config-text.ts';

const CAUSES: Record<string, string> = {
  EACCES: 'you lack the permission',
  EPERM: 'you lack the permission',
  EROFS: 'it is on a read-only disk',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

export function readConfig(place: ConfigPlace): ConfigText {
  return new ConfigText(place, readText(place.path));
}

export function tryToRead(place: ConfigPlace): ConfigText | UserError {
  try {
    return readConfig(place);
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

/** Null if there is no file. */
export function readText(path: string): string | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new Error('it is not a file');
    const limit = DEFAULT_LIMITS.importBytes;
    if (stats.size > limit) throw new Error(`it is over the limit of ${describeBytes(limit)}`);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    throw failure('read', path, error);
  }
}

export function changedSince(path: string): UserError {
  return new UserError(
    `${path} or its agent has changed since the diff, so the file was left as it is. Try again.`,
  );
}

/** A rename would replace a file that its owner made read-only. */
export function requireWritable(path: string): void {
  try {
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch (error) {
    throw failure('write', path, error);
  }
}

/** Replaces the file, or the one that it links to, all at once and only if it still is `before`. */
export function replaceConfig(before: ConfigText, after: ConfigText): void {
  const { path } = before.place;
  requireWritable(path);
  const requireUnchanged = () => {
    if (readText(path) !== before.whole) throw changedSince(path);
  };
  try {
    if (after.whole !== null) return writeAtomically(targetOf(path), after.whole, requireUnchanged);
    requireUnchanged();
    rmSync(targetOf(path), { force: true });
  } catch (error) {
    throw error instanceof UserError ? error : failure('write', path, error);
  }
}

/** A file keeps its mode, and a new one is its owner's alone. */
export function writeAtomically(path: string, text: string, lastCheck?: () => void): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0o600;
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: 0o600, flush: true });
    chmodSync(draft, mode & 0o777);
    lastCheck?.();
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Follows a link even to a file that is not there yet. */
function targetOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return targetOf(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

function failure(verb: string, path: string, error: unknown): UserError {
  return new UserError(`Cannot ${verb} ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}.`);
}

/** A failure whose message names the cause and the fix, and is shown as it is, with no stack. */
export class UserError extends Error {}

export const RESTORE_ADVICE = 'stop Gatehouse and run "gatehouse restore"';

/** Any statement can meet a damaged file or a full disk, and SQLite's words for those name no fix. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof AggregateError && error.message === '') return error.errors.map(messageOf).join('; ');
  const code = codeOf(error) ?? '';
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return `the database is damaged; ${RESTORE_ADVICE}`;
  if (/^SQLITE_(FULL|IOERR)/.test(code))
    return `${error.message}; make room on the disk that holds Gatehouse's data folder`;
  return error.message;
}

/** `ENOENT`, `SQLITE_BUSY` and the like. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

type FailureListener = (doing: string, error: unknown) => void;
const failureListeners = new Set<FailureListener>();

/** Returns the function that stops listening. */
export function listenForFailures(listener: FailureListener): () => void {
  failureListeners.add(listener);
  return () => failureListeners.delete(listener);
}

const failureMasks = new Set<(text: string) => string>();

/** An error may quote anything, and stderr often ends up in a client's log. Returns the function that stops it. */
export function maskFailuresWith(mask: (text: string) => string): () => void {
  failureMasks.add(mask);
  return () => failureMasks.delete(mask);
}

/** For a failure with no caller to tell. */
export function logFailure(doing: string, error: unknown): void {
  let line = `Gatehouse could not ${doing}: ${messageOf(error)}`;
  for (const mask of failureMasks) line = mask(line);
  process.stderr.write(`${line}\n`);
  for (const listener of failureListeners) listener(doing, error);
}

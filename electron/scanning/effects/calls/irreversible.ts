/** Something that a call does and that cannot be taken back. */
export interface Irreversible {
  /** A short noun phrase, such as "a force push". */
  what: string;
  /** As far as the call shows, it changes only local files. That no longer holds if it opens a connection. */
  isLocal: boolean;
}

export const local = (what: string): Irreversible => ({ what, isLocal: true });
export const remote = (what: string): Irreversible => ({ what, isLocal: false });

export const PAYMENT = remote('a payment');
export const PUBLISHING = remote('publishing a package');
export const PULL_REQUEST_MERGE = remote('a merge of a pull request');
export const REMOTE_DELETE = remote('a remote delete');
export const PERMISSIONS = remote('a change of permissions');
export const VISIBILITY = remote('a change of visibility');

/** The first that no snapshot can undo, or else the first. */
export function worstOf(found: (Irreversible | undefined)[]): Irreversible | undefined {
  return found.find((one) => one?.isLocal === false) ?? found.find(Boolean);
}

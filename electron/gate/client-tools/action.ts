import type { Arguments } from '#shared/tool-definition.ts';

/** What a call of a client's own tool does, in terms that are the same for every client. Paths are as the client gave them. */
export type Action =
  | { kind: 'read'; path: string }
  /** It reads the files in a folder, or those that match `include`. */
  | { kind: 'grep'; path: string; pattern: string; include?: string | undefined }
  /** `text` holds the arguments that are written, under the client's names. */
  | { kind: 'edit'; files: FileEdit[]; text: Arguments; patch?: string }
  /** `keep` says which commands the client would refuse once they are changed. */
  | {
      kind: 'shell';
      command: string;
      cwd?: string | undefined;
      isPosix?: boolean;
      keep?: 'all' | 'reads' | undefined;
    }
  | { kind: 'fetch'; urls: string[] }
  | { kind: 'search'; query: string }
  /** It changes only the client's own state, as a list of tasks does. */
  | { kind: 'internal' }
  | { kind: 'mcp'; server: string; tool: string }
  | { kind: 'unknown' };

export interface FileEdit {
  path: string;
  /** The file's text afterwards, given its text now. Undefined if that cannot be told for sure. */
  after?(before: string): string | undefined;
}

/** Only a text that is there exactly once, since clients differ in how they match any other. */
export function replacing(pairs: [old: string, now: string][]): (before: string) => string | undefined {
  return (before) =>
    pairs.reduce<string | undefined>(
      (text, [old, now]) =>
        old !== '' && text?.split(old).length === 2 ? text.replace(old, () => now) : undefined,
      before,
    );
}

export type EntryKind = 'file' | 'dir' | 'link' | 'special';

export interface Entry {
  kind: EntryKind;
  size: number;
  mtime: number;
}

/** Takes paths that were already resolved and checked, and follows no link in them. */
export interface Disk {
  stat(path: string): Promise<Entry | null>;
  read(path: string, mostBytes: number): Promise<Buffer>;
  list(path: string): Promise<Map<string, EntryKind>>;
  /** Its parent exists. */
  makeFolder(path: string): Promise<void>;
  /** A file that is replaced keeps its permissions. */
  write(path: string, bytes: Buffer): Promise<void>;
  append(path: string, bytes: Buffer): Promise<void>;
  move(from: string, to: string): Promise<void>;
  /** With all that is in it. */
  remove(path: string): Promise<void>;
}

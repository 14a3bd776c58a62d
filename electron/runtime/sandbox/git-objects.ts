import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MB } from '#shared/limits.ts';

const LARGEST_OBJECT = 8 * MB;
const READING_MS = 5000;
const ID_BYTES = 20;

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
}

export function objectId(type: string, bytes: Buffer): string {
  return hash('sha1', Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]));
}

/**
 * Reads the objects of a repository that a sandboxed program can write. Git runs in an empty repository of our own,
 * so it sees no config or hook of the other's. It does not check an object against its id, so that is done here.
 */
export class GitObjects implements Disposable {
  readonly #git;
  readonly #output: AsyncIterator<Buffer, undefined>;
  readonly #read = new Map<string, { type: string; bytes: Buffer } | undefined>();
  #unread = Buffer.alloc(0);
  #bytesLeft = 4 * LARGEST_OBJECT;

  constructor(gitFolder: string, emptyRepository: string) {
    mkdirSync(join(emptyRepository, 'refs'), { recursive: true, mode: 0o700 });
    writeFileSync(join(emptyRepository, 'HEAD'), 'ref: refs/heads/main\n');
    this.#git = spawn('git', ['cat-file', '--batch'], {
      cwd: emptyRepository,
      env: {
        PATH: process.env.PATH,
        GIT_DIR: emptyRepository,
        GIT_OBJECT_DIRECTORY: join(gitFolder, 'objects'),
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_ALLOC_LIMIT: '256m',
      },
      stdio: ['pipe', 'pipe', 'ignore'],
      timeout: READING_MS,
      killSignal: 'SIGKILL',
    }).on('error', () => undefined);
    this.#git.stdin.on('error', () => undefined);
    this.#output = this.#git.stdout[Symbol.asyncIterator]();
  }

  /** A tag stands for its commit. */
  async commit(id: string): Promise<Commit | undefined> {
    const object = await this.#object(id);
    const [head = ''] = object?.bytes.toString('latin1').split('\n\n', 1) ?? [];
    const field = (name: string) => head.match(new RegExp(`(?<=^${name} )[0-9a-f]{40}$`, 'gm')) ?? [];
    const [[tagged], [tree]] = [field('object'), field('tree')];
    if (object?.type === 'tag' && tagged) return this.commit(tagged);
    return object?.type === 'commit' && tree ? { id, tree, parents: field('parent') } : undefined;
  }

  /** The mode and id at a path, such as `100644 e69de…`. Null if there is none, and undefined if that cannot be read. */
  async entry(tree: string, [name = '', ...rest]: string[]): Promise<string | null | undefined> {
    const object = await this.#object(tree);
    if (object?.type !== 'tree') return undefined;
    const { bytes } = object;
    for (let at = 0, end; (end = bytes.indexOf(0, at)) >= 0; at = end + 1 + ID_BYTES) {
      const label = bytes.toString('utf8', at, end);
      const mode = label.slice(0, label.indexOf(' '));
      if (label !== `${mode} ${name}`) continue;
      const id = bytes.toString('hex', end + 1, end + 1 + ID_BYTES);
      if (mode === '40000') return rest.length > 0 ? this.entry(id, rest) : null;
      return rest.length > 0 ? null : `${mode} ${id}`;
    }
    return null;
  }

  [Symbol.dispose](): void {
    this.#git.kill('SIGKILL');
    this.#git.stdout.destroy();
  }

  async #object(id: string) {
    if (!this.#read.has(id)) this.#read.set(id, await this.#ask(id));
    return this.#read.get(id);
  }

  async #ask(id: string) {
    if (this.#bytesLeft < 0) return undefined;
    this.#git.stdin.write(`${id}\n`);
    while (!this.#unread.includes('\n')) if (!(await this.#receive())) return undefined;
    const start = this.#unread.indexOf('\n') + 1;
    const [, type = '', size] = this.#unread.toString('latin1', 0, start - 1).split(' ');
    const end = size === undefined ? start : start + Number(size) + 1;
    this.#bytesLeft -= end > LARGEST_OBJECT ? Infinity : end;
    while (this.#unread.length < end) if (this.#bytesLeft < 0 || !(await this.#receive())) return undefined;
    const bytes = this.#unread.subarray(start, end - 1);
    this.#unread = this.#unread.subarray(end);
    return objectId(type, bytes) === id ? { type, bytes } : undefined;
  }

  async #receive(): Promise<boolean> {
    const { value } = await this.#output.next().catch(() => ({ value: undefined }));
    if (value) this.#unread = Buffer.concat([this.#unread, value]);
    return value !== undefined;
  }
}

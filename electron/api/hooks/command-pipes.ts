import { execFile } from 'node:child_process';
import { closeSync, constants, mkdirSync, mkdtempSync, openSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** The script reads stderr from this pipe in place of `2` if the client's own sandbox keeps it from writing the project. */
const READ_ONLY = '2-read-only';
const [SOON_MS, SOON_EVERY_MS, LATER_EVERY_MS] = [2000, 3, 100];
/** The script reads the status after the pipes have closed. */
const KEPT_MS = 10_000;

/** The script and named pipes through which a client gets the output and status of a command that the host runs. */
export class CommandPipes implements Disposable {
  readonly #folder: string;
  readonly #pipes = new Map<string, Socket>();

  /** `folders` are the project, and the folder in it where the client was started. */
  static async create(parent: string, folders: string[]): Promise<CommandPipes> {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    const folder = mkdtempSync(join(parent, 'c'));
    writeFileSync(join(folder, 'run'), scriptFor(folders));
    await promisify(execFile)('/usr/bin/mkfifo', ['1', '2', READ_ONLY], { cwd: folder });
    return new CommandPipes(folder);
  }

  private constructor(folder: string) {
    this.#folder = folder;
  }

  /** Known once the script has `opened` its pipes. */
  get isClientReadOnly(): boolean {
    return this.#pipes.has(READ_ONLY);
  }

  /** `exec` replaces the client's shell, so the second line never runs there. The client's own deny rules still see it. */
  wrap(command: string): string {
    return `exec /bin/sh ${quoted(join(this.#folder, 'run'))}\n${command}`;
  }

  /** False if the client has not run the script by then, as when one of its own rules denied it. */
  async opened(until: AbortSignal): Promise<boolean> {
    for (
      const start = performance.now();
      !until.aborted;
      await sleep(performance.now() - start < SOON_MS ? SOON_EVERY_MS : LATER_EVERY_MS)
    ) {
      for (const name of ['1', '2', READ_ONLY]) {
        const fd = this.#pipes.has(name) ? undefined : this.#open(name);
        if (fd !== undefined)
          this.#pipes.set(
            name,
            new Socket({ fd, readable: false }).on('error', () => undefined),
          );
      }
      if (this.#pipes.size === 2) return true;
    }
    return false;
  }

  /** False once the client has stopped the script. */
  hasReader(): boolean {
    return this.#pipes.keys().every((name) => {
      const fd = this.#open(name);
      if (fd !== undefined) closeSync(fd);
      return fd !== undefined;
    });
  }

  write(stream: number, text: string): Promise<void> {
    const pipe = this.#pipes.get(stream === 2 && this.isClientReadOnly ? READ_ONLY : String(stream));
    return new Promise((resolve) => (pipe ? pipe.write(text, () => resolve()) : resolve()));
  }

  setStatus(status: number): void {
    writeFileSync(join(this.#folder, 'status'), `${status}\n`);
  }

  [Symbol.dispose](): void {
    const remove = () => void rm(this.#folder, { recursive: true, force: true }).catch(() => undefined);
    for (const pipe of this.#pipes.values()) pipe.destroy();
    if (this.#pipes.size === 0) remove();
    else setTimeout(remove, KEPT_MS).unref();
  }

  /** Undefined while nothing reads it. */
  #open(name: string): number | undefined {
    try {
      return openSync(join(this.#folder, name), constants.O_WRONLY | constants.O_NONBLOCK);
    } catch {
      return undefined;
    }
  }
}

/**
 * It only reads, because it may run in a client's own sandbox, which lets it write and connect to nothing here.
 * `command -p` passes over the client's PATH, which may name a folder that commands can write.
 */
function scriptFor(folders: string[]): string {
  return `cd "\${0%/*}" || exit
${folders.map((folder) => `[ -w ${quoted(folder)} ]`).join(' || ')} && errors=2 || errors=${READ_ONLY}
command -p cat 1 & command -p cat "$errors" >&2; wait
read -r status 2>/dev/null <status || { echo "Gatehouse stopped while this command ran." >&2; exit 1; }
exit "$status"
`;
}

function quoted(path: string): string {
  return `'${path.replaceAll("'", String.raw`'\''`)}'`;
}

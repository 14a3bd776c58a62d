import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { homePaths } from '../../storage/home.ts';
import type { NetworkStandIn } from '../network/connections.ts';
import { findSandbox } from './availability.ts';
import type { ProgramEvents } from './call-guard.ts';
import { FolderIndex } from './folder-index.ts';
import type { Program } from './make-plan.ts';
import { ProtectedFiles } from './protected-files.ts';
import { SandboxedProgram, type Surroundings } from './sandboxed-program.ts';
import { SecretList } from './secret-list.ts';
import { TrustedCommits } from './trusted-commits.ts';
import { secretSearchOf } from './user-folder.ts';
import { logCheckFailure } from './write-watch.ts';

const IDLE_CHECK_MS = 1000;
const JUST_NOW_MS = 5000;
/** A folder that was searched for secrets is watched this long, since another search tends to follow. */
const INDEX_KEPT_MS = 60_000;

interface OsSandboxOptions {
  home: string;
  nodePath: string;
  workerDir: string;
  ownPort: () => number | null;
  network?: NetworkStandIn | undefined;
}

/** Starts programs in the system's sandbox: bubblewrap on Linux, Seatbelt on macOS. */
export class OsSandbox {
  readonly userFolder = realPathOf(homedir());
  readonly dataFolder: string;
  readonly secretList = new SecretList();
  readonly #around: Omit<Surroundings, 'sandboxProgram'>;
  readonly #running = new Set<SandboxedProgram>();
  #timer: NodeJS.Timeout | undefined;
  #isCheckDue = false;

  constructor({ home, nodePath, workerDir, ownPort, network }: OsSandboxOptions) {
    const { userFolder, secretList } = this;
    const dataFolder = (this.dataFolder = realPathOf(home));
    const index = new FolderIndex(secretList, dataFolder, () => this.#checkSoon());
    const helperFiles = [nodePath, join(workerDir, 'sandbox-helper.cjs')].map(realPathOf);
    this.#around = {
      userFolder,
      dataFolder,
      secretList,
      helperFiles,
      preload: realPathOf(join(workerDir, 'proxy-fetch.cjs')),
      index,
      protectedFiles: new ProtectedFiles(index, new TrustedCommits(homePaths(dataFolder).commits)),
      secretsInUserFolder: secretSearchOf(userFolder, dataFolder, secretList),
      ownPort,
      standIn: network,
    };
  }

  /** Why this system has no sandbox, with the fix if there is one. Undefined if it has one. */
  get problem(): string | undefined {
    return findSandbox().problem;
  }

  async start(program: Program, events: ProgramEvents): Promise<SandboxedProgram> {
    const { program: sandboxProgram, problem } = findSandbox();
    if (sandboxProgram === undefined) throw new Error(problem);
    const started = await SandboxedProgram.start(program, events, { ...this.#around, sandboxProgram });
    this.#running.add(started);
    this.#timer ??= setInterval(() => {
      for (const each of this.#running) each.checkWhileIdle().catch(logCheckFailure);
    }, IDLE_CHECK_MS).unref();
    void started.released.then(() => {
      if (!this.#running.delete(started) || this.#running.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    });
    return started;
  }

  /** Node and the helper's script, which every sandbox can run. */
  get helperFiles(): string[] {
    return this.#around.helperFiles;
  }

  /** The secret files and folders in a real folder. Of one that holds the user's folder, only some. */
  async secretsIn(folder: string): Promise<string[]> {
    const { index } = this.#around;
    const placed = [this.dataFolder, ...this.secretList.places].filter(
      (path) => isWithin(folder, path) && existsSync(path),
    );
    if (isWithin(folder, this.userFolder)) return [...placed, this.userFolder];
    const held = await index.add(folder);
    setTimeout(() => held[Symbol.dispose](), INDEX_KEPT_MS).unref();
    await nextTurn();
    index.refresh();
    return [...new Set([...placed, ...index.secrets().filter((path) => isWithin(folder, path))])];
  }

  /** For a client's own edit, which a running sandbox could otherwise be blamed for. */
  approveChanges(paths: string[]): AsyncDisposable {
    return this.#around.protectedFiles.approve(paths);
  }

  /** Whether a protected file that was read a moment ago may have held a program's change. */
  async hasJustPutBack(): Promise<boolean> {
    const { protectedFiles } = this.#around;
    await protectedFiles.settle({ thorough: true });
    return performance.now() - protectedFiles.lastPutBackAt < JUST_NOW_MS;
  }

  /** With no chance to write on their way out. A server starts again at its next call. */
  async killWritersOf(files: string[]): Promise<void> {
    const writers = [...this.#running].filter((program) => files.some((file) => program.canWrite(file)));
    for (const { process } of writers) process.kill();
    await Promise.all(writers.map(({ released }) => released));
  }

  /** For when their owners have stopped them. */
  async released(): Promise<void> {
    await Promise.all(Array.from(this.#running, ({ released }) => released));
  }

  #checkSoon(): void {
    if (this.#isCheckDue) return;
    this.#isCheckDue = true;
    setImmediate(() => {
      this.#isCheckDue = false;
      this.#around.protectedFiles.check().catch(logCheckFailure);
    });
  }
}

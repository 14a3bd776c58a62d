import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Denial } from '#shared/program-grants.ts';
import { isWithin } from '../../base/paths.ts';
import { entryAt } from '../../base/real-path.ts';
import type { NetworkStandIn } from '../network/connections.ts';
import type { ProcessTree } from '../processes/process-tree.ts';
import type { CallGuard, ProgramEvents, RunningCalls } from './call-guard.ts';
import { DenialReporter } from './denial-reporter.ts';
import type { FolderIndex } from './folder-index.ts';
import { hiddenIn } from './hidden-paths.ts';
import { launchOnLinux, launchOnMac } from './launch.ts';
import { LinuxProcess } from './linux-process.ts';
import { layoutOf, type Layout, type Machine, type Program } from './make-plan.ts';
import { homeSetupOf } from './private-home.ts';
import type { ProtectedFiles } from './protected-files.ts';
import { SandboxProxy } from './proxy.ts';
import { routeConnection } from './route-connection.ts';
import { logCheckFailure, WriteWatch } from './write-watch.ts';

/** What all of a host's sandboxes share. */
export interface Surroundings extends Machine {
  sandboxProgram: string;
  index: FolderIndex;
  protectedFiles: ProtectedFiles;
  secretsInUserFolder: () => Promise<string[]>;
  ownPort: () => number | null;
  standIn: NetworkStandIn | undefined;
}

/** One program in the OS sandbox, from its launch to its end. */
export class SandboxedProgram {
  process!: LinuxProcess | ProcessTree;
  /** Once it has ended and its last changes were checked. */
  released!: Promise<void>;
  readonly #program: Program;
  readonly #events: ProgramEvents;
  readonly #around: Surroundings;
  readonly #layout: Layout;
  readonly #proxy = new SandboxProxy((url) => this.#open(url));
  readonly #calls: RunningCalls = { current: new Set(), last: undefined };
  readonly #reporter: DenialReporter;
  readonly #writes: WriteWatch;
  /** The inode of each path that is hidden or granted. A mount does not follow a file that is replaced. */
  #mounted = new Map<string, number | undefined>();
  /** Those of the paths that no event tells of. */
  #unwatched: string[] = [];
  #seenVersion = -1;
  #isOutdated = false;

  static async start(
    program: Program,
    events: ProgramEvents,
    around: Surroundings,
  ): Promise<SandboxedProgram> {
    const sandboxed = new SandboxedProgram(program, events, around);
    await sandboxed.#launch();
    return sandboxed;
  }

  private constructor(program: Program, events: ProgramEvents, around: Surroundings) {
    this.#program = program;
    this.#events = events;
    this.#around = around;
    const layout = (this.#layout = layoutOf(program, around));
    const parts = { layout, events, calls: this.#calls };
    this.#reporter = new DenialReporter({ ...parts, program, machine: around, ownPort: around.ownPort });
    this.#writes = new WriteWatch({
      ...parts,
      ownFolders: [program.own.home, program.own.temp],
      protectedFiles: around.protectedFiles,
      process: () => this.process,
    });
  }

  /** What it was refused outside any call, which may be why it ended. */
  get denials(): Denial[] {
    return this.#reporter.outsideCalls;
  }

  /** True if a secret has appeared that this sandbox does not hide, so that the next call needs a new one. */
  async isOutdated(): Promise<boolean> {
    const { searched } = this.#layout;
    const { index, protectedFiles } = this.#around;
    const isReplaced = (path: string) => this.#mounted.get(path) !== entryAt(path)?.ino;
    this.#isOutdated ||= this.#unwatched.some(isReplaced);
    if (searched.length > 0) await protectedFiles.settle();
    if (this.#seenVersion === index.version) return this.#isOutdated;
    this.#seenVersion = index.version;
    const secrets = hiddenIn(this.#layout, this.#around, index.secrets()).filter((path) =>
      searched.some((folder) => isWithin(folder, path)),
    );
    return (this.#isOutdated ||= [...secrets, ...searched].some(isReplaced));
  }

  /** Runs `work` as a call. What it changed in protected files is put back before this returns. */
  during<Result>(call: CallGuard, work: () => Promise<Result>): Promise<Result> {
    return this.#writes.during(call, work);
  }

  /** Reads what the program said went wrong, for accesses that its sandbox refused. */
  explain(text: string, call?: CallGuard): void {
    this.#reporter.explain(text, call);
  }

  /** Joins a connection from outside to the port that the program listens on. */
  accept(port: number, socket: Socket): void {
    this.#proxy.acceptFor(new URL(`http://localhost:${port}`), socket);
  }

  canWrite(file: string): boolean {
    const { grants, own } = this.#program;
    return [...grants.write, own.home].some((folder) => isWithin(folder, file));
  }

  checkChangesOf(call: CallGuard): Promise<void> {
    return this.#writes.checkChangesOf(call);
  }

  checkWhileIdle(): Promise<void> {
    return this.#writes.checkWhileIdle();
  }

  async #launch(): Promise<void> {
    const around = this.#around;
    const { sandboxProgram, helperFiles: helper, preload, index, protectedFiles } = around;
    const [program, layout, proxy] = [this.#program, this.#layout, this.#proxy];
    using stack = new DisposableStack();
    const held = stack.use(new DisposableStack());
    for (const root of layout.searched) if (entryAt(root)?.isDirectory()) held.use(await index.add(root));
    const inUserFolder = program.grants.wide ? await around.secretsInUserFolder() : [];
    await protectedFiles.settle();
    const hidden = hiddenIn(layout, around, [...index.secrets(), ...inUserFolder]);
    this.#unwatched = [...layout.readOnly, ...new Set(hidden).intersection(new Set(inUserFolder))];
    this.#mounted = new Map(
      [...hidden, ...layout.searched, ...layout.readOnly].map((path) => [path, entryAt(path)?.ino]),
    );
    const home = await homeSetupOf(program, layout, hidden, around);
    held.use(await protectedFiles.add(this.#writes));
    held.defer(() => proxy.close());
    const scratch = held.adopt(mkdtempSync(`${program.own.temp}.run-`), (path) =>
      rmSync(path, { recursive: true, force: true }),
    );
    const launching = {
      sandboxProgram,
      helper,
      preload,
      program,
      layout,
      hidden,
      home,
      proxy,
      scratch,
      held,
    };
    const running = process.platform === 'linux' ? launchOnLinux(launching) : await launchOnMac(launching);
    this.process = running;
    stack.move();
    running.child.stdout.on('data', (text: Buffer | string) =>
      this.#writes.noteOutput(text, { isAnswer: true }),
    );
    running.child.stderr.on('data', (text: Buffer | string) => {
      this.#writes.noteOutput(text, { isAnswer: false });
      this.explain(String(text));
    });
    this.released = (running instanceof LinuxProcess ? running.emptied() : running.ended)
      .then(() => this.#writes.checkAtExit())
      .finally(() => held.dispose())
      .catch(logCheckFailure);
  }

  #open(url: URL): Promise<Duplex> {
    return routeConnection(url, {
      program: this.#program,
      linux: this.process instanceof LinuxProcess ? this.process : undefined,
      proxy: this.#proxy,
      calls: this.#calls,
      ownPort: this.#around.ownPort,
      standIn: this.#around.standIn,
      onDenial: (denial, wasAsked) =>
        wasAsked ? this.#events.onDenial(denial, true) : this.#reporter.report(denial),
    });
  }
}

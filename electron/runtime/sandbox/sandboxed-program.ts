import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Denial } from '#shared/program-grants.ts';
import { isWithin } from '../../base/paths.ts';
import { logFailure } from '../../base/user-error.ts';
import type { ConnectionFacts } from '../../policy/facts.ts';
import type { NetworkStandIn } from '../network/connections.ts';
import { hostOf, listingOf, portOf } from '../network/host-entries.ts';
import { listenersOn } from '../network/listeners.ts';
import type { ProcessTree } from '../processes/process-tree.ts';
import type { CallGuard } from './call-guard.ts';
import { directConnectionsIn, fileDenialsIn } from './denials.ts';
import { connectionDenial, isLoopbackName, openJudged } from './egress.ts';
import type { FolderIndex } from './folder-index.ts';
import { launchOnLinux, launchOnMac } from './launch.ts';
import { LinuxProcess } from './linux-process.ts';
import { hiddenIn, layoutOf, type Layout, type Machine, type Program } from './make-plan.ts';
import { homeSetupOf } from './private-home.ts';
import type { ProtectedChange, ProtectedFiles, Writer } from './protected-files.ts';
import { SandboxProxy } from './proxy.ts';

/** What all of a host's sandboxes share. */
export interface Surroundings extends Machine {
  sandboxProgram: string;
  index: FolderIndex;
  protectedFiles: ProtectedFiles;
  ownPort: () => number | null;
  standIn: NetworkStandIn | undefined;
}

export interface ProgramEvents {
  onDenial(denial: Denial, isInCall: boolean): void;
  /** For a change made outside any call. */
  onPutBack(change: ProtectedChange): void;
}

/** macOS reports changes to files a moment late. */
const EVENT_DELAY_MS = 100;
/** A program that keeps changing protected files on its own is stopped. */
const MOST_UNASKED_CHANGES = 3;

/** One running program in the OS sandbox, and the calls that it is working on. */
export class SandboxedProgram implements Writer {
  process!: LinuxProcess | ProcessTree;
  /** Once it has ended and its last changes were checked. */
  released!: Promise<void>;
  /** What it was refused outside any call, which may be why it ended. */
  readonly denials: Denial[] = [];
  readonly #program: Program;
  readonly #events: ProgramEvents;
  readonly #around: Surroundings;
  readonly #layout: Layout;
  readonly #proxy = new SandboxProxy((url) => this.#open(url));
  readonly #calls = new Set<CallGuard>();
  #lastCall: CallGuard | undefined;
  readonly #ending = new Set<CallGuard>();
  /** The inode of each path that is hidden or granted. A mount does not follow a file that is replaced. */
  #mounted = new Map<string, number | undefined>();
  #seenVersion = -1;
  #isOutdated = false;
  /** Its files are checked one last time, which may be before its call has ended. */
  #hasExited = false;
  /** What `writeMark` was at the last two moments when all was well. */
  #marks: (string | null)[] = [null];
  #unaskedChanges = 0;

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
    this.#layout = layoutOf(program, around);
  }

  get folders(): string[] {
    return this.#layout.changeable;
  }

  /** True if a secret has appeared that this sandbox does not hide, so that the next call needs a new one. */
  async isOutdated(): Promise<boolean> {
    if (this.#layout.searched.length === 0) return false;
    const { index } = this.#around;
    await this.#settle();
    if (this.#seenVersion === index.version) return this.#isOutdated;
    this.#seenVersion = index.version;
    const { searched } = this.#layout;
    const secrets = this.#hidden().filter((path) => searched.some((folder) => isWithin(folder, path)));
    return (this.#isOutdated ||= [...secrets, ...searched].some(
      (path) => this.#mounted.get(path) !== inodeOf(path),
    ));
  }

  /** Runs `work` as a call. What it changed in protected files is put back before this returns. */
  async during<Result>(call: CallGuard, work: () => Promise<Result>): Promise<Result> {
    this.#calls.add((this.#lastCall = call));
    try {
      return await work();
    } finally {
      if (this.folders.length > 0) await this.#endCall(call);
      this.#calls.delete(call);
    }
  }

  /** Reads what the program said went wrong, for accesses that its sandbox refused. */
  explain(text: string, call?: CallGuard): void {
    const paths = call?.paths() ?? [];
    const folders = [...paths, this.#program.command.cwd, ...this.folders].slice(0, 4);
    for (const denial of fileDenialsIn(
      { text, paths, folders, effect: call?.effect },
      this.#layout,
      this.#around,
    ))
      this.#deny(denial, call);
    if (this.#layout.hasDirectNetwork) return;
    for (const host of directConnectionsIn(text)) {
      const url = URL.parse(`https://${host}`);
      if (!url || listingOf(url, this.#program.grants.hosts) === 'exact') continue;
      const isLoopback = isLoopbackName(hostOf(url));
      if (isLoopback && listenersOn(portOf(url)).length === 0) continue;
      this.#deny(connectionDenial(host, isLoopback && portOf(url) === this.#around.ownPort()), call);
    }
  }

  /** For each second, and each message outside a call. Writes that were all harmless no longer count against it. */
  async checkWhileIdle({ hasAnswered = false } = {}): Promise<void> {
    if (this.folders.length === 0 || this.#calls.size > 0 || !this.#hasWritten()) return;
    const mark = this.#writeMark();
    await this.#settle({ thorough: true });
    this.#marks = hasAnswered ? [mark] : [...this.#marks.slice(-1), mark];
  }

  /** No system says who changed a file. Outside a call that may write, it is the user's change if the program was still. */
  isToBlame(): 'yes' | 'no' | 'later' {
    if ([...this.#ending].some(mayWrite)) return 'yes';
    if ([...this.#calls].some(mayWrite)) return this.#hasExited ? 'yes' : 'later';
    return this.#hasWritten() ? 'yes' : 'no';
  }

  onPutBack(change: ProtectedChange): void {
    const call = [...this.#ending].find(mayWrite) ?? [...this.#calls].at(-1);
    (call ?? this.#events).onPutBack(change);
    if (change.failure !== undefined || (!call && ++this.#unaskedChanges >= MOST_UNASKED_CHANGES))
      this.process.kill();
  }

  async #launch(): Promise<void> {
    const { sandboxProgram, helperFiles: helper, index, protectedFiles, userFolder } = this.#around;
    const [program, layout, proxy] = [this.#program, this.#layout, this.#proxy];
    using stack = new DisposableStack();
    const held = stack.use(new DisposableStack());
    for (const root of layout.searched) if (statSync(root).isDirectory()) held.use(await index.add(root));
    await this.#settle();
    const hidden = this.#hidden();
    this.#mounted = new Map([...hidden, ...layout.searched].map((path) => [path, inodeOf(path)]));
    const home = await homeSetupOf(program, layout, hidden, userFolder);
    held.use(await protectedFiles.add(this));
    held.defer(() => proxy.close());
    const scratch = held.adopt(mkdtempSync(`${program.own.temp}.run-`), (path) =>
      rmSync(path, { recursive: true, force: true }),
    );
    const launching = { sandboxProgram, helper, program, layout, hidden, home, proxy, scratch, held };
    this.process = process.platform === 'linux' ? launchOnLinux(launching) : await launchOnMac(launching);
    stack.move();
    const { stdout, stderr } = this.process.child;
    const onOutput = () => void this.checkWhileIdle({ hasAnswered: true }).catch(logCheckFailure);
    for (const pipe of [stdout, stderr]) pipe.on('data', onOutput);
    stderr.on('data', (text: Buffer | string) => this.explain(String(text)));
    this.released = this.process.ended
      .then(() => {
        this.#hasExited = true;
        return this.#settle({ thorough: true });
      })
      .catch(logCheckFailure)
      .finally(() => held.dispose());
  }

  #hidden(): string[] {
    return hiddenIn(this.#layout, this.#around, this.#around.index.secrets());
  }

  /** A change that came just before now is reported in this same turn of the event loop. */
  async #settle(options?: { thorough: boolean }): Promise<void> {
    await setImmediate();
    await this.#around.protectedFiles.check(options);
  }

  async #endCall(call: CallGuard): Promise<void> {
    if (process.platform !== 'linux' && mayWrite(call)) await setTimeout(EVENT_DELAY_MS);
    this.#ending.add(call);
    await this.#settle({ thorough: mayWrite(call) }).finally(() => this.#ending.delete(call));
    if (this.#around.protectedFiles.hasAnyFor(this)) this.#marks = [this.#writeMark()];
  }

  #writeMark(): string | null {
    return this.process instanceof LinuxProcess ? this.process.writeMark() : '';
  }

  #hasWritten(): boolean {
    if (!(this.process instanceof LinuxProcess)) return false;
    const mark = this.#writeMark();
    return mark === null || this.#marks.some((earlier) => earlier !== mark);
  }

  async #open(url: URL): Promise<Duplex> {
    const { process: running } = this;
    if (running instanceof LinuxProcess && isLoopbackName(hostOf(url))) {
      const port = portOf(url);
      const isGranted = this.#program.grants.hosts.some(
        (host) => host.endsWith(`:${port}`) && isLoopbackName(host.replace(/:\d+$/, '')),
      );
      // A test often starts a server and connects to it, all inside the sandbox.
      if (!isGranted && listenersOn(port, running.firstPid).length > 0) {
        const id = `${randomUUID()}:1`;
        running.askRelay(`${id} ${port}`);
        return this.#proxy.expect(id);
      }
      if (listenersOn(port).length === 0) throw new Error(`Nothing listens on port ${port}.`);
    }
    const { ownPort, standIn } = this.#around;
    return openJudged(url, {
      hosts: this.#program.grants.hosts,
      env: this.#program.command.env,
      ownPort,
      standIn,
      isInCall: () => this.#calls.size > 0,
      askCall: async (connection) => this.#ownerOf(connection)?.judgeConnection(connection),
      onDenial: (denial, wasAsked) => (wasAsked ? this.#events.onDenial(denial, true) : this.#deny(denial)),
    });
  }

  #ownerOf({ host }: ConnectionFacts): CallGuard | undefined {
    const calls = [...this.#calls];
    return calls.findLast((call) => call.expects(host)) ?? calls.at(-1) ?? this.#lastCall;
  }

  /** With calls of several agents under way, none is told of what may be another's. */
  #deny(denial: Denial, call = this.#calls.size === 1 ? [...this.#calls][0] : undefined): void {
    if (call) call.onDenial(denial);
    else if (this.denials.length < 3 && !this.denials.some(({ text }) => text === denial.text))
      this.denials.push(denial);
    this.#events.onDenial(denial, call !== undefined);
  }
}

export function logCheckFailure(error: unknown): void {
  logFailure('check protected files', error);
}

function mayWrite({ effect }: CallGuard): boolean {
  return effect !== 'read';
}

function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

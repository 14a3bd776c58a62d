import { globSync, mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { KB, MB } from '#shared/limits.ts';
import type { ProgramGrants } from '#shared/program-grants.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import { homePaths } from '../../storage/home.ts';
import { frameReader, NO_BODY, writeFrame } from '../frames.ts';
import type { CallGuard } from '../sandbox/call-guard.ts';
import { FOLDER_FD, type ShellRequest } from '../sandbox/helper/setup.ts';
import { LinuxProcess, signalIfAlive } from '../sandbox/linux-process.ts';
import type { OsSandbox } from '../sandbox/os-sandbox.ts';
import type { ProtectedChange } from '../sandbox/protected-files.ts';
import type { SandboxedProgram } from '../sandbox/sandboxed-program.ts';
import { PublishedPorts } from './published-ports.ts';

const PORTS_EVERY_MS = 200;
const KILL_MS = 1000;
const KILLED = 137;
const EXPLAINED_CHARACTERS = 16 * KB;
const MOST_FREEZING_ROUNDS = 20;
/** Named as an argument, the helper would count as the program's own code, and all of its package be readable. */
const START =
  'set -- "$GATEHOUSE_NODE" "$GATEHOUSE_HELPER"; unset GATEHOUSE_NODE GATEHOUSE_HELPER; exec "$@" shell';

/** A command can take the helper over, so nothing that it says is trusted. */
const replySchema = z.discriminatedUnion('type', [
  z.object({ id: z.int(), type: z.literal('output'), fd: z.int() }),
  z.object({ id: z.int(), type: z.literal('read') }),
  z.object({ id: z.int(), type: z.literal('exit'), code: z.int().min(0).max(255) }),
]);
type Reply = z.infer<typeof replySchema>;

export interface ShellSetup {
  /** Shells in one folder share a private home, with its caches. */
  folder: string;
  grants: ProgramGrants;
  readOnly: string[];
  env: Record<string, string>;
}

export interface ShellCommand {
  file: string;
  args: string[];
  cwd: string;
  /** A promise holds further output back until it resolves. */
  onOutput(fd: number, bytes: Buffer): void | Promise<void>;
  /** Without this, the command has no input. */
  onStart?(command: RunningCommand): void;
}

export interface RunningCommand {
  /** Resolves once the command has taken it. No bytes end its input. */
  write(bytes: Buffer): Promise<void>;
  signal(signal: NodeJS.Signals): void;
}

/** One OS sandbox that runs commands. What they leave running ends with it. */
export class Shell {
  readonly #program: SandboxedProgram;
  readonly #listeners = new Map<number, (reply: Reply, body: Buffer) => void>();
  #lastId = 0;
  #ports: PublishedPorts | undefined;
  #ownProcesses = 0;
  #freezes = 0;
  #hasEnded = false;

  /** Removes what shells left when their host crashed. */
  static removeTemporaryFiles({ dataFolder }: OsSandbox): void {
    const { servers } = homePaths(dataFolder);
    for (const path of globSync('.shell-*/tmp-*', { cwd: servers }))
      void rm(join(servers, path), { recursive: true, force: true }).catch(() => undefined);
  }

  /** `onPutBack` hears of the changes to protected files that it makes between commands. */
  static async start(
    sandbox: OsSandbox,
    setup: ShellSetup,
    onPutBack: (change: ProtectedChange) => void,
  ): Promise<Shell> {
    const { folder, grants, readOnly } = setup;
    const own = join(homePaths(sandbox.dataFolder).servers, `.shell-${sha256(folder).slice(0, 16)}`);
    mkdirSync(own, { recursive: true, mode: 0o700 });
    const temp = mkdtempSync(join(own, 'tmp-'));
    const removeTemp = () => rm(temp, { recursive: true, force: true }).catch(() => undefined);
    const [node, helper] = sandbox.helperFiles;
    const env = { ...setup.env, GATEHOUSE_NODE: node, GATEHOUSE_HELPER: helper };
    const command = { file: '/bin/sh', args: ['-c', START], cwd: '/', env };
    const starting = sandbox.start(
      { command, grants, readOnly, own: { home: join(own, 'home'), temp } },
      { onDenial() {}, onPutBack },
    );
    void starting.then(({ released }) => released).then(removeTemp, removeTemp);
    const shell = new Shell(await starting);
    await shell.#untilReady();
    return shell;
  }

  private constructor(program: SandboxedProgram) {
    this.#program = program;
    const { child, ended } = program.process;
    const read = frameReader({ headBytes: KB, bodyBytes: MB }, (head, body) => {
      const reply = replySchema.parse(head);
      this.#listeners.get(reply.id)?.(reply, body);
    });
    child.stdin.on('error', () => undefined);
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        read(chunk);
      } catch {
        program.process.kill();
      }
    });
    const timer = setInterval(() => this.#updatePorts(), PORTS_EVERY_MS).unref();
    void ended.then(() => {
      this.#hasEnded = true;
      clearInterval(timer);
      this.#ports?.close();
      for (const [id, listener] of this.#listeners) listener({ id, type: 'exit', code: KILLED }, NO_BODY);
    });
  }

  get isServing(): boolean {
    return (this.#ports?.size ?? 0) > 0;
  }

  get isBusy(): boolean {
    return this.#listeners.size > 0 || this.isServing;
  }

  async isUsable(): Promise<boolean> {
    return !(await this.#program.isOutdated()) && !this.#hasEnded;
  }

  /** Resolves with its exit status. */
  run(command: ShellCommand, guard: CallGuard, cancelled: AbortSignal): Promise<number> {
    return this.#program.during(guard, async () => {
      if (this.#hasEnded || cancelled.aborted) return KILLED;
      const id = ++this.#lastId;
      const { stdin, stdout } = this.#program.process.child;
      const send = (request: ShellRequest, body?: Buffer) => void writeFrame(stdin, request, body);
      const exited = Promise.withResolvers<number>();
      let [said, onRead] = ['', () => {}];
      this.#listeners.set(id, (reply, body) => {
        if (reply.type === 'exit') return exited.resolve(reply.code);
        if (reply.type === 'read') return onRead();
        if (reply.fd !== FOLDER_FD) said = (said + body.toString()).slice(-EXPLAINED_CHARACTERS);
        const taking = command.onOutput(reply.fd, body);
        if (taking && stdout.pause()) void taking.finally(() => stdout.resume());
      });
      const signal = (name: NodeJS.Signals) => send({ id, type: 'signal', signal: name });
      const write = (bytes: Buffer) =>
        new Promise<void>((resolve) => {
          onRead = resolve;
          send({ id, type: 'input' }, bytes);
        });
      let killing: NodeJS.Timeout | undefined;
      const stop = () => {
        signal('SIGKILL');
        killing = setTimeout(() => this.#program.process.kill(), KILL_MS);
      };

      send({
        id,
        type: 'run',
        file: command.file,
        args: command.args,
        cwd: command.cwd,
        hasInput: 'onStart' in command,
      });
      command.onStart?.({ write, signal });
      cancelled.addEventListener('abort', stop);
      const code = await exited.promise;
      cancelled.removeEventListener('abort', stop);
      clearTimeout(killing);
      this.#listeners.delete(id);
      this.#updatePorts();
      if (code !== 0) this.#program.explain(said, guard);
      return code;
    });
  }

  /** Puts back what a running command has done to protected files so far. */
  checkChangesOf(guard: CallGuard): Promise<void> {
    return this.#program.checkChangesOf(guard);
  }

  /** Stops all its processes until this is disposed of, so that no command, old or new, can swap a path that was just checked. */
  freeze(): Disposable | null {
    const running = this.#program.process;
    if (!(running instanceof LinuxProcess) || this.#hasEnded) return null;
    const stopped = new Set<number>();
    for (let round = 0, known = -1; stopped.size > known; round++) {
      // It starts processes faster than they can be stopped.
      if (round === MOST_FREEZING_ROUNDS) running.kill();
      known = stopped.size;
      for (const pid of running.processIds()) {
        stopped.add(pid);
        signalIfAlive(pid, 'SIGSTOP');
      }
    }
    this.#freezes++;
    return {
      [Symbol.dispose]: () => {
        if (--this.#freezes === 0 && !this.#hasEnded)
          for (const pid of running.processIds()) signalIfAlive(pid, 'SIGCONT');
      },
    };
  }

  close(): Promise<void> {
    this.#program.process.kill();
    return this.#program.released;
  }

  async #untilReady(): Promise<void> {
    const running = this.#program.process;
    let errors = '';
    running.child.stderr.on('data', (text: Buffer) => (errors = (errors + text.toString()).slice(-KB)));
    await new Promise((resolve) => this.#listeners.set(0, resolve));
    this.#listeners.delete(0);
    if (this.#hasEnded) throw new UserError(`The sandbox did not start. ${errors}`.trim());
    if (!(running instanceof LinuxProcess)) return;
    this.#ownProcesses = running.processIds().length;
    this.#ports = new PublishedPorts(this.#program, running.firstPid);
  }

  #hasOthers(): boolean {
    const running = this.#program.process;
    return (
      !this.#hasEnded && running instanceof LinuxProcess && running.processIds().length > this.#ownProcesses
    );
  }

  #updatePorts(): void {
    if (this.isServing || this.#hasOthers()) this.#ports?.update();
  }
}

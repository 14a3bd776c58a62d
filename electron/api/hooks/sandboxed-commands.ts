import { execFile } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KB } from '#shared/limits.ts';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { messageOf } from '../../base/user-error.ts';
import type { Answer, Target } from '../../gate/call.ts';
import type { OutputFilter } from '../../gate/output/filter.ts';
import type { ProtectedChanges } from '../../gate/sandbox/protected-changes.ts';
import type { RunContext, ToolRun } from '../../runtime/runnable-tool.ts';
import { FOLDER_FD } from '../../runtime/sandbox/helper/setup.ts';
import type { ShellSetup } from '../../runtime/shell/shell.ts';
import type { Shells } from '../../runtime/shell/shells.ts';
import { homePaths } from '../../storage/home.ts';
import { CommandPipes } from './command-pipes.ts';
import { FilteredOutput } from './filtered-output.ts';
import { gatesWordsIn, textRun, type OpenCall } from './open-call.ts';
import type { ToolEvent } from './protocol.ts';

const BASH = '/bin/bash';
const READER_EVERY_MS = 200;
/** A command in the background is reported as ended before it starts. A short one still gets its snapshot. */
const BACKGROUND_MS = 3000;
const LOGGED_CHARACTERS = 64 * KB;

/** Runs clients' shell commands in their conversations' sandboxes, in step with the script that the client runs instead. */
export class SandboxedCommands {
  readonly #folder: string;
  readonly #shells: Shells;
  readonly #filter: OutputFilter;
  readonly #changes: ProtectedChanges;
  readonly #pipes = new Set<CommandPipes>();
  /** Where each conversation's last command ended, and where its client took itself to be. */
  readonly #moves = new Map<string, { from: string; to: string }>();

  constructor(home: string, shells: Shells, filter: OutputFilter, changes: ProtectedChanges) {
    this.#folder = join(homePaths(home).servers, '.pipes');
    this.#shells = shells;
    this.#filter = filter;
    this.#changes = changes;
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** The client's own shell never sees a `cd`. */
  folderFor({ reporter, event }: OpenCall, cwd: string): string {
    const move = event.keepsFolder ? this.#moves.get(reporter.principal.id) : undefined;
    return move?.from === event.cwd && existsSync(move.to) ? move.to : cwd;
  }

  /** Has the client run the script, and starts the command only once it does. */
  async run(open: OpenCall, target: Target, granted: ShellSetup, context: RunContext): Promise<ToolRun> {
    const { event, reporter } = open;
    const { guard, callId } = context;
    if (!guard) throw new Error('The call has no guard.');
    const pipes = await CommandPipes.create(this.#folder, [granted.folder, reporter.conversation.folder]);
    let status = 1;
    this.#pipes.add(pipes);
    void open.answer?.then((answer) => finish(pipes, answer, status)).then(() => this.#pipes.delete(pipes));
    open.isInSandbox = true;
    const command = pipes.wrap(String(target.args.command));
    open.start(callId, { type: 'allow', input: { ...event.input, command } });
    if (!(await pipes.opened(AbortSignal.any([open.abandoned, context.signal]))))
      return { ...textRun('cancelled', 'The client did not run it.'), hasNoServerText: true };

    const stopped = new AbortController();
    const signal = AbortSignal.any([stopped.signal, context.signal]);
    using _watch = setInterval(() => pipes.hasReader() || stopped.abort(), READER_EVERY_MS);
    const setup = pipes.isClientReadOnly ? withoutWrites(granted) : granted;
    const shell = await this.#shells.of(target.principal.id, setup, (change) =>
      this.#changes.hold(change, target, context.callId),
    );
    // Once its client no longer waits for it, what the user edits must not be taken for its work.
    void open.reported
      .then(() => sleep(BACKGROUND_MS, undefined, { ref: false }))
      .then(() => shell.checkChangesOf(guard))
      .then(() => context.detach());

    let [logged, endedIn] = ['', ''];
    const outputs = new Map(
      [1, 2].map((stream) => [
        stream,
        new FilteredOutput(async (said) => {
          const text = this.#filtered({ ...target, callId }, said);
          logged += text.slice(0, Math.max(0, LOGGED_CHARACTERS - logged.length));
          await pipes.write(stream, text);
        }),
      ]),
    );
    function onOutput(fd: number, bytes: Buffer) {
      if (fd === FOLDER_FD) endedIn = bytes.toString().slice(0, -1);
      return outputs.get(fd)?.add(bytes);
    }
    status = await shell.run({ ...launchOf(target, event), onOutput }, guard, signal);
    await Promise.all(Array.from(outputs.values(), (output) => output.end()));
    if (event.keepsFolder && event.input.run_in_background !== true && endedIn.startsWith('/'))
      this.#moves.set(target.principal.id, {
        from: event.cwd,
        to: isWithin(setup.folder, realPathOf(endedIn)) ? endedIn : setup.folder,
      });
    return {
      ...textRun(signal.aborted ? 'cancelled' : status === 0 ? 'ok' : 'error', logged),
      hasNoServerText: true,
    };
  }

  /** A client that is suspended reads no output, and its call would never end. */
  close(): void {
    for (const pipes of this.#pipes) pipes[Symbol.dispose]();
  }

  /** Not every client lets a later hook change a command's output, so it is masked on its way. */
  #filtered(delivery: Target & { callId: string }, said: string): string {
    try {
      return this.#filter.filter(delivery, { said }, (masked) => masked.said);
    } catch (error) {
      return `[Gatehouse held back some output: ${messageOf(error)}]\n`;
    }
  }
}

function withoutWrites(setup: ShellSetup): ShellSetup {
  return { ...setup, grants: { ...setup.grants, read: setup.grants.write, write: [] }, readOnly: [] };
}

function launchOf({ args }: Target, { keepsFolder }: ToolEvent) {
  const [command, cwd] = [String(args.command), String(args.cwd)];
  if (!existsSync(BASH)) return { file: '/bin/sh', args: ['-c', command], cwd };
  const line = keepsFolder ? `trap 'pwd -P >&${FOLDER_FD}' EXIT; ${command}` : command;
  return { file: BASH, args: ['-c', line], cwd };
}

async function finish(pipes: CommandPipes, answer: Answer, status: number): Promise<void> {
  using _closed = pipes;
  await pipes.write(2, gatesWordsIn(answer));
  try {
    pipes.setStatus(status || (answer.outcome === 'ok' ? 0 : 1));
  } catch {
    // With no status, the script fails.
  }
}

/** Asks bash itself, since only its own reading tells where a bracket ends. It runs nothing. */
export function syntaxProblemsIn(command: string): Promise<string[]> {
  return new Promise((resolve) => {
    const parsing = execFile(BASH, ['-n'], { env: {}, timeout: 5000 }, (error, _, stderr) =>
      resolve(error ? [stderr.trim().split('\n')[0] || 'bash cannot read the command'] : []),
    );
    parsing.stdin?.on('error', () => undefined).end(command);
  });
}

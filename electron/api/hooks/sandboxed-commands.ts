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
  folderFor({ principal, event }: OpenCall, cwd: string): string {
    const move = event.keepsFolder ? this.#moves.get(principal.id) : undefined;
    return move?.from === event.cwd && existsSync(move.to) ? move.to : cwd;
  }

  async run(open: OpenCall, target: Target, setup: ShellSetup, context: RunContext): Promise<ToolRun> {
    const { principal, event } = open;
    const [command, cwd] = [String(target.args.command), String(target.args.cwd)];
    const { guard, callId } = context;
    if (!guard) throw new Error('The call has no guard.');
    const [shell, pipes] = await Promise.all([
      this.#shells.of(principal.id, setup, (change) => this.#changes.hold(change, target)),
      CommandPipes.create(this.#folder),
    ]);
    let status = 1;
    let logged = '';
    void open.answer?.then((answer) => finish(pipes, answer, status));
    open.isInSandbox = true;
    open.start(callId, { type: 'allow', input: { ...event.input, command: pipes.wrap(command) } });
    if (!(await pipes.opened(AbortSignal.any([open.abandoned, context.signal]))))
      return { ...textRun('cancelled', 'The client did not run it.'), hasNoServerText: true };

    const stopped = new AbortController();
    using _watch = setInterval(() => pipes.hasReader() || stopped.abort(), READER_EVERY_MS);
    void open.reported.then(async ({ outcome }) => {
      if (outcome === 'cancelled') return;
      await sleep(BACKGROUND_MS, undefined, { ref: false });
      await context.detach();
    });
    let endedIn = '';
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
    const signal = AbortSignal.any([stopped.signal, context.signal]);
    const hasBash = existsSync(BASH);
    status = await shell.run(
      {
        file: hasBash ? BASH : '/bin/sh',
        args: [
          '-c',
          hasBash && event.keepsFolder ? `trap 'pwd -P >&${FOLDER_FD}' EXIT; ${command}` : command,
        ],
        cwd,
        onOutput(fd, bytes) {
          if (fd === FOLDER_FD) endedIn = bytes.toString().slice(0, -1);
          return outputs.get(fd)?.add(bytes);
        },
      },
      guard,
      signal,
    );
    await Promise.all(Array.from(outputs.values(), (output) => output.end()));
    if (event.keepsFolder && event.input.run_in_background !== true && endedIn.startsWith('/'))
      this.#moves.set(principal.id, {
        from: event.cwd,
        to: isWithin(setup.folder, realPathOf(endedIn)) ? endedIn : setup.folder,
      });
    return {
      ...textRun(signal.aborted ? 'cancelled' : status === 0 ? 'ok' : 'error', logged),
      hasNoServerText: true,
    };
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

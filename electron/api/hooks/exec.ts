import { isAbsolute } from 'node:path';
import { quote } from 'shlex';
import { z } from 'zod';
import { hostSchema, NO_PROGRAM_GRANTS, withGrants } from '#shared/program-grants.ts';
import { isWithin } from '../../base/paths.ts';
import { entryAt, realPathOf } from '../../base/real-path.ts';
import { UserError } from '../../base/user-error.ts';
import { clientToolOf } from '../../gate/client-tools/client-tool.ts';
import type { Gate } from '../../gate/gate.ts';
import type { ProtectedChanges } from '../../gate/sandbox/protected-changes.ts';
import type { RunContext } from '../../runtime/runnable-tool.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { projectAt, shellSetupFor } from '../../runtime/shell/project.ts';
import { Shell, type ShellCommand, type ShellSetup } from '../../runtime/shell/shell.ts';
import { variablesForPerson } from '../../runtime/shell/variables.ts';
import { EXEC_USER } from '../../state/agents/identities.ts';
import { gatesWordsIn, textRun } from './open-call.ts';

/** A server runs for hours, and what its user edits meanwhile is not its work. */
const SERVING_MS = 30_000;
const ADVICE = 'Grant it with --read, --write or --host.';

const folders = z.array(z.string().refine(isAbsolute));
export const execRequestSchema = z.object({
  command: z.tuple([z.string().min(1)], z.string()),
  cwd: z.string().refine(isAbsolute),
  env: z.record(z.string(), z.string()),
  read: folders,
  write: folders,
  hosts: z.array(hostSchema),
});
export type ExecRequest = z.infer<typeof execRequestSchema>;

export interface Terminal extends Pick<ShellCommand, 'onOutput' | 'onStart'> {
  gone: AbortSignal;
}

/** `gatehouse exec`: a person's command in the sandbox, with a snapshot, a row in the log and a prompt for each new host. */
export class Exec {
  readonly #gate: Gate;
  readonly #sandbox: OsSandbox;
  readonly #changes: ProtectedChanges;

  constructor(gate: Gate, sandbox: OsSandbox, changes: ProtectedChanges) {
    this.#gate = gate;
    this.#sandbox = sandbox;
    this.#changes = changes;
  }

  /** Resolves with the exit status. */
  async run(request: ExecRequest, terminal: Terminal): Promise<number> {
    const setup = this.#setupFor(request);
    const [file, ...words] = request.command;
    const cwd = realPathOf(request.cwd);
    const args = { command: request.command.map(quote).join(' '), cwd };
    const say = (text: string) => void terminal.onOutput(2, Buffer.from(text));
    let status = 1;

    const run = async (_: unknown, context: RunContext) => {
      if (!context.guard) throw new Error('The call has no guard.');
      const shell = await Shell.start(this.#sandbox, setup, (change) =>
        this.#changes.hold(change, { principal: EXEC_USER, tool, args }, context.callId),
      );
      const { guard } = context;
      using serving = setInterval(() => {
        if (!shell.isServing) return;
        clearInterval(serving);
        void shell.checkChangesOf(guard).then(() => context.detach());
      }, SERVING_MS);
      try {
        status = await shell.run({ ...terminal, file, args: words, cwd }, guard, context.signal);
      } finally {
        await shell.close();
      }
      const outcome = context.signal.aborted ? 'cancelled' : status === 0 ? 'ok' : 'error';
      return { ...textRun(outcome, `Exit status ${status}.`), hasNoServerText: true };
    };
    const call = {
      kind: 'run_command',
      args,
      folders: setup.grants,
      advice: ADVICE,
      facts: () => ({}),
    } as const;
    const tool = clientToolOf('exec', call, JSON.stringify(setup.grants), run);
    const answer = await this.#gate.call({
      credential: { principalId: EXEC_USER.id },
      name: 'exec',
      args,
      clientTool: tool,
      cancelled: terminal.gone,
      onProgress: ({ progress }) =>
        progress === 0 && say('Waiting for approval in the Gatehouse window ("gatehouse open" shows it)…\n'),
    });
    say(gatesWordsIn(answer));
    return status || (answer.outcome === 'ok' ? 0 : 1);
  }

  #setupFor({ cwd, env: given, hosts, ...named }: ExecRequest): ShellSetup {
    const sandbox = this.#sandbox;
    if (sandbox.problem !== undefined) throw new UserError(`The command did not run. ${sandbox.problem}`);
    const [read = [], write = []] = [named.read, named.write].map((paths) =>
      paths.map((path) => this.#granted(path)),
    );
    const [project, env] = [projectAt(cwd, sandbox), variablesForPerson(given)];
    if (project !== undefined) return shellSetupFor(project, env, sandbox, { read, write, hosts });
    if (![...read, ...write].some((folder) => isWithin(folder, realPathOf(cwd))))
      throw new UserError(
        `${cwd} holds too much to grant by itself. Run this in a project's folder, or grant this one with --read or --write.`,
      );
    return { folder: cwd, env, readOnly: [], grants: withGrants(NO_PROGRAM_GRANTS, { read, write, hosts }) };
  }

  #granted(path: string): string {
    const real = realPathOf(path);
    if (!entryAt(real)) throw new UserError(`${path} does not exist, so it cannot be granted.`);
    if (isWithin(this.#sandbox.dataFolder, real) || this.#sandbox.secretList.holding(real) !== undefined)
      throw new UserError(`${path} holds secrets, so it cannot be granted.`);
    return real;
  }
}

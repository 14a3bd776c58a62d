import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import type { Denial, DenialView, ProgramGrants } from '#shared/program-grants.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { messageOf, UserError, logFailure } from '../../base/user-error.ts';
import type { StdioLaunch } from '../../runtime/connections/stdio/command.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import type { Command } from '../../runtime/sandbox/plan.ts';
import type { ProtectedChange } from '../../runtime/sandbox/protected-files.ts';
import type { SandboxedProgram } from '../../runtime/sandbox/sandboxed-program.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import { fetchPackage } from './fetch-package.ts';

const MOST_DENIALS = 50;

export interface ServerSandboxParts {
  osSandbox: OsSandbox;
  serversFolder: string;
  audit: AuditLog;
  mask: Mask;
  /** For a change that a server made to protected files outside any call. */
  onPutBack(server: string, change: ProtectedChange): void;
}

/** Starts one server's program in the OS sandbox, and keeps what that has denied it. */
export class ServerSandbox {
  readonly #name: string;
  readonly #parts: ServerSandboxParts;
  readonly #onChange: () => void;
  readonly #denials = new Map<string, DenialView>();
  /** A server with an instance for each agent fetches its package once. */
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(name: string, parts: ServerSandboxParts, onChange: () => void) {
    this.#name = name;
    this.#parts = parts;
    this.#onChange = onChange;
  }

  async start(
    launch: StdioLaunch,
    found: Command,
    grants: ProgramGrants,
    signal: AbortSignal,
  ): Promise<SandboxedProgram> {
    const { osSandbox: sandbox, serversFolder } = this.#parts;
    const home = join(serversFolder, this.#name);
    // Beside its home and not in it, where the server could put a link in their place.
    const folder = join(serversFolder, `.${this.#name}`);
    const events = {
      onDenial: (denial: Denial, isInCall: boolean) => this.noteDenial(denial, isInCall),
      onPutBack: (change: ProtectedChange) => this.#parts.onPutBack(this.#name, change),
    };
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      for (const path of grants.write) createIfMissing(path);
      const fetching = this.#fetching.then(() =>
        grants.wide
          ? { command: found }
          : fetchPackage(launch, found, { sandbox, folder, hosts: grants.hosts, events, signal }),
      );
      this.#fetching = fetching.catch(() => undefined);
      const { command, ...packages } = await fetching;
      signal.throwIfAborted();
      const own = { home, temp: join(folder, 'tmp'), ...packages };
      return await sandbox.start(
        { command: grants.wide ? command : adapted(command, home, sandbox.userFolder), grants, own },
        events,
      );
    } catch (error) {
      throw error instanceof UserError
        ? error
        : new UserError(`cannot be started in its sandbox: ${messageOf(error)}`);
    }
  }

  denials(): DenialView[] {
    return [...this.#denials.values()].toReversed();
  }

  /** One in a call is logged with that call. */
  noteDenial({ text: unmasked, grant }: Denial, isInCall: boolean): void {
    const { audit, mask } = this.#parts;
    const text = mask.text(unmasked);
    const key = grant ? `${grant.kind} ${grant.value}` : text;
    const earlier = this.#denials.get(key);
    if (!earlier && this.#denials.size >= MOST_DENIALS) return;
    this.#denials.delete(key);
    this.#denials.set(key, {
      text,
      grant: text === unmasked ? grant : null,
      count: (earlier?.count ?? 0) + 1,
      lastAt: Date.now(),
    });
    try {
      if (!earlier && !isInCall)
        audit.append({
          type: 'signal',
          signal: 'sandbox-block',
          summary: `${text} was denied to the server ${this.#name}`,
        });
    } catch (error) {
      logFailure('record a denied access', error);
    }
    this.#onChange();
  }

  /** What is still denied will be noted again. */
  forgetGranted(grants: ProgramGrants): void {
    for (const [key, { grant }] of this.#denials)
      if (!grants.enabled || (grant && isGranted(grant, grants))) this.#denials.delete(key);
  }

  /** Its home folder stays, since it may hold the user's data. */
  removePackages(): void {
    rmSync(join(this.#parts.serversFolder, `.${this.#name}`), { recursive: true, force: true });
  }
}

function isGranted({ kind, value }: NonNullable<Denial['grant']>, grants: ProgramGrants): boolean {
  if (kind !== 'read' && kind !== 'write') return grants[kind].includes(value);
  return [...grants[kind], ...grants.write].some((folder) => isWithin(folder, value));
}

/** Only what exists can be mounted. */
function createIfMissing(path: string): void {
  if (existsSync(path) || !existsSync(dirname(path)) || realPathOf(path) !== path) return;
  if (extname(path) === '') mkdirSync(path);
  else writeFileSync(path, '', { flag: 'wx' });
}

/** `~` in a launch means the user's folder, and not the server's own. */
function adapted(command: Command, home: string, userFolder: string): Command {
  const expand = (text: string) =>
    text.replace(/^(--?[\w-]+=)?~(?=$|\/)/, (_all, flag: string = '') => flag + userFolder);
  const env = Object.fromEntries(
    Object.entries(command.env).map(([name, value]) => [name, value && expand(value)]),
  );
  // The reference memory server would otherwise keep its graph in its package, which is read-only.
  if ([command.file, ...command.args].some((word) => word.includes('server-memory')))
    env.MEMORY_FILE_PATH ??= join(home, 'memory.jsonl');
  return { ...command, args: command.args.map(expand), env };
}

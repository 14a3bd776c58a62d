import { isDeepStrictEqual } from 'node:util';
import {
  describeGrants,
  NO_PROGRAM_GRANTS,
  withGrants,
  type ProgramGrants,
  type SandboxView,
} from '#shared/program-grants.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import { realPathOf } from '../../base/real-path.ts';
import { UserError } from '../../base/user-error.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import { withReferencesFilled, requireWholePath } from './launch-values.ts';
import { problemWithGrant, proposeGrants } from './propose-grants.ts';

/** They hand the work to a daemon, another machine or another user, and need a socket or a right that the sandbox keeps back. */
const LAUNCHER =
  /(?:^|[/\\])(docker|podman|nerdctl|finch|container|kubectl|ssh|wsl|sudo|doas|flatpak|systemd-run)(?:\.exe)?$/i;

/** Works out what a server is granted, and whether that is enforced. */
export class ServerGrants {
  readonly #sandbox: OsSandbox;
  readonly #vault: Vault;

  constructor(sandbox: OsSandbox, vault: Vault) {
    this.#sandbox = sandbox;
    this.#vault = vault;
  }

  /**
   * The config as it is stored: with real paths, and with the grants that its launch proposes.
   * After a change of the launch, those that only the old one proposed are dropped.
   */
  pin(config: ServerConfig, before?: ServerConfig): ServerConfig {
    if (config.launch.transport !== 'stdio') return { ...config, sandbox: NO_PROGRAM_GRANTS };
    const grants = this.#withRealPaths(config.sandbox, before?.sandbox);
    const named = ({ launch, roots, sandbox }: ServerConfig) => [launch, roots, sandbox.wide];
    if (grants.wide || (before && isDeepStrictEqual(named(before), named(config))))
      return { ...config, sandbox: grants };
    const was = before && !before.sandbox.wide ? this.#proposalFor(before) : undefined;
    const now = this.#proposalFor(config);
    const added = { ...NO_PROGRAM_GRANTS };
    for (const kind of ['read', 'write', 'hosts'] as const) {
      grants[kind] = grants[kind].filter(
        (value) => now[kind].includes(value) || !was?.[kind].includes(value),
      );
      added[kind] = now[kind].filter((value) => !was?.[kind].includes(value));
    }
    // A folder that a person gave for reading is not also proposed for writing.
    added.write = added.write.filter((path) => !grants.read.includes(path));
    return { ...config, sandbox: withGrants(grants, added) };
  }

  /** What its program runs with. A wide one also keeps all that its launch names, key files too. */
  inForce(config: ServerConfig): ProgramGrants {
    return config.sandbox.wide ? withGrants(config.sandbox, this.#proposalFor(config)) : config.sandbox;
  }

  viewOf(config: ServerConfig): SandboxView {
    const { userFolder } = this.#sandbox;
    const off = this.#whyOff(config);
    const own = this.inForce(config);
    const grants = own.wide ? withGrants(own, { write: [userFolder], hosts: ['*'] }) : own;
    const { read, write, hosts, secretFiles, wide } = grants;
    const summary =
      off?.text ??
      (wide
        ? `Reads and writes your home folder, apart from keys and logins. ${secretFiles.length > 0 ? `Reads the secrets in ${secretFiles.join(', ')}. ` : ''}Connects to any address.`
        : describeGrants(grants, userFolder));
    return { enforced: off === null, read, write, hosts, secretFiles, wide, off, summary };
  }

  #whyOff({ launch, sandbox }: ServerConfig): SandboxView['off'] {
    if (launch.transport !== 'stdio')
      return { cause: 'outside', text: 'Gatehouse does not start it, so it has no sandbox here.' };
    const unconfined = 'Not sandboxed: it has all of your rights';
    if (!sandbox.enabled)
      return { cause: 'chosen', text: `${unconfined}, because its sandbox was disabled.` };
    const launcher = LAUNCHER.exec(launch.command)?.[1];
    if (launcher)
      return {
        cause: 'outside',
        text: `Not sandboxed: ${launcher} runs it outside, with whatever access its command gives it.`,
      };
    const { problem } = this.#sandbox;
    return problem === undefined ? null : { cause: 'unavailable', text: `${unconfined}. ${problem}` };
  }

  #proposalFor({ launch, roots }: ServerConfig) {
    const filled = withReferencesFilled(launch, (name) => this.#vault.peek(name));
    return filled.transport === 'stdio' ? proposeGrants(filled, roots, this.#sandbox) : NO_PROGRAM_GRANTS;
  }

  /** One that is stored already is left as it is: if it has become a link, a program may have made it one. */
  #withRealPaths(grants: ProgramGrants, stored = NO_PROGRAM_GRANTS): ProgramGrants {
    const { userFolder, secretList } = this.#sandbox;
    const real = (kind: 'read' | 'write' | 'secretFiles') =>
      grants[kind].map((given) => {
        if (stored[kind].includes(given)) return given;
        const whole = given.replace(/^~(?=$|[/\\])/, () => userFolder);
        requireWholePath(`A folder to ${kind === 'write' ? kind : 'read'}`, whole);
        const path = realPathOf(whole);
        const problem = problemWithGrant(path, this.#sandbox);
        if (problem !== undefined) throw new UserError(`${given} cannot be granted: ${problem}.`);
        return path;
      });
    const [read, write] = [real('read'), real('write')];
    // Naming a secret itself grants it.
    const isNewSecret = (path: string) =>
      ![...stored.read, ...stored.write].includes(path) && secretList.holding(path) !== undefined;
    return withGrants(
      { ...grants, read: read.filter((path) => !isNewSecret(path)), write, secretFiles: real('secretFiles') },
      { secretFiles: [...read, ...write].filter(isNewSecret) },
    );
  }
}

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { NO_PROGRAM_GRANTS, type ProgramGrants, withGrants, GRANT_KINDS } from '#shared/program-grants.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import { realPathOf } from '../../base/real-path.ts';
import { UserError } from '../../base/user-error.ts';

export interface GrantOptions {
  sandbox?: boolean;
  read?: string[];
  write?: string[];
  host?: string[];
}

export function collectPath(path: string, earlier: string[] = []): string[] {
  return [...earlier, resolve(path.replace(/^~(?=$|[/\\])/, () => homedir()))];
}

/** The grants with those of the options added. */
export function grantsFrom(
  { sandbox, read = [], write = [], host: hosts = [] }: GrantOptions,
  before = NO_PROGRAM_GRANTS,
): ProgramGrants {
  return withGrants({ ...before, enabled: sandbox ?? before.enabled }, { read, write, hosts });
}

export function hasGrantOptions({ sandbox, read, write, host }: GrantOptions): boolean {
  return (sandbox ?? read ?? write ?? host) !== undefined;
}

export function withoutRevoked({ name, sandbox }: ServerConfig, revoked: string[]): ProgramGrants {
  const grants = { ...sandbox };
  for (const given of revoked) {
    const spellings = [
      given,
      given.toLowerCase(),
      ...collectPath(given).flatMap((path) => [path, realPathOf(path)]),
    ];
    const isNamed = (value: string) => spellings.includes(value);
    if (!GRANT_KINDS.some((kind) => sandbox[kind].some(isNamed)))
      throw new UserError(`${name} has no grant ${given}. See "gatehouse server show ${name}".`);
    for (const kind of GRANT_KINDS) grants[kind] = grants[kind].filter((value) => !isNamed(value));
  }
  return grants;
}

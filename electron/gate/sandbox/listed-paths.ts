import { existsSync } from 'node:fs';
import { isWithin } from '../../base/paths.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import { isProtected } from '../../runtime/sandbox/protected-list.ts';
import type { SecretList } from '../../runtime/sandbox/secret-list.ts';
import type { Target } from '../call.ts';
import { pathsNamedIn } from '../home-paths.ts';

/**
 * Checks a local server's path arguments against the secret and protected lists. Without a sandbox this is the only
 * check. With one it gives a clear answer ahead of time, and commands are left to the sandbox.
 */
export function listedPathsIn(
  home: string,
  secretList: SecretList,
  call: Pick<Target, 'tool' | 'args'>,
): Pick<ArgumentFacts, 'secretPath' | 'protectedPath'> {
  const { machine, posture, source, folders } = call.tool;
  if (source === 'local') {
    const paths = folders?.[0] !== undefined && posture.approval !== 'human' ? pathsNamedIn(home, call) : [];
    return { protectedPath: Array.from(paths).find(({ real }) => isProtected(real))?.real };
  }
  if (!machine || (machine.isConfined && posture.effect === 'execute')) return {};
  const paths = [...pathsNamedIn(home, call, { bareWords: true })];
  const secrets = paths.flatMap(({ real, whole }) => {
    const secret = secretList.holding(real) ?? (secretList.has(whole) ? real : undefined);
    const isGranted = machine.secretFiles.some((granted) => isWithin(granted, real));
    return secret !== undefined && !isGranted && existsSync(secret) ? [secret] : [];
  });
  const isUnguarded = !machine.isConfined && posture.effect !== 'read';
  const changed = isUnguarded
    ? paths.find(({ real, whole }) => isProtected(real) || isProtected(whole))
    : undefined;
  return { secretPath: secrets[0], protectedPath: changed?.real };
}

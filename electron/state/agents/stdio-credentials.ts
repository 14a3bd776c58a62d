import { createHmac } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homePaths } from '../../storage/home.ts';

/** Where `gatehouse stdio` finds an agent's credential, so that no token goes into a client's config. */
export function stdioCredentialPath(home: string, agent: string): string {
  // The prefix keeps a name such as "con" from meaning a device on Windows.
  return join(homePaths(home).stdio, `agent-${agent.toLowerCase()}.token`);
}

export function writeStdioCredential(home: string, agent: string, token: string): void {
  const path = stdioCredentialPath(home, agent);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, token, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export function removeStdioCredential(home: string, agent: string): void {
  rmSync(stdioCredentialPath(home, agent), { force: true });
}

/** For hooks that call the host over HTTP. It stands in a client's settings, so it opens nothing else. */
export function hookTokenOf(home: string, agent: string): string | undefined {
  const path = stdioCredentialPath(home, agent);
  if (!existsSync(path)) return undefined;
  return `hook_${createHmac('sha256', readFileSync(path)).update('hooks').digest('base64url')}`;
}

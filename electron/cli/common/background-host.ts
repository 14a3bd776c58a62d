import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { isRecord } from '#shared/is-record.ts';
import { connectToHost } from '../../api/control/terminal-client.ts';
import type { HostAddress } from '../../api/mcp/bridge/host-connection.ts';
import { hasElectron } from '../../app/shell/electron-program.ts';
import { INSTALLATION } from '../../base/installation.ts';
import { UserError } from '../../base/user-error.ts';
import { tryLockHome } from '../../storage/home-lock.ts';
import { homePaths, prepareHome } from '../../storage/home.ts';

export const WINDOWLESS_COMMAND = 'serve-windowless';

const PATIENCE_MS = 30_000;
const POLL_MS = 50;

export async function findHost(home: string): Promise<HostAddress | undefined> {
  try {
    const status = await (await connectToHost(home))?.host.status.query();
    const address: unknown = JSON.parse(readFileSync(homePaths(home).address, 'utf8'));
    if (!status || !isRecord(address)) return undefined;
    return { mcpUrl: status.mcpUrl, pid: Number(address.pid), requestBytes: status.requestBytes };
  } catch {
    return undefined;
  }
}

/** Sees that the home has a host, which outlives this process: the app if it can run, else a windowless one. */
export async function startInBackground(home: string): Promise<void> {
  prepareHome(home);
  // Clients start together. A lock of their own, apart from the home's, lets one of them do the starting.
  const turns = homePaths(home).stdio;
  mkdirSync(turns, { recursive: true, mode: 0o700 });
  const unlock = tryLockHome(turns);
  if (!unlock) return delay(POLL_MS);
  try {
    if (await findHost(home)) return;
    const { launchDesktop } = await import('./desktop.ts');
    // A client would give up long before Electron had been downloaded.
    if (hasElectron(INSTALLATION.root) && (await launchDesktop(INSTALLATION.root, true)).launched) return;
    await startWindowless(home);
  } finally {
    unlock();
  }
}

async function startWindowless(home: string): Promise<void> {
  const logFile = join(home, 'host.log');
  const log = openSync(logFile, 'w', 0o600);
  // Past the launcher, whose work this process has had done.
  const cli = pathToFileURL(join(INSTALLATION.root, 'dist', 'host', 'cli.js')).href;
  const script = `import(${JSON.stringify(cli)}).then((cli) => cli.runCli(['${WINDOWLESS_COMMAND}']))`;
  const host = spawn(process.execPath, ['-e', script], {
    cwd: homedir(),
    detached: true,
    windowsHide: true,
    stdio: ['ignore', log, log],
    env: { ...process.env, GATEHOUSE_HOME: home },
  });
  closeSync(log);
  let ended: string | undefined;
  host
    .once('error', (error) => (ended = error.message))
    .once('exit', () => (ended ??= 'It stopped at launch.'));
  host.unref();
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await delay(POLL_MS)) {
    const failure = ended;
    // It may have lost the home to a host that the user started meanwhile.
    if (await findHost(home)) return;
    if (failure === undefined) continue;
    const cause = /^error: (.*)/m.exec(readFileSync(logFile, 'utf8'))?.[1] ?? `${failure} See ${logFile}.`;
    throw new UserError(`Gatehouse could not start. ${cause}`);
  }
  throw new UserError(
    `Gatehouse is still starting, and may be waiting for the system's key store. See ${logFile}.`,
  );
}

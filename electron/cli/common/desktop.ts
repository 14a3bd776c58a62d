import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shlex';
import { findElectron } from '../../app/shell/electron-program.ts';
import {
  desktopEnvironment,
  desktopFolder,
  hasDisplay,
  PATIENCE_MS,
} from '../../app/shell/launch-settings.ts';
import { INSTALLATION } from '../../base/installation.ts';
import { messageOf } from '../../base/user-error.ts';
import { prepareHome, resolveHome } from '../../storage/home.ts';

type DesktopLaunch = { launched: true } | { launched: false; reason: string; hasDisplay: boolean };

const NO_CHROMIUM_SANDBOX = /SUID sandbox helper|No usable sandbox/;

/** Starts the desktop app from the package at `root`, and leaves it running apart from this terminal. */
export async function launchDesktop(root = INSTALLATION.root, hidden = false): Promise<DesktopLaunch> {
  if (!hasDisplay(process.platform, process.env)) {
    return { launched: false, reason: 'There is no display.', hasDisplay: false };
  }
  try {
    await startApp(await findElectron(root), root, hidden);
    return { launched: true };
  } catch (error) {
    return { launched: false, reason: messageOf(error), hasDisplay: true };
  }
}

async function startApp(electron: string, root: string, hidden: boolean): Promise<void> {
  const home = resolveHome();
  prepareHome(home);
  const folder = desktopFolder(home);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const readyFile = join(folder, `ready-${crypto.randomUUID()}`);

  // A file, because a pipe would break under the app when this command exits.
  const logFile = join(folder, 'app.log');
  const log = openSync(logFile, 'w', 0o600);
  const app = spawn(electron, [root], {
    cwd: homedir(),
    detached: true,
    stdio: ['ignore', log, log],
    env: desktopEnvironment(process.env, { home, nodePath: process.execPath, readyFile, hidden }),
  });
  closeSync(log);

  const failure = await waitForWindow(app, readyFile);
  app.unref();
  rmSync(readyFile, { force: true });
  if (failure === undefined) return;
  const logged = readFileSync(logFile, 'utf8');
  if (NO_CHROMIUM_SANDBOX.test(logged)) throw new Error(chromiumSandboxAdvice(electron));
  const ownCause = /^error: (.*)/m.exec(logged)?.[1];
  if (ownCause !== undefined) throw new Error(ownCause);
  const lastLine = logged.trim().split('\n').at(-1);
  throw new Error(
    `Electron stopped at launch (${failure}).${lastLine ? ` ${logFile} ends: ${lastLine}` : ''}`,
  );
}

/** Never --no-sandbox: the window shows text from strangers. */
function chromiumSandboxAdvice(electron: string): string {
  const helper = quote(join(dirname(electron), 'chrome-sandbox'));
  return `This system denies Electron its sandbox, as Ubuntu does from 24.04. Install the .deb, or run "sudo chown root ${helper} && sudo chmod 4755 ${helper}", and again after each update.`;
}

/** Returns how the app failed, if it did. One that is still alive at the end is taken to be up. */
async function waitForWindow(app: ChildProcess, readyFile: string): Promise<string | undefined> {
  let spawnFailure: string | undefined;
  app.once('error', (error) => (spawnFailure = error.message));
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline && !existsSync(readyFile)) {
    await sleep(25);
    if (spawnFailure !== undefined) return spawnFailure;
    if (app.signalCode !== null) return app.signalCode;
    // A clean exit means that the app passed the request to an instance that was already running.
    if (app.exitCode !== null) return app.exitCode === 0 ? undefined : `exit status ${app.exitCode}`;
  }
  return undefined;
}

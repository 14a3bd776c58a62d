import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findElectron } from '../../app/shell/electron-program.ts';
import { desktopEnvironment, desktopFolder, hasDisplay } from '../../app/shell/launch-settings.ts';
import { INSTALLATION } from '../../base/installation.ts';
import { messageOf } from '../../base/user-error.ts';
import { prepareHome, resolveHome } from '../../storage/home.ts';

type DesktopLaunch = { launched: true } | { launched: false; reason: string; hasDisplay: boolean };

/** An app still alive by then is taken to be up: it may be showing a dialog or a key store prompt. */
const PATIENCE_MS = 30_000;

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
  const lastLine = readFileSync(logFile, 'utf8').trim().split('\n').at(-1);
  throw new Error(
    `Electron stopped at launch (${failure}).${lastLine ? ` ${logFile} ends: ${lastLine}` : ''}`,
  );
}

/** Returns how the app failed, if it did. */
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

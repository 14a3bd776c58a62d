import { mkdirSync, writeFileSync } from 'node:fs';
import { app, dialog, shell } from 'electron';
import { openRunningHost } from './api/control/terminal-client.ts';
import { type RunningHost, startHost } from './app/host.ts';
import { createAppWindow } from './app/shell/app-window.ts';
import { disableSpellChecker } from './app/shell/confine-page.ts';
import { desktopFolder, takeLaunchSettings } from './app/shell/launch-settings.ts';
import { installAppMenu } from './app/shell/menus.ts';
import { createNotifier } from './app/shell/notifier.ts';
import { APP_ID, packagedPrograms } from './app/shell/packaged-app.ts';
import { createTray } from './app/shell/tray.ts';
import { webPageUrl } from './base/presenter.ts';
import { UserError } from './base/user-error.ts';
import { loginEnvironment } from './runtime/connections/stdio/login-environment.ts';
import { HomeInUseError } from './storage/home-lock.ts';
import { resolveHome } from './storage/home.ts';

const CLOSE_DEADLINE_MS = 10_000;

async function run(): Promise<void> {
  const home = resolveHome();
  // Workers and clients' entries then get the app's own Node, however the app was started.
  if (app.isPackaged) process.env.GATEHOUSE_NODE = packagedPrograms(process.resourcesPath).node;
  const { nodePath, readyFile, hidden } = takeLaunchSettings(process.env);

  // All of this must happen before `ready`. The single-instance lock lives in userData, so it is per home.
  mkdirSync(desktopFolder(home), { recursive: true, mode: 0o700 });
  app.setPath('userData', desktopFolder(home));
  if (!app.requestSingleInstanceLock()) return app.quit();
  app.enableSandbox();
  app.on('session-created', disableSpellChecker);
  installAppMenu();
  // Windows shows notifications only for an id that it can trace to a program.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  // Having a listener stops Electron from quitting with the last window: agents still need the host.
  app.on('window-all-closed', () => {});

  // Started from the Dock or a menu, the app has a PATH without the programs that tools may run.
  if (app.isPackaged) void loginEnvironment().then(({ PATH = '' }) => (process.env.PATH = PATH));

  await app.whenReady();

  let host: RunningHost | undefined;
  const window = createAppWindow();
  const showWindow = (running: RunningHost) => window.show(() => running.makeSignInLink()).catch(showError);
  const open = () => {
    if (host) void showWindow(host);
  };
  const tray = createTray(open);
  const notifier = createNotifier(open);

  try {
    host = await startHost({
      home,
      nodePath,
      presenter: {
        showWindow: window.show,
        openUrl,
        showStatus: (status) => tray.show({ status }),
        showWaiting(waiting) {
          tray.show({ waiting: waiting.length });
          notifier.showWaiting(waiting);
        },
      },
    });
  } catch (error) {
    if (error instanceof HomeInUseError && (await openRunningHost(home))) return app.quit();
    throw error;
  }

  closeOnQuit(host, () => notifier.showWaiting([]));
  app.on('second-instance', open);
  app.on('activate', open);
  if (!hidden) await showWindow(host);
  if (readyFile) writeFileSync(readyFile, '');
}

function closeOnQuit(host: RunningHost, withdrawNotifications: () => void): void {
  let closing: Promise<void> | undefined;
  app.on('will-quit', (event) => {
    event.preventDefault();
    withdrawNotifications();
    setTimeout(() => app.exit(1), CLOSE_DEADLINE_MS);
    closing ??= host.close().then(() => app.exit(0), fail);
  });
}

function showError(error: unknown): void {
  const detail = error instanceof Error ? error.stack : undefined;
  const message = error instanceof UserError ? error.message : (detail ?? String(error));
  process.stderr.write(`${message}\n`);
  dialog.showErrorBox('Gatehouse ran into a problem', message);
}

async function fail(error: unknown): Promise<void> {
  // On Linux no dialog appears before `ready`.
  await app.whenReady();
  showError(error);
  app.exit(1);
}

async function openUrl(url: string): Promise<void> {
  await shell.openExternal(webPageUrl(url));
}

// Not awaited: Electron emits `ready` only once this module has finished evaluating.
run().catch(fail);

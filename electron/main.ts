import { mkdirSync, writeFileSync } from 'node:fs';
import { app, shell } from 'electron';
import { openRunningHost } from './api/control/terminal-client.ts';
import { type RunningHost, startHost } from './app/host.ts';
import { adoptLoginSettings, trustCertificatesIn } from './app/login-settings.ts';
import { createAppWindow } from './app/shell/app-window.ts';
import { disableSpellChecker } from './app/shell/confine-page.ts';
import { desktopFolder, PATIENCE_MS, takeLaunchSettings } from './app/shell/launch-settings.ts';
import { Lifetime } from './app/shell/lifetime.ts';
import { installAppMenu } from './app/shell/menus.ts';
import { createNotifier } from './app/shell/notifier.ts';
import { APP_ID, packagedPrograms } from './app/shell/packaged-app.ts';
import { createTray } from './app/shell/tray.ts';
import { webPageUrl } from './base/presenter.ts';
import { logFailure } from './base/user-error.ts';
import { loginEnvironment } from './runtime/connections/stdio/login-environment.ts';
import { HomeInUseError } from './storage/home-lock.ts';
import { resolveHome } from './storage/home.ts';

const lifetime = new Lifetime();

async function run(): Promise<void> {
  const home = resolveHome();
  // Workers and clients' entries then get the app's own Node, however the app was started.
  if (app.isPackaged) process.env.GATEHOUSE_NODE = packagedPrograms(process.resourcesPath).node;
  const { nodePath, readyFile, hidden } = takeLaunchSettings(process.env);
  const awaitedUntil = readyFile ? performance.now() + PATIENCE_MS : 0;
  lifetime.isAwaited = () => performance.now() < awaitedUntil;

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
  trustCertificatesIn(process.env.NODE_EXTRA_CA_CERTS);
  if (!readyFile || hidden) adoptLoginSettings();

  await app.whenReady();

  let host: RunningHost | undefined;
  // A page that unloads stores a ticket in case it is a reload, and Chromium may write that to the disk.
  const window = createAppWindow(() => host?.voidTickets());
  const showWindow = (running: RunningHost) => window.show(() => running.makeSignInLink());
  const open = () => {
    if (host) void showWindow(host).catch(fallBackToBrowser(host));
  };
  const tray = createTray(open);
  const notifier = createNotifier({ open, showBalloon: tray.showBalloon });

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

  const running = host;
  lifetime.closeAtEnd(() => {
    notifier.showWaiting([]);
    window.saveStorage();
    return running.close();
  });
  app.on('second-instance', open);
  app.on('activate', open);
  if (!hidden) await showWindow(host);
  if (readyFile) writeFileSync(readyFile, '');
  lifetime.isAwaited = () => false;
}

/** A dialog about the failure would stop the host for as long as it is up. */
function fallBackToBrowser(host: RunningHost) {
  return (error: unknown) => {
    logFailure('open its window', error);
    return openUrl(host.makeSignInLink()).catch((cause: unknown) => logFailure('open a browser', cause));
  };
}

async function openUrl(url: string): Promise<void> {
  await shell.openExternal(webPageUrl(url));
}

// Electron's own handler would show a dialog, with the host stopped behind it and still holding its port.
process.on('uncaughtException', (error) => void lifetime.fail(error));
// Not awaited: Electron emits `ready` only once this module has finished evaluating.
run().catch((error: unknown) => lifetime.fail(error));

import { app, BrowserWindow, nativeTheme, session } from 'electron';
import { codeOf, UserError } from '../../base/user-error.ts';
import { confinePage } from './confine-page.ts';
import { confirmDiscardingEdits } from './confirm-discard.ts';
import { appIcon } from './icons.ts';
import { addContextMenu } from './menus.ts';
import { backgroundColor, PARTITION, windowOptions } from './window-policy.ts';

/** A page that crashes again sooner than this is not reopened, since that would loop. */
const CRASH_LOOP_MS = 10_000;

/** The app's one window, made when it is asked for and gone when it is closed. */
export function createAppWindow(onClosed: () => void) {
  let current: BrowserWindow | undefined;
  let lastCrashAt = -Infinity;

  // With no cache, no answer of the host reaches the disk.
  const pageSession = session.fromPartition(PARTITION, { cache: false });

  nativeTheme.on('updated', () =>
    current?.setBackgroundColor(backgroundColor(nativeTheme.shouldUseDarkColors)),
  );

  async function show(makeSignInLink: () => string): Promise<void> {
    if (current) return bringForward(current);

    const link = makeSignInLink();
    const window = new BrowserWindow({ ...windowOptions(nativeTheme.shouldUseDarkColors), icon: appIcon() });
    current = window;
    confinePage(window.webContents, new URL(link).origin);
    addContextMenu(window);
    confirmDiscardingEdits(window);
    window.once('ready-to-show', () => bringForward(window));
    window.once('closed', () => {
      if (current !== window) return;
      current = undefined;
      onClosed();
    });
    // The sign-in is lost with the page, so a reload would not do: a new window gets a new link.
    window.webContents.once('render-process-gone', () => {
      if (window.isDestroyed()) return;
      const isLooping = performance.now() - lastCrashAt < CRASH_LOOP_MS;
      lastCrashAt = performance.now();
      // Tearing a page down from inside its own event can crash Electron.
      setImmediate(() => {
        discard(window);
        if (!isLooping) show(makeSignInLink).catch(() => {});
      });
    });

    try {
      await window.loadURL(link);
    } catch (error) {
      if (window.isDestroyed() || codeOf(error) === 'ERR_ABORTED') return;
      discard(window);
      // Electron's own message quotes the link, whose ticket must not reach the log.
      throw new UserError(
        `The window could not load from ${new URL(link).origin} (${codeOf(error) ?? 'unknown cause'}).`,
      );
    }
    // On Wayland, `ready-to-show` does not always come for a hidden window.
    if (!window.isDestroyed() && !window.isVisible()) bringForward(window);
  }

  function discard(window: BrowserWindow): void {
    if (current === window) current = undefined;
    if (!window.isDestroyed()) window.destroy();
  }

  return { show, saveStorage: () => pageSession.flushStorageData() };
}

function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
  if (process.platform === 'darwin') app.focus({ steal: true });
}

import { app, type BrowserWindow, dialog } from 'electron';

/**
 * Where a browser would ask, Electron silently refuses to leave a page that has unsaved changes. It wants the
 * answer at once, but a dialog that waited for it would stop the host. So this refuses, asks, and tries again.
 */
export function confirmDiscardingEdits(window: BrowserWindow): void {
  let attempt: 'quit' | 'close' | 'reload' = 'reload';
  let isDiscarding = false;
  const noteQuit = () => (attempt = 'quit');
  app.on('before-quit', noteQuit);
  window.once('closed', () => app.off('before-quit', noteQuit));
  window.on('close', () => (attempt = attempt === 'quit' ? 'quit' : 'close'));
  window.webContents.on('did-navigate', () => (isDiscarding = false));
  window.webContents.on('will-prevent-unload', (event) => {
    if (isDiscarding) return event.preventDefault();
    void ask(attempt);
    attempt = 'reload';
  });

  async function ask(refused: typeof attempt): Promise<void> {
    const { response } = await dialog.showMessageBox(window, {
      type: 'question',
      message: 'Discard your unsaved changes?',
      buttons: ['Keep Editing', 'Discard'],
      defaultId: 0,
      cancelId: 0,
    });
    if (response !== 1 || window.isDestroyed()) return;
    isDiscarding = true;
    if (refused === 'quit') app.quit();
    else window[refused]();
  }
}

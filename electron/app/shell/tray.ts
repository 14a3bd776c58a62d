import { app, Menu, Tray } from 'electron';
import type { WaitingItem } from '../../base/presenter.ts';
import { trayIcon } from './icons.ts';
import { describeTray, trayMenuOf, type TrayState } from './tray-menu.ts';

export function createTray(open: () => void) {
  const tray = new Tray(trayIcon(false));
  const state: TrayState = { waiting: 0 };
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', open);
  tray.on('balloon-click', open);

  function show(change: Partial<TrayState>): void {
    const { waiting } = Object.assign(state, change);
    tray.setImage(trayIcon(waiting > 0));
    tray.setToolTip(`Gatehouse: ${describeTray(state)}`);
    if (process.platform === 'darwin') tray.setTitle(waiting > 0 ? String(waiting) : '');
    // Linux shows a change only when the whole menu is set again.
    tray.setContextMenu(Menu.buildFromTemplate(trayMenuOf(state, { open, quit: () => app.quit() })));
  }

  show({});
  const showBalloon = ({ title, body }: WaitingItem) => tray.displayBalloon({ title, content: body });
  return { show, showBalloon };
}

import { EventEmitter } from 'node:events';
import { vi } from 'vitest';

const spies = (names) => Object.fromEntries(names.split(' ').map((name) => [name, vi.fn()]));

/** A class that emits events, records calls of these methods, and lists its instances in `all`. */
function recorded(methods, more = () => ({})) {
  return class Recorded extends EventEmitter {
    static all = [];
    constructor(options) {
      super();
      Object.assign(this, { options }, spies(methods), more());
      Recorded.all.push(this);
    }
  };
}

/** What the shell uses of Electron, for `vi.mock`. It shows what the shell asks for, not what Electron then does. */
export function fakeElectron() {
  const pageSession = {
    ...spies(
      'flushStorageData setPermissionRequestHandler setPermissionCheckHandler setDevicePermissionHandler',
    ),
    webRequest: spies('onBeforeRequest'),
  };
  return {
    app: Object.assign(new EventEmitter(), {
      ...spies(
        'exit quit focus setPath enableSandbox setAppUserModelId setBadgeCount releaseSingleInstanceLock',
      ),
      requestSingleInstanceLock: () => true,
      whenReady: async () => {},
    }),
    dialog: spies('showErrorBox showMessageBox'),
    shell: spies('openExternal'),
    session: { fromPartition: vi.fn(() => pageSession) },
    nativeTheme: new EventEmitter(),
    nativeImage: { createFromBitmap: () => spies('setTemplateImage') },
    Menu: spies('buildFromTemplate setApplicationMenu'),
    Tray: recorded('setImage setToolTip setTitle setContextMenu displayBalloon'),
    Notification: Object.assign(recorded('show close'), { isSupported: vi.fn(() => true) }),
    BaseWindow: recorded(''),
    BrowserWindow: recorded('loadURL show close reload destroy isDestroyed isVisible isMinimized', () => ({
      webContents: Object.assign(new EventEmitter(), spies('setWindowOpenHandler'), { session: pageSession }),
    })),
  };
}

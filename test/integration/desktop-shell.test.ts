import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { confirmDiscardingEdits } from '../../electron/app/shell/confirm-discard.ts';
import { Lifetime } from '../../electron/app/shell/lifetime.ts';
import { createNotifier } from '../../electron/app/shell/notifier.ts';
import { tryLockHome } from '../../electron/storage/home-lock.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

vi.mock('electron', async () => (await import('../support/fake-electron.ts')).fakeElectron());
const { app, BaseWindow, BrowserWindow, dialog, Notification, session } = (await import('electron')) as never;

afterEach(() => {
  app.removeAllListeners();
  Object.assign(app, { dock: undefined, isPackaged: false });
  vi.resetAllMocks();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const cancellable = () => ({ preventDefault: vi.fn() });
const exited = (status) => expect.poll(() => app.exit.mock.calls).toEqual([[status]]);

describe('the app with a real host', () => {
  let starts = 0;

  async function start({ port = 0, byCommand = true } = {}) {
    const home = scratchFolder();
    const readyFile = join(home, 'ready');
    const env = {
      HOME: home,
      NODE: process.execPath,
      PORT: String(port),
      READY_FILE: byCommand ? readyFile : '',
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(`GATEHOUSE_${name}`, value);
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    // The query makes it run again.
    const main = `../../electron/main.ts?start=${++starts}`;
    await import(main);
    const crash = process.listeners('uncaughtException').at(-1);
    process.off('uncaughtException', crash);
    return {
      crash,
      ready: () => expect.poll(() => existsSync(readyFile)).toBe(true),
      logged: () => stderr.mock.calls.join(''),
      isHomeFree: () => {
        const unlock = tryLockHome(home);
        unlock?.();
        return Boolean(unlock);
      },
    };
  }

  test('saves the page’s storage and closes the host on quitting', async () => {
    const { ready, isHomeFree } = await start();
    await ready();
    const { partition } = BrowserWindow.all.at(-1).options.webPreferences;
    expect(session.fromPartition).toHaveBeenCalledWith(partition, { cache: false });
    expect(isHomeFree()).toBe(false);
    app.emit('will-quit', cancellable());
    await exited(0);
    expect(isHomeFree()).toBe(true);
    expect(session.fromPartition().flushStorageData).toHaveBeenCalled();
  });

  test('voids the ticket that a closed window left in its storage, but not that of the next window', async () => {
    const { ready } = await start();
    await ready();
    const post = (url, body, headers = {}) =>
      fetch(url, {
        method: 'POST',
        body: JSON.stringify(body),
        headers: { 'content-type': 'application/json', ...headers },
      });
    const first = BrowserWindow.all.at(-1);
    const { origin } = new URL(first.loadURL.mock.calls[0][0]);
    const redeem = (ticket) => post(`${origin}/api/sign-in`, { ticket });
    const ticketOf = (window) => window.loadURL.mock.calls[0][0].split('#ticket=')[1];
    const { secret } = await (await redeem(ticketOf(first))).json();
    const spare = await post(`${origin}/api/trpc/session.ticket`, {}, { authorization: `Bearer ${secret}` });
    const { ticket } = (await spare.json()).result.data;

    first.emit('closed');
    expect((await redeem(ticket)).status).toBe(401);

    app.emit('activate');
    const crashed = BrowserWindow.all.at(-1);
    crashed.webContents.emit('render-process-gone');
    await expect.poll(() => BrowserWindow.all.at(-1)).not.toBe(crashed);
    crashed.emit('closed');
    expect((await redeem(ticketOf(BrowserWindow.all.at(-1)))).status).toBe(200);
    app.emit('will-quit', cancellable());
    await exited(0);
  });

  test.each([
    ['the command that started it', true, 0],
    ['a dialog', false, 1],
  ])('has a taken port reported by %s', async (_name, byCommand, dialogs) => {
    const other = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void other.close());
    await once(other, 'listening');
    const { logged } = await start({ port: other.address().port, byCommand });
    await exited(1);
    expect(logged()).toMatch(/^error: Port \d+ is already in use/m);
    expect(dialog.showErrorBox).toHaveBeenCalledTimes(dialogs);
  });

  test('holds nothing by the time that it shows an uncaught error', async () => {
    const { ready, crash, isHomeFree } = await start();
    await ready();
    dialog.showErrorBox.mockImplementation((_title, text) => [text, isHomeFree()]);
    crash(new Error('A bug'));
    await exited(1);
    expect(dialog.showErrorBox).toHaveReturnedWith([expect.stringContaining('A bug'), true]);
    expect(app.releaseSingleInstanceLock).toHaveBeenCalledBefore(dialog.showErrorBox);
  });
});

test('a shutdown of Windows closes the host once, with no window open, and is not held up', async () => {
  const close = vi.fn(async () => {});
  new Lifetime().closeAtEnd(close, 'win32');
  const question = cancellable();
  BaseWindow.all.at(-1).emit('query-session-end', question);
  app.emit('will-quit', cancellable());
  await exited(0);
  expect(close).toHaveBeenCalledOnce();
  expect(question.preventDefault).not.toHaveBeenCalled();
});

describe('a waiting approval', () => {
  const ITEM = { id: 'a', title: 'default wants to run save_note', body: 'It waits.' };

  function showOn(platform) {
    const parts = { open: vi.fn(), showBalloon: vi.fn() };
    const { showWaiting } = createNotifier(parts, platform);
    showWaiting([ITEM]);
    showWaiting([ITEM]);
    return { ...parts, answer: () => showWaiting([]), notification: Notification.all.at(-1) };
  }

  test('bounces the Dock until it is answered, if its notification fails', () => {
    app.dock = { bounce: vi.fn(() => 7), cancelBounce: vi.fn() };
    const { notification, answer, open } = showOn('darwin');
    expect(app.dock.bounce).not.toHaveBeenCalled();
    notification.emit('failed');
    expect(app.dock.bounce).toHaveBeenCalledExactlyOnceWith('critical');
    answer();
    expect(app.dock.cancelBounce).toHaveBeenCalledWith(7);
    expect(open).not.toHaveBeenCalled();
  });

  test.each([
    [false, 1],
    [true, 0],
  ])(
    'with no Dock, answered %s before its notification fails, opens the window %i times',
    (isAnswered, times) => {
      app.isPackaged = true;
      const { notification, answer, open } = showOn('win32');
      if (isAnswered) answer();
      notification.emit('failed');
      expect(open).toHaveBeenCalledTimes(times);
    },
  );

  test('opens the window on a system with no notifications', () => {
    Notification.isSupported.mockReturnValue(false);
    expect(showOn('linux').open).toHaveBeenCalledOnce();
  });

  test('is a balloon on Windows from npm, so that Electron writes no shortcut', () => {
    const before = Notification.all.length;
    expect(showOn('win32').showBalloon).toHaveBeenCalledExactlyOnceWith(ITEM);
    expect(Notification.isSupported).not.toHaveBeenCalled();
    expect(Notification.all).toHaveLength(before);
  });
});

test.each(['quit', 'close', 'reload'])(
  'unsaved changes hold up a %s until they are discarded',
  async (action) => {
    const window = new BrowserWindow();
    confirmDiscardingEdits(window);
    const repeated = action === 'quit' ? app.quit : window[action];
    async function attempt(response) {
      dialog.showMessageBox.mockResolvedValue({ response });
      if (action === 'quit') app.emit('before-quit');
      if (action !== 'reload') window.emit('close');
      const event = cancellable();
      window.webContents.emit('will-prevent-unload', event);
      await new Promise(setImmediate);
      return { isLeft: event.preventDefault.mock.calls.length > 0, repeats: repeated.mock.calls.length };
    }
    expect(await attempt(0)).toEqual({ isLeft: false, repeats: 0 });
    expect(await attempt(1)).toEqual({ isLeft: false, repeats: 1 });
    expect(await attempt(0)).toEqual({ isLeft: true, repeats: 1 });
    window.webContents.emit('did-navigate');
    expect(await attempt(0)).toEqual({ isLeft: false, repeats: 1 });
  },
);

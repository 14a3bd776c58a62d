import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import {
  backgroundColor,
  hasPermission,
  isHostUrl,
  mayRequest,
  windowOptions,
} from '../../../electron/app/shell/window-policy.ts';

const ORIGIN = 'http://127.0.0.1:4283';

it.each([
  [`${ORIGIN}/#ticket=abc`, true, true],
  [`${ORIGIN}/assets/a.js`, true, true],
  [`blob:${ORIGIN}/1234`, false, true],
  ['data:image/png;base64,AA', false, true],
  ['http://127.0.0.1:42830/', false, false],
  ['http://localhost:4283/', false, false],
  ['https://127.0.0.1:4283/', false, false],
  [`${ORIGIN}@example.com/`, false, false],
  ['file:///etc/hosts', false, false],
  ['javascript:void 0', false, false],
  ['', false, false],
])('%s: navigate %s, request %s', (url, navigate, request) => {
  expect([isHostUrl(url, ORIGIN), mayRequest(url, ORIGIN)]).toEqual([navigate, request]);
});

it.each([
  ['clipboard-sanitized-write', `${ORIGIN}/`, true],
  ['clipboard-sanitized-write', 'https://example.com/', false],
  ['clipboard-read', ORIGIN, false],
  ['media', ORIGIN, false],
  ['openExternal', ORIGIN, false],
])('%s for %s: %s', (permission, url, granted) => {
  expect(hasPermission(permission, url, ORIGIN)).toBe(granted);
});

it('gives the page a sandbox, no Node, no preload, and storage that outlasts the app', () => {
  expect(windowOptions(false).webPreferences).toEqual({
    partition: expect.stringMatching(/^persist:./),
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webviewTag: false,
    spellcheck: false,
  });
});

it("opens in the page's own background colour in both themes", () => {
  const canvases = readFileSync('renderer/theme.css', 'utf8').match(/(?<=--color-canvas: )#\w+/g);
  expect([backgroundColor(false), backgroundColor(true)]).toEqual(canvases);
});

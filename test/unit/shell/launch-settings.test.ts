import { expect, it } from 'vitest';
import {
  desktopEnvironment,
  hasDisplay,
  takeLaunchSettings,
} from '../../../electron/app/shell/launch-settings.ts';

it.each([
  ['linux', {}, false],
  ['linux', { DISPLAY: '' }, false],
  ['linux', { DISPLAY: ':0' }, true],
  ['linux', { WAYLAND_DISPLAY: 'wayland-0' }, true],
  ['darwin', {}, true],
  ['darwin', { SSH_CONNECTION: 'a 1 b 22' }, false],
  ['win32', {}, true],
] as const)('%s with %o has a display: %s', (platform, env, expected) => {
  expect(hasDisplay(platform, env)).toBe(expected);
});

it('carries the settings to the app, which keeps those of one launch from its children', () => {
  const env = desktopEnvironment(
    { LANG: 'C', ELECTRON_RUN_AS_NODE: '1' },
    { home: '/h', nodePath: '/n', readyFile: '/r', hidden: true },
  );
  expect(takeLaunchSettings(env)).toEqual({ nodePath: '/n', readyFile: '/r', hidden: true });
  expect(env).toEqual({ LANG: 'C', GATEHOUSE_HOME: '/h', GATEHOUSE_NODE: '/n' });
});

it('carries NODE_EXTRA_CA_CERTS past the fuse that drops it', () => {
  const { NODE_EXTRA_CA_CERTS: _, ...env } = desktopEnvironment(
    { NODE_EXTRA_CA_CERTS: '/ca.pem' },
    { home: '/h', nodePath: '/n' },
  );
  takeLaunchSettings(env);
  expect(env).toEqual({ NODE_EXTRA_CA_CERTS: '/ca.pem', GATEHOUSE_HOME: '/h', GATEHOUSE_NODE: '/n' });
});

it('says how to start an app that was given no Node', () => {
  expect(() => takeLaunchSettings({})).toThrow('set GATEHOUSE_NODE');
});

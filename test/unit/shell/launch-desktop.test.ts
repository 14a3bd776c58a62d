import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { launchDesktop } from '../../../electron/cli/common/desktop.ts';

let root;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'gatehouse-desktop-'));
  vi.stubEnv('GATEHOUSE_HOME', join(root, 'home'));
  vi.stubEnv('DISPLAY', ':0');
  vi.stubEnv('SSH_CONNECTION', '');
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

/** Node plays Electron: it too runs the folder that it is given. */
function installStandIn({ app = '', electronPackage = 'module.exports = process.execPath' }) {
  mkdirSync(join(root, 'node_modules/electron'), { recursive: true });
  writeFileSync(
    join(root, 'node_modules/electron/index.js'),
    `console.log('Downloading'); ${electronPackage}`,
  );
  writeFileSync(join(root, 'node_modules/electron/path.txt'), '');
  writeFileSync(join(root, 'index.js'), app);
}

const failure = (reason) => ({ launched: false, hasDisplay: true, reason: expect.stringMatching(reason) });

it('returns once the app is up, and leaves it running with what it needs', async () => {
  vi.stubEnv('ELECTRON_RUN_AS_NODE', '1');
  installStandIn({
    app: `const { writeFileSync } = require('node:fs');
      const { GATEHOUSE_NODE: node, ELECTRON_RUN_AS_NODE: asNode, GATEHOUSE_READY_FILE } = process.env;
      writeFileSync(__dirname + '/seen.json', JSON.stringify({ pid: process.pid, node, asNode }));
      writeFileSync(GATEHOUSE_READY_FILE, '');
      setTimeout(() => {}, 20_000);`,
  });

  expect(await launchDesktop(root)).toEqual({ launched: true });

  const { pid, ...seen } = JSON.parse(readFileSync(join(root, 'seen.json'), 'utf8'));
  onTestFinished(() => void process.kill(pid));
  expect(seen).toEqual({ node: process.execPath });
  expect(process.kill(pid, 0)).toBe(true);
});

it('counts a hand-over to a running instance as launched', async () => {
  installStandIn({ app: 'process.exit(0)' });
  expect(await launchDesktop(root)).toEqual({ launched: true });
});

it('says when there is no display', async () => {
  vi.stubEnv('DISPLAY', '');
  vi.stubEnv('WAYLAND_DISPLAY', '');
  vi.stubEnv('SSH_CONNECTION', 'a 1 b 22');
  installStandIn({});
  expect(await launchDesktop(root)).toEqual({
    launched: false,
    reason: 'There is no display.',
    hasDisplay: false,
  });
});

it('says when Electron is not installed', async () => {
  // A package with no exports ends the search here, short of any real Electron in a folder above.
  installStandIn({});
  writeFileSync(join(root, 'node_modules/electron/package.json'), '{ "exports": {} }');
  expect(await launchDesktop(root)).toEqual(failure(/not installed/));
});

it.each([
  ['its download fails', { electronPackage: 'throw new Error()' }, /could not be downloaded/],
  ['its program is gone', { electronPackage: "module.exports = __dirname + '/gone'" }, /ENOENT/],
  ['it dies', { app: "console.error('libnss3.so is missing'); process.exit(127)" }, /status 127.*libnss3/],
  [
    'the host fails',
    { app: "console.error('error: Port 1 is taken.\\nnoise'); process.exit(1)" },
    /^Port 1 is taken.$/,
  ],
  [
    'it gets no sandbox',
    { app: "console.error('FATAL: The SUID sandbox helper binary was found\\nnoise'); process.exit(133)" },
    /sudo chown root .*chrome-sandbox.* && sudo chmod 4755/,
  ],
])('gives the reason when %s', async (_name, standIn, reason) => {
  installStandIn(standIn);
  expect(await launchDesktop(root)).toEqual(failure(reason));
});

import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { moveKey } from '../../../electron/app/recovery/move-key.ts';
import { resetKey } from '../../../electron/app/recovery/reset-key.ts';
import { OS_KEY_STORE } from '../../../electron/storage/os-key-store.ts';
import { definitionOf, scratchFolder, startTestHost } from '../../support/host.ts';

vi.mock('../../../electron/storage/os-key-store.ts', async () =>
  (await import('../../support/key-store.ts')).keyStoreInMemory(),
);
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const MEASURE = {
  name: 'measure',
  staticVariables: [{ key: '${API_KEY}' }],
  code: 'return key.length;',
};

const keyFileOf = (home) => readFileSync(join(home, 'key.json'), 'utf8');
const lockStore = () => vi.spyOn(OS_KEY_STORE, 'read').mockRejectedValue(new Error('prompt dismissed'));

async function stoppedHome() {
  const host = await startTestHost();
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'a-long-value' });
  await host.control.toolFiles.add.mutate({ tools: [definitionOf(MEASURE)], publish: true });
  await host.close();
  return host.home;
}

async function expectWhole(home) {
  const host = await startTestHost({ home });
  expect((await (await host.connect()).call('measure')).text).toBe('12');
  expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: true });
  return host;
}

test("a key moves from its file to the system's key store, and still opens everything", async () => {
  const home = await stoppedHome();
  const { key } = JSON.parse(keyFileOf(home));
  expect(await moveKey(home)).toEqual({ moved: true });
  expect(keyFileOf(home)).not.toContain(key);
  expect(await moveKey(home)).toEqual({ moved: false });

  const host = await expectWhole(home);
  expect(await host.rows({ text: 'home.move-key' })).toMatchObject([{ after: { keptIn: 'os' } }]);
  await expect(moveKey(home)).rejects.toThrow('Gatehouse is running');
});

test.each([
  ['refuses it', () => vi.spyOn(OS_KEY_STORE, 'write').mockRejectedValue(new Error('locked'))],
  ['takes it and forgets it', () => vi.spyOn(OS_KEY_STORE, 'write').mockResolvedValue()],
  ['does not give it back', lockStore],
])('the key stays in its file when the store %s', async (_fault, breakStore) => {
  const home = await stoppedHome();
  const before = keyFileOf(home);
  breakStore();
  await expect(moveKey(home)).rejects.toThrow('The key is still in');
  expect(keyFileOf(home)).toBe(before);
});

test('a locked key store is not taken for a lost key', async () => {
  const home = await stoppedHome();
  await moveKey(home);
  const locked = lockStore();
  await expect(startTestHost({ home })).rejects.toThrow(/prompt dismissed\. Unlock it(?!.*reset-key)/);
  await expect(resetKey(home)).rejects.toThrow('Unlock it');
  expect(existsSync(join(home, 'set-aside'))).toBe(false);

  locked.mockRestore();
  await expectWhole(home);
});

test('a key whose store is gone for good can be replaced once its file is moved away', async () => {
  const home = await stoppedHome();
  await moveKey(home);
  lockStore();
  rmSync(join(home, 'key.json'));
  expect(await resetKey(home)).toMatchObject({ secrets: ['API_KEY'] });
});

test('a reset that is killed while the key store asks a person can be run again', async () => {
  const [home, killed] = [await stoppedHome(), scratchFolder()];
  rmSync(join(home, 'key.json'));
  vi.stubEnv('GATEHOUSE_KEY_STORE', '');
  vi.spyOn(OS_KEY_STORE, 'write').mockImplementationOnce(async () =>
    cpSync(home, killed, { recursive: true, filter: (path) => !/(-shm|\.lock)$/.test(path) }),
  );
  await resetKey(home);

  expect(await resetKey(killed)).toMatchObject({ secrets: ['API_KEY'], tools: ['measure'] });
  expect(existsSync(join(killed, 'recovering'))).toBe(false);
  const host = await startTestHost({ home: killed });
  expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: true });
});

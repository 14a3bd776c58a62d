import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSessionBus } from '../../electron/storage/os-key-store.ts';
import { scratchFolder } from '../support/host.ts';

test("the user's session bus is found when its address is withheld, and a given address stands", () => {
  const [usual, other, empty] = [scratchFolder(), scratchFolder(), scratchFolder()];
  for (const folder of [usual, other]) writeFileSync(join(folder, 'bus'), '');
  function addressFor(env, runtimeFolder = usual) {
    findSessionBus(env, runtimeFolder);
    return env.DBUS_SESSION_BUS_ADDRESS;
  }
  expect(addressFor({})).toBe(`unix:path=${join(usual, 'bus')}`);
  expect(addressFor({ XDG_RUNTIME_DIR: other })).toBe(`unix:path=${join(other, 'bus')}`);
  expect(addressFor({ DBUS_SESSION_BUS_ADDRESS: 'unix:abstract=given' })).toBe('unix:abstract=given');
  expect(addressFor({}, empty)).toBeUndefined();
});

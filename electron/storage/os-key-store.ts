import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { KeyStore } from './home-keys.ts';

/** Linux's key store is on the session bus, whose address cron and many MCP clients do not pass on. */
export function findSessionBus(env: NodeJS.ProcessEnv, runtimeFolder: string): void {
  const bus = join(env.XDG_RUNTIME_DIR || runtimeFolder, 'bus');
  if (existsSync(bus)) env.DBUS_SESSION_BUS_ADDRESS ||= `unix:path=${bus}`;
}

async function entryFor(account: string) {
  if (process.platform === 'linux') findSessionBus(process.env, `/run/user/${process.getuid?.()}`);
  const { AsyncEntry } = await import('@napi-rs/keyring');
  // Left to choose, it falls back to the kernel's keyring on Linux, which a reboot empties.
  return new AsyncEntry('Gatehouse', account, { linux: { store: 'secret-service' } });
}

/** Not Electron's safeStorage, which `gatehouse serve` and the other commands could not open. */
export const OS_KEY_STORE: KeyStore = {
  read: async (account) => (await (await entryFor(account)).getPassword()) ?? undefined,
  write: async (account, key) => (await entryFor(account)).setPassword(key),
};

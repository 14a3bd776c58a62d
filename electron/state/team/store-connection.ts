import { isIP } from 'node:net';
import type { StoreAddress } from '#shared/settings/shared-store.ts';

const CONNECT_MS = 2000;
const ANSWER_MS = 500;
const TICK_MS = 100;

export interface StoreConnection {
  send(command: string[]): Promise<unknown>;
  close(): void;
}

/** One connection, which neither reconnects nor queues: a count that is sent late or twice is wrong. */
export async function connectToStore(
  { isTls, host, port, database, username }: StoreAddress,
  { password, ca }: { password: string | undefined; ca: string | undefined },
): Promise<StoreConnection> {
  const { createClient } = await import('@redis/client');
  const socket = { host, port, connectTimeout: CONNECT_MS, reconnectStrategy: false as const };
  const client = createClient({
    socket: isTls ? { ...socket, tls: true, ca, ...(isIP(host) === 0 && { servername: host }) } : socket,
    ...(username !== undefined && { username }),
    ...(password !== undefined && { password }),
    database,
    RESP: 2,
    disableOfflineQueue: true,
    disableClientInfo: true,
    // With these, the server could send the client and its password to another address.
    maintNotifications: 'disabled',
  });
  // Each error also fails a command.
  client.on('error', () => {});
  function close() {
    if (client.isOpen) client.destroy();
  }
  try {
    await within(CONNECT_MS, client.connect());
  } catch (error) {
    close();
    throw error;
  }
  return { send: (command) => within(ANSWER_MS, client.sendCommand(command)), close };
}

/**
 * The library's own timeout ends once a command is written, so it misses a server that hangs.
 * This counts ticks, so that time in which the host itself was busy is not held against the store.
 */
function within<Result>(ms: number, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    let left = ms;
    const timer = setInterval(() => {
      left -= TICK_MS;
      if (left > 0) return;
      clearInterval(timer);
      reject(new Error(`no answer within ${ms} ms`));
    }, TICK_MS);
    void work.then(resolve, reject).finally(() => clearInterval(timer));
  });
}

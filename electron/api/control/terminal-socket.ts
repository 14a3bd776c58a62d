import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { PROOF_PATH } from '#shared/host-proof.ts';
import { makeToken } from '../../base/tokens.ts';
import { homePaths } from '../../storage/home.ts';
import { challengeOf, proofOf } from './proof.ts';
import type { Handler } from './window-api.ts';

/** macOS has the shortest limit on a socket's path. */
const LONGEST_SOCKET_PATH = 103;

/** Serves the control API on a socket that only this user can open. Returns the function that closes it. */
export async function openTerminalSocket(
  control: Handler,
  serveStream: (socket: Duplex) => void,
  home: string,
): Promise<() => void> {
  const paths = homePaths(home);
  const socketPath = freshSocketPath(paths.socket);
  const secret = makeToken('socket');
  const server = createServer((request, response) => {
    if (request.url?.startsWith(PROOF_PATH) === true) response.end(proofOf(secret, challengeOf(request)));
    else control(request, response);
  }).listen(socketPath);
  const streams = new Set<Duplex>();
  server.on('upgrade', (request, socket) => {
    streams.add(socket.on('error', () => undefined).on('close', () => streams.delete(socket)));
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nProof: ${proofOf(secret, challengeOf(request))}\r\n\r\n`,
    );
    serveStream(socket);
  });
  await once(server, 'listening');
  if (process.platform !== 'win32') chmodSync(socketPath, 0o600);
  writeFileSync(paths.address, JSON.stringify({ socketPath, pid: process.pid, secret }), { mode: 0o600 });
  return () => {
    rmSync(paths.address, { force: true });
    server.close().closeAllConnections();
    for (const stream of streams) stream.destroy();
    if (process.platform !== 'win32' && socketPath !== paths.socket)
      rmSync(dirname(socketPath), { recursive: true, force: true });
  };
}

function freshSocketPath(inHome: string): string {
  // Pipes share one namespace among all users, so the name must not be one that another could take first.
  if (process.platform === 'win32') return `\\\\.\\pipe\\${makeToken('gatehouse')}`;
  if (Buffer.byteLength(inHome) > LONGEST_SOCKET_PATH)
    return join(mkdtempSync(join(tmpdir(), 'gatehouse-')), 'host.sock');
  // The home is locked, so a socket there was left by a host that died.
  rmSync(inHome, { force: true });
  return inHome;
}

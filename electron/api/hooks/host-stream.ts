// The command's end of a stream to the host. `gatehouse hook` loads this for every tool call, so it imports little.
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { frameReader } from '../../runtime/frames.ts';
import { homePaths } from '../../storage/home.ts';

export const ALIVE_EVERY_MS = 1000;
export const MOST_EVENT_BYTES = 32 * 1024 * 1024;

export type HostMessage =
  /** `read`: the command has taken the last input. */
  | { type: 'alive' | 'read' }
  | { type: 'output'; fd: number }
  | { type: 'exit'; code: number }
  | { type: 'failure'; message: string };

/** Rejects if this home has no running host. */
export async function openHostStream(
  home: string,
  onMessage: (message: HostMessage, body: Buffer) => void,
): Promise<Socket> {
  const paths = homePaths(home);
  const { socketPath, secret } = JSON.parse(readFileSync(paths.address, 'utf8')) as {
    socketPath: string;
    secret: string;
  };
  // After a crash, another user can take the name of a pipe, or of a socket outside the home.
  const challenge = socketPath === paths.socket ? '' : crypto.randomUUID();
  const proof = challenge && (await import('../control/proof.ts')).proofOf(secret, challenge);
  const socket = connect(socketPath);
  socket.write(
    `GET /stream?${challenge} HTTP/1.1\r\nHost: gatehouse\r\nConnection: Upgrade\r\nUpgrade: gatehouse\r\n\r\n`,
  );
  return new Promise((resolve, reject) => {
    const read = frameReader({ headBytes: Infinity, bodyBytes: Infinity }, (head, body) =>
      onMessage(head as HostMessage, body),
    );
    socket
      .on('error', reject)
      .on('close', reject)
      .once('data', (head: Buffer) => {
        const text = head.toString('latin1');
        if (!text.startsWith('HTTP/1.1 101 ') || !text.includes(proof)) return void socket.destroy();
        socket.on('data', read);
        resolve(socket);
      });
  });
}

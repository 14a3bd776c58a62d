// Runs inside a sandbox: once before the program, again if the program connects to a port of its own, and as a shell's program.
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer, Socket } from 'node:net';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { runCommands } from './run-commands.ts';
import { PROXY_PORT, RELAY_FD, type Setup } from './setup.ts';

/** The host would be led astray by links that the program left in its home. In here they lead nowhere. */
async function setUp({ files, links, listeners }: Setup): Promise<void> {
  const attempt = (path: string, make: () => void) => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      make();
    } catch {
      // The program has put something of its own there.
    }
  };
  for (const [path, text] of files) attempt(path, () => writeFileSync(path, text));
  for (const [path, target] of links) if (!existsSync(path)) attempt(path, () => symlinkSync(target, path));
  // The host takes over each listening socket, and so accepts the program's connections itself.
  for (const [index, address] of listeners.entries()) {
    const server = createServer().listen(address);
    const isListening = await once(server, 'listening').then(Boolean, () => false);
    if (isListening) await new Promise((sent) => process.send?.({ index }, server, sent));
  }
  // This is sent only once the host has taken the last socket.
  process.send?.({}, () => process.exit(0));
}

/** Each line names a port in here, and the host's waiting connection that is to be joined to it. */
function relay(): void {
  createInterface(new Socket({ fd: RELAY_FD })).on('line', (line) => {
    if (line === '') return;
    const [id, port] = line.split(' ');
    const toHost = connect({ port: PROXY_PORT, host: '127.0.0.1', allowHalfOpen: true });
    toHost.write(`CONNECT ${id} HTTP/1.1\r\nHost: relay\r\n\r\n`);
    pipeline(
      toHost,
      connect({ port: Number(port), host: 'localhost', allowHalfOpen: true }),
      toHost,
      () => undefined,
    );
  });
}

// If the host dies first, the program must not start.
process.exitCode = 1;
if (process.argv[2] === 'relay') relay();
else if (process.argv[2] === 'shell') runCommands();
else process.once('message', (setup: Setup) => void setUp(setup)).once('disconnect', () => process.exit());

// `gatehouse hook`, bundled by itself: it runs for every tool call of a client, on whatever Node the client finds.
import { writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { MOST_EVENT_BYTES, openHostStream } from '../../api/hooks/host-stream.ts';
import { writeFrame } from '../../runtime/frames.ts';
import { resolveHome } from '../../storage/home.ts';

/** In every client, this status with text on stderr blocks the call. Any other failure lets it run. */
const BLOCK = 2;
const SILENCE_MS = 10_000;
/** Under the timeout that connecting sets, and over the longest wait for a person. */
const LONGEST_MS = 630_000;
/** Blocking these would make the agent go on working, or do nothing. */
const NEVER_BLOCKED =
  /^(?:stop|subagentstop|afteragent|sessionstart|sessionend|precompact|precompress|postcompact|notification)$/i;
const TEXT = { type: 'string' } as const;

let event = Buffer.alloc(0);

async function main(): Promise<void> {
  const options = { agent: TEXT, server: TEXT, mark: TEXT, home: TEXT, json: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({
    args: process.argv.slice(process.argv.indexOf('hook') + 1),
    options,
    allowPositionals: true,
  });
  const { home: named, agent = 'default', server, mark } = values;
  const silence = setTimeout(
    () => fail('Gatehouse does not answer. If this goes on, restart it.'),
    SILENCE_MS,
  );
  setTimeout(() => fail('Gatehouse took too long to answer.'), LONGEST_MS);
  event = await readInput();

  const home = named === undefined ? resolveHome() : resolve(named);
  const socket = await openHostStream(home, (message, body) => {
    silence.refresh();
    if (message.type === 'failure') fail(message.message);
    else if (message.type === 'output') print(1, body);
    else if (message.type === 'exit') process.exit(message.code);
  }).catch(() =>
    fail('Gatehouse is not running. Ask the user to start it with "gatehouse", then try again.'),
  );
  socket.on('close', () =>
    fail('Gatehouse stopped before it answered. Ask the user to start it with "gatehouse", then try again.'),
  );
  void writeFrame(
    socket,
    { type: 'hook', client: positionals[0] ?? '', agent, server, mark, env: process.env },
    event,
  );
}

async function readInput(): Promise<Buffer<ArrayBuffer>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  await new Promise((done, reject) => {
    process.stdin
      .on('error', reject)
      .on('end', done)
      .on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        if ((bytes += chunk.length) > MOST_EVENT_BYTES)
          fail('The event is over the limit of 32 MB. Send less at a time.');
      });
  });
  return Buffer.concat(chunks);
}

function print(fd: number, bytes: Buffer): void {
  for (let done = 0; done < bytes.length;)
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') process.exit(BLOCK);
    }
}

function fail(cause: string): never {
  const isBlocked = !NEVER_BLOCKED.test(eventName());
  print(2, Buffer.from(`${isBlocked ? 'Blocked by the Gatehouse hook. ' : ''}${cause}\n`));
  process.exit(isBlocked ? BLOCK : 0);
}

function eventName(): string {
  try {
    return String(
      (JSON.parse(new TextDecoder().decode(event)) as { hook_event_name: unknown }).hook_event_name,
    );
  } catch {
    return '';
  }
}

process.on('uncaughtException', (error) => fail(error.message));
main().catch((error: Error) => fail(error.message));

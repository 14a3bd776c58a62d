import { frameReader, writeFrame } from '../../frames.ts';
import { WORKER_FRAME } from '../bounds.ts';
import type { HostMessage, StartMessage, WorkerMessage } from '../protocol.ts';
import { GuestCall } from './guest-call.ts';
import { SpareIsolates } from './spare-isolates.ts';

const heapBytes = Number(process.argv[2]);

function send(message: WorkerMessage, body?: Uint8Array): void {
  void writeFrame(process.stdout, message, body);
}

// Tool code runs on another thread, so this one sees the pipe close however the host ended.
// An orderly exit would wait for that thread.
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}
process.stdin.on('end', die).on('error', die);
process.stdout.on('error', die);

/** Making an isolate takes longer than a call, and would take the processor from the answer on its way to the client. */
const ANSWER_MS = 3;
let endedAt = -Infinity;
let renewal: { timer: NodeJS.Timeout; renew(): void } | undefined;

const spares = new SpareIsolates(() => new GuestCall(heapBytes, send));
let current: GuestCall | undefined;

function start(message: StartMessage, bindings: string): void {
  const isInBurst = performance.now() - endedAt < 2 * ANSWER_MS;
  renewal?.renew();
  const call = (current = spares.take(message));
  void call.start(message, bindings, ({ hasReturned, preloads }) => {
    function renew(): void {
      clearTimeout(renewal?.timer);
      renewal = undefined;
      if (hasReturned) call.keepBytecode();
      call.discard();
      if (preloads) void spares.preloadAfter(message).then(() => send({ type: 'preloaded' }));
      void spares.refill();
    }
    endedAt = performance.now();
    if (isInBurst) renew();
    else renewal = { timer: setTimeout(renew, ANSWER_MS), renew };
  });
}

const most = { headBytes: WORKER_FRAME.bodyBytes, bodyBytes: Infinity };
process.stdin.on(
  'data',
  frameReader(most, (head, body) => {
    const message = head as HostMessage;
    if (message.type === 'reply') current?.hear(message, body);
    else start(message, body.toString());
  }),
);

void spares.refill().then(() =>
  send({
    type: 'ready',
    nodeVersion: process.versions.node,
    networkDenied: process.allowedNodeEnvironmentFlags.has('--allow-net') && !process.permission.has('net'),
  }),
);

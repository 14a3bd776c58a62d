import { frameReader, writeFrame } from '../../frames.ts';
import { WORKER_FRAME } from '../bounds.ts';
import type { HostMessage, WorkerMessage } from '../protocol.ts';
import { GuestCall } from './guest-call.ts';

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

function prepare(): GuestCall {
  return new GuestCall(heapBytes, send, () => (current = prepare()));
}
let current = prepare();

const most = { headBytes: WORKER_FRAME.bodyBytes, bodyBytes: Infinity };
process.stdin.on(
  'data',
  frameReader(most, (head, body) => {
    const message = head as HostMessage;
    if (message.type === 'reply') current.hear(message, body);
    else void current.start(message, body.toString());
  }),
);

void current.prepared.then(() =>
  send({
    type: 'ready',
    nodeVersion: process.versions.node,
    networkDenied: process.allowedNodeEnvironmentFlags.has('--allow-net') && !process.permission.has('net'),
  }),
);

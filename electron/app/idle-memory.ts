import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { MB } from '#shared/limits.ts';
import type { Changes } from '../base/changes.ts';

const QUIET_MS = 10_000;
const WORTH_COLLECTING_BYTES = 32 * MB;

type Collect = (options: { type: 'major'; execution: 'sync'; flavor: 'last-resort' }) => void;

/**
 * V8 collects when it needs room, so a host that goes quiet may keep a busy spell's garbage for hours. This gives it
 * back once the log has been still for a while. Returns the function that stops it.
 */
export function freeMemoryWhenIdle(changes: Changes, quietMs = QUIET_MS): () => void {
  // This sets a V8 flag, which would end a process whose embedder has frozen them.
  if (process.versions.electron) return () => undefined;
  let settledBytes = process.memoryUsage().heapTotal;
  const timer = setTimeout(() => {
    if (process.memoryUsage().heapTotal - settledBytes < WORTH_COLLECTING_BYTES) return;
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('globalThis.gc') as Collect | undefined;
    collect?.({ type: 'major', execution: 'sync', flavor: 'last-resort' });
    settledBytes = process.memoryUsage().heapTotal;
  }, quietMs).unref();
  const stopListening = changes.listen(['audit'], () => void timer.refresh());
  return () => {
    stopListening();
    clearTimeout(timer);
  };
}

import { watch, type FSWatcher, type WatchEventType } from 'node:fs';

/** All watchers of a process share one queue. Linux drops events past 16,384 without Node saying so. */
const SUSPICIOUS_BURST = 4000;
let burst = 0;
let overflows = 0;

/** Rises whenever events may have been lost. */
export function possibleOverflows(): number {
  return overflows;
}

/** Undefined where the system refuses, as it does at its limit of watches. */
export function watchFolder(
  path: string,
  listener: (event: WatchEventType, name: string) => void,
): FSWatcher | undefined {
  try {
    return watch(path, { persistent: false }, (event, name) => {
      countEvent();
      listener(event, name ?? '');
    });
  } catch {
    return undefined;
  }
}

/** The end of a watch takes a place in the queue too. */
export function stopWatching(watcher: FSWatcher | undefined): void {
  if (!watcher) return;
  watcher.close();
  countEvent();
}

function countEvent(): void {
  if (burst === 0) setImmediate(() => (burst = 0));
  if (++burst === SUSPICIOUS_BURST) overflows++;
}

import type ivm from 'isolated-vm';
import { MB } from '#shared/limits.ts';

const SPENT_RESIDENT_BYTES = 192 * MB;
const LIGHT = { bytes: 8 * MB, cpuNs: 250_000_000n };

/** Whether the worker holds so much that the leftovers would count against the next call. */
export function isSpent(): boolean {
  return process.memoryUsage.rss() > SPENT_RESIDENT_BYTES;
}

/** Packages are preloaded only for a tool that takes this little, since spares use up the worker's memory, and a call may wait for one. */
export function isLight(isolate: ivm.Isolate): boolean {
  const heap = isolate.getHeapStatisticsSync();
  return heap.used_heap_size + heap.externally_allocated_size < LIGHT.bytes && isolate.cpuTime < LIGHT.cpuNs;
}

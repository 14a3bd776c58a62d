import { KB, MB } from '#shared/limits.ts';

/** Secrets are masked later, by exact match, so the cut is far out, where it is unlikely to split one. */
export const LONGEST_TEXT = 64 * KB;
export const LONGEST_RESULT = 16 * MB;
export const LONGEST_REQUEST = 256 * KB;
export const WORKER_FRAME = { headBytes: 2 * MB, bodyBytes: 64 * MB };
export const PARALLEL_FETCHES = 16;

export function cutText(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text;
}

/** Beside the heap, a worker holds Node itself and copies of what goes in and out. */
export function residentLimit(heapBytes: number): number {
  return 2 * heapBytes + 192 * MB;
}

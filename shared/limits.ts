import { countOf } from './count.ts';

export const KB = 1024;
export const MB = 1024 * KB;

export const DEFAULT_LIMITS = {
  requestBytes: 8 * MB,
  argumentBytes: 4 * MB,
  argumentDepth: 32,
  resultTextBytes: 256 * KB,
  resultMediaBytes: 16 * MB,
  sandboxMs: 30_000,
  sandboxHeapBytes: 128 * MB,
  consoleLines: 1000,
  fetches: 100,
  fetchBytes: 10 * MB,
  redirects: 5,
  fileReadBytes: 32 * MB,
  waitingApprovals: 20,
  clientAnswerMs: 10 * 60_000,
  importBytes: 16 * MB,
};

export type Limits = typeof DEFAULT_LIMITS;

export function describeBytes(bytes: number): string {
  if (bytes >= MB) return `${Number((bytes / MB).toFixed(1))} MB`;
  return bytes >= KB ? `${Number((bytes / KB).toFixed(1))} KB` : countOf(bytes, 'byte');
}

export const STAGED_SECONDS = 60;

import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { KB } from '#shared/limits.ts';
import { windowsProgram } from '../../../base/paths.ts';

// Outside Linux each look starts a program, so the worker's own watch covers the time between looks.
const EVERY_MS = process.platform === 'linux' ? 25 : 500;

/** Calls `onExcess` if the process grows past the limit. Returns the function that ends the watch. */
export function watchResidentSize(pid: number, limitBytes: number, onExcess: () => void): () => void {
  let looking = false;
  const look = async () => {
    if (looking) return;
    looking = true;
    // A process that has just ended has no size.
    const bytes = await residentBytes(pid).catch(() => 0);
    looking = false;
    if (bytes > limitBytes) onExcess();
  };
  const timer = setInterval(() => void look(), EVERY_MS);
  return () => clearInterval(timer);
}

async function residentBytes(pid: number): Promise<number> {
  const { platform } = process;
  if (platform === 'linux') return parseResidentSize(platform, await readFile(`/proc/${pid}/status`, 'utf8'));
  const [program, args] =
    platform === 'win32'
      ? [windowsProgram('tasklist.exe'), ['/FI', `PID eq ${pid}`, '/FO', 'CSV', '/NH']]
      : ['/bin/ps', ['-o', 'rss=', '-p', String(pid)]];
  const { stdout } = await promisify(execFile)(program, args, { windowsHide: true });
  return parseResidentSize(platform, stdout);
}

export function parseResidentSize(platform: NodeJS.Platform, output: string): number {
  // tasklist groups digits by the user's locale: "61,204 K" or "61.204 K".
  const pattern = platform === 'linux' ? /^VmRSS:(.*)/m : platform === 'win32' ? /"([^"]*)"\s*$/ : /(\d+)/;
  return Number(pattern.exec(output)?.[1]?.replaceAll(/\D/g, '') ?? 0) * KB;
}

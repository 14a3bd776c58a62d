import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // An orphan stays a zombie where nothing reaps it, as in a container.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A sandboxed program knows itself by another id than this machine does, so it is found by its command line. */
export function findPids(matches: (commandLine: string) => boolean) {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return [...table.matchAll(/^ *(\d+) (.*)$/gm)]
    .filter((row) => matches(row[2]))
    .map((row) => Number(row[1]));
}

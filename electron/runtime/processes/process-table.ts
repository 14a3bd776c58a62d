import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

/** For Linux, where `ps` may not be installed, and macOS. */
export async function readProcessTable(): Promise<ProcessRow[]> {
  if (process.platform !== 'linux') {
    const { stdout } = await promisify(execFile)('/bin/ps', [
      '-A',
      '-o',
      'pid=',
      '-o',
      'ppid=',
      '-o',
      'pgid=',
    ]);
    return stdout.trim().split('\n').map(rowOf);
  }
  const rows = [];
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    const stat = await readFile(`/proc/${pid}/stat`, 'latin1').catch(() => '');
    // The program's name, in brackets, may hold anything. A one-letter state follows it.
    if (stat !== '') rows.push(rowOf(pid + stat.slice(stat.lastIndexOf(')') + 3)));
  }
  return rows;
}

function rowOf(line: string): ProcessRow {
  const [pid = 0, parent = 0, group = 0] = line.trim().split(/\s+/, 3).map(Number);
  return { pid, parent, group };
}

/** Those of the known groups that still have a member, and every group that a descendant has moved to. */
export function groupsDescendedFrom(known: number[], table: ProcessRow[]): number[] {
  const groups = new Set(known.filter((group) => table.some((row) => row.group === group)));
  for (const group of groups) {
    const members = new Set(table.filter((row) => row.group === group).map((row) => row.pid));
    // To `kill`, groups 0 and 1 mean the caller's own and everyone.
    for (const row of table) if (members.has(row.parent) && row.group > 1) groups.add(row.group);
  }
  return [...groups];
}

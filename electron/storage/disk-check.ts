import { randomBytes } from 'node:crypto';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeBytes, MB } from '#shared/limits.ts';
import { messageOf } from '../base/user-error.ts';

const LITTLE_ROOM_BYTES = 50 * MB;
/** About what one call adds to the database's files. */
const PROBE_BYTES = 64 * 1024;

/** Only a real write also finds a quota, a read-only disk, or one with no inodes left. */
export function checkDisk(home: string): { status: 'ok' | 'warn' | 'fail'; detail: string } {
  const probe = join(home, 'disk.probe');
  try {
    try {
      writeFileSync(probe, randomBytes(PROBE_BYTES), { mode: 0o600 });
    } finally {
      rmSync(probe, { force: true });
    }
  } catch (error) {
    return {
      status: 'fail',
      detail: `Cannot write to ${home} (${messageOf(error)}). Calls and changes that cannot be recorded are refused; make room on its disk`,
    };
  }
  const { bavail, bsize } = statfsSync(home);
  const free = `${describeBytes(Math.floor((bavail * bsize) / MB) * MB)} free on the disk that holds ${home}`;
  return bavail * bsize < LITTLE_ROOM_BYTES
    ? { status: 'warn', detail: `Only ${free}; once it is full, every call is refused` }
    : { status: 'ok', detail: free };
}

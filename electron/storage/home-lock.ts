import Sqlite from 'better-sqlite3';
import { codeOf, UserError } from '../base/user-error.ts';
import { homePaths } from './home.ts';

export class HomeInUseError extends UserError {
  constructor(home: string) {
    super(
      `Another Gatehouse is already running on ${home}. Show it with "gatehouse open", or set GATEHOUSE_HOME to another folder.`,
    );
  }
}

/**
 * Makes this process the data folder's only owner, and returns the function that unlocks it; null if it is taken.
 * SQLite's lock is the operating system's, so a crash leaves nothing stale behind.
 */
export function tryLockHome(home: string): (() => void) | null {
  const lock = new Sqlite(homePaths(home).lock, { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (codeOf(error) === 'SQLITE_BUSY') return null;
    throw error;
  }
}

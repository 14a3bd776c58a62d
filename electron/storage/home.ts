import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, UserError } from '../base/user-error.ts';

export function resolveHome(): string {
  const chosen = process.env.GATEHOUSE_HOME ?? '';
  return chosen === '' ? defaultHome() : resolve(chosen);
}

/**
 * On Windows, what a child of a Store app such as Claude Desktop creates under AppData goes to that app's private
 * copy, where no other program finds it. So only a data folder that is already there is used.
 */
export function defaultHome(platform = process.platform): string {
  const usual = envPaths('gatehouse', { suffix: '' }).data;
  return platform !== 'win32' || existsSync(usual) ? usual : join(homedir(), '.gatehouse');
}

export function homePaths(home: string) {
  return {
    database: join(home, 'gatehouse.db'),
    /** The head of the audit chain. */
    checkpoint: join(home, 'audit.checkpoint'),
    /** The newest audit rows, on their way to the database. */
    journal: join(home, 'audit.journal'),
    backups: join(home, 'backups'),
    /** What a recovery replaced. */
    setAside: join(home, 'set-aside'),
    /** Copies of the folders that calls can write, for undo. */
    snapshots: join(home, 'snapshots'),
    key: join(home, 'key.json'),
    lock: join(home, 'host.lock'),
    /** Says where the running host's terminal socket is. */
    address: join(home, 'host.json'),
    socket: join(home, 'host.sock'),
    /** A file for each agent that `gatehouse stdio` may act as. */
    stdio: join(home, 'stdio'),
    workspace: join(home, 'workspace'),
    /** A working folder for each server that was given none. */
    servers: join(home, 'servers'),
    /** Which commits of the user's repositories no sandboxed program can have made. */
    commits: join(home, 'commits'),
  };
}

export function prepareHome(home: string): void {
  try {
    mkdirSync(homePaths(home).workspace, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(
      `Cannot use ${home} as the data folder (${messageOf(error)}). Set GATEHOUSE_HOME to a folder of yours.`,
    );
  }
}

import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { lineageOf } from '../../base/paths.ts';
import { UserError } from '../../base/user-error.ts';
import { homePaths } from '../../storage/home.ts';
import type { Settings } from './settings.ts';

interface OwnFolders {
  home: string;
  /** Where Gatehouse is installed. */
  program: string;
}

/** The default root of tools' files. */
export class Workspace {
  readonly #own: OwnFolders;
  readonly #settings: Settings;

  constructor(own: OwnFolders, settings: Settings) {
    this.#own = own;
    this.#settings = settings;
  }

  get path(): string {
    return this.#settings.values.workspace ?? homePaths(this.#own.home).workspace;
  }

  /** Judged anew each time: a folder can go away, or become a link, after it was chosen. */
  get problem(): string | null {
    const chosen = this.#settings.values.workspace;
    return chosen === null ? absenceOf(this.path) : problemOf(chosen, this.#own);
  }

  /** No other folder stands in for one that cannot be used, since files would then go astray. */
  requireUsable(): string {
    const { problem } = this;
    if (problem !== null)
      throw new UserError(`The workspace cannot be used. ${problem} Choose another in Settings.`);
    return this.path;
  }

  /** What to store for a folder as a person typed it: its real path. */
  admit(typed: string): string {
    // Windows' "Copy as path" adds quotes.
    const path = typed.replace(/^(["'])(.*)\1$/, '$2').replace(/^~(?=$|[/\\])/, () => homedir());
    if (!isAbsolute(path)) throw new UserError(`Give the workspace as a full path, not as ${typed}.`);
    const problem = problemOf(path, this.#own);
    if (problem !== null) throw new UserError(problem);
    return realpathSync.native(path);
  }
}

function absenceOf(path: string): string | null {
  if (!existsSync(path)) return `There is no folder ${path}.`;
  return statSync(path).isDirectory() ? null : `${path} is not a folder.`;
}

function problemOf(path: string, { home, program }: OwnFolders): string | null {
  const absence = absenceOf(path);
  if (absence !== null) return absence;
  if (holds(path, homedir()))
    return `${path} holds all of your own files, with your keys and your clients' tokens.`;
  if (holds(path, home)) return `${path} holds Gatehouse's keys and records.`;
  if (holds(home, path) && !holds(homePaths(home).workspace, path))
    return `${path} is among Gatehouse's keys and records.`;
  if (holds(path, program) || holds(program, path))
    return `${path} would let tools change Gatehouse's own program.`;
  return null;
}

/** By identity as well as by name: links, letter case and mounts give one folder many names. */
export function holds(folder: string, path: string): boolean {
  if (!existsSync(folder) || !existsSync(path)) return false;
  const real = realpathSync.native(folder);
  const { dev, ino } = statSync(real, { bigint: true });
  return lineageOf(realpathSync.native(path)).some((at) => {
    const entry = statSync(at, { bigint: true });
    return at === real || (ino !== 0n && entry.dev === dev && entry.ino === ino);
  });
}

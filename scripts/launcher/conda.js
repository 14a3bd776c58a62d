import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { withLock } from './lock.js';
import { say } from './messages.js';
import { runSetupStep } from './run-step.js';

const IS_WINDOWS = process.platform === 'win32';

/** A package from conda-forge, in a folder of its own in Gatehouse's cache. */
export class CondaPackage {
  /**
   * @param {string} folder
   * @param {string} spec
   * @param {string} program Its path in that folder.
   */
  constructor(folder, spec, program) {
    this.prefix = join(cacheFolder(), folder);
    this.spec = spec;
    this.program = join(this.prefix, program);
    // A conda environment cannot be moved once made, so a marker tells a whole one from an interrupted one.
    this.marker = join(this.prefix, '.complete');
  }

  isComplete() {
    return existsSync(this.marker) && existsSync(this.program);
  }

  /**
   * Returns whether the program is there afterwards.
   * @param {string} micromamba
   * @param {string} announcement
   */
  fetch(micromamba, announcement) {
    const { prefix } = this;
    return withLock(`${prefix}.lock`, async (shareLock) => {
      if (this.isComplete()) return true;
      say(`${announcement} from conda-forge, once, into ${prefix}`);
      rmSync(prefix, { recursive: true, force: true });
      const args = ['create', '--yes', '--quiet', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
      if (!(await runSetupStep(micromamba, [...args, this.spec], shareLock)) || !existsSync(this.program))
        return false;
      writeFileSync(this.marker, '');
      return true;
    });
  }
}

export function findMicromamba() {
  return findOnPath(IS_WINDOWS ? 'micromamba.exe' : 'micromamba');
}

/** @param {string} name */
export function findOnPath(name) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

function cacheFolder() {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return join(XDG_CACHE_HOME, 'gatehouse');
  if (IS_WINDOWS && LOCALAPPDATA) return join(LOCALAPPDATA, 'gatehouse', 'Cache');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'gatehouse');
}

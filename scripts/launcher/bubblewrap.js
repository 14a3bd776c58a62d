import { statSync, writeFileSync } from 'node:fs';
import { CondaPackage, findMicromamba, findOnPath } from './conda.js';
import { errorCode, say } from './messages.js';

/** Offline, every command would otherwise wait for micromamba to give up. */
const RETRY_MS = 24 * 60 * 60_000;

export const NO_BUBBLEWRAP =
  'bubblewrap is not installed, so servers run with no sandbox. Install it with "sudo apt install bubblewrap" (or dnf, or pacman).';

/**
 * Where Linux has no bubblewrap, gets Gatehouse's own copy and names it in GATEHOUSE_BWRAP.
 * Returns false if it is needed and still missing.
 */
export async function provideBubblewrap({ retryNow = false } = {}) {
  if (process.platform !== 'linux' || process.env.GATEHOUSE_BWRAP || findOnPath('bwrap')) return true;
  const bubblewrap = new CondaPackage('bubblewrap', 'bubblewrap', 'bin/bwrap');
  try {
    if (!bubblewrap.isComplete() && !(await tryToFetch(bubblewrap, retryNow))) return false;
  } catch (error) {
    // A cache folder that cannot be written must not stop the command.
    if (errorCode(error) === undefined) throw error;
    return false;
  }
  process.env.GATEHOUSE_BWRAP = bubblewrap.program;
  return true;
}

/**
 * @param {CondaPackage} bubblewrap
 * @param {boolean} retryNow
 */
async function tryToFetch(bubblewrap, retryNow) {
  const micromamba = findMicromamba();
  const failure = `${bubblewrap.prefix}.failed`;
  const failedAt = statSync(failure, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (!micromamba || (!retryNow && Date.now() - failedAt < RETRY_MS)) return false;
  if (await bubblewrap.fetch(micromamba, 'The sandbox needs bubblewrap. Getting it')) return true;
  writeFileSync(failure, 'micromamba could not get bubblewrap. Delete this file to try again.\n');
  say('micromamba could not get bubblewrap. Gatehouse tries again in a day.');
  return false;
}

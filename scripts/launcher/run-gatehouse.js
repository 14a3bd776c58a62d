import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ALL_INPUTS, outputFolder, readBuildRecord, TARGETS } from './build-targets.js';
import { isCheckout, readRecord, ROOT, WORK_FOLDER } from './checkout.js';
import { errorCode } from './messages.js';
import { ensureBuilt } from './prepare.js';

const LAST_CHECKED = join(WORK_FOLDER, 'checked.json');

/** @param {string[]} args */
export async function runGatehouse(args) {
  await (isCheckout() ? ensureBuiltIfTouched() : ensureBuilt());
  /** @type {unknown} */
  const cli = await import(new URL('../../dist/host/cli.js', import.meta.url).href);
  await /** @type {{ runCli(argv: string[]): Promise<void> }} */ (cli).runCli(args);
}

/** To read all the sources takes longer than most commands do, so it waits until a file's change time has moved. */
async function ensureBuiltIfTouched() {
  const times = [
    ...ALL_INPUTS.flatMap((path) => changeTimesUnder(join(ROOT, path))),
    ...TARGETS.flatMap(builtFoldersOf).map(changeTimeOf),
    ...['node_modules', 'node_modules/.package-lock.json'].map((path) => changeTimeOf(join(ROOT, path))),
  ].join();
  if (times === readRecord(LAST_CHECKED)) return;
  await ensureBuilt();
  try {
    writeFileSync(LAST_CHECKED, JSON.stringify(times));
  } catch (error) {
    // A checkout that cannot be written, as in the sandbox, is checked in full each time.
    if (errorCode(error) === undefined) throw error;
  }
}

/**
 * To remove a file changes the time of its own folder only.
 * @param {import('./build-targets.js').Target} target
 */
function builtFoldersOf(target) {
  const folders = new Set(readBuildRecord(target)?.files.map(dirname));
  return [...folders].map((folder) => join(outputFolder(target), folder));
}

/**
 * @param {string} path
 * @returns {number[]}
 */
function changeTimesUnder(path) {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [changeTimeOf(path)];
  const entries = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return ['.', ...entries].map((name) => changeTimeOf(`${path}/${name}`));
}

/** @param {string} path */
function changeTimeOf(path) {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

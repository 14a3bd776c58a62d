import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord, ROOT, WORK_FOLDER } from './checkout.js';

/** @typedef {'worker' | 'host' | 'window'} Target */
/** @typedef {{ inputs: string, files: string[], retiredAt: Record<string, number> }} BuildRecord */

/** @type {Target[]} */
export const TARGETS = ['worker', 'host', 'window'];

const COMMON_INPUTS = ['shared', 'package.json', 'package-lock.json', 'tsconfig.base.json'];

/** @type {Record<Target, string[]>} */
const INPUTS = {
  worker: ['electron', 'scripts/build/worker.ts'],
  host: ['electron', 'scripts/build/host.ts', 'scripts/build/original-fs.ts'],
  window: ['renderer', 'scripts/build/window.ts'],
};

export const ALL_INPUTS = [...new Set([...COMMON_INPUTS, ...Object.values(INPUTS).flat()])];

/** @param {Target} target */
export function outputFolder(target) {
  return join(ROOT, 'dist', target);
}

/** @param {Target} target */
export function buildRecordPath(target) {
  return join(WORK_FOLDER, `${target}.json`);
}

/** @param {Target} target */
export function readBuildRecord(target) {
  return /** @type {BuildRecord | undefined} */ (readRecord(buildRecordPath(target)));
}

/** @param {Target} target */
export function isBuilt(target) {
  const record = readBuildRecord(target);
  const folder = outputFolder(target);
  return (
    record?.inputs === hashInputs(target) && record.files.every((file) => existsSync(join(folder, file)))
  );
}

/**
 * Goes by content, since switching branches and copying a checkout both make times meaningless.
 * @param {Target} target
 */
export function hashInputs(target) {
  const hash = createHash('sha256');
  for (const file of [...COMMON_INPUTS, ...INPUTS[target]].flatMap(listFiles)) {
    const content = readFileSync(join(ROOT, file));
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return hash.digest('hex');
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function listFiles(path) {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const names = readdirSync(join(ROOT, path)).filter((name) => name[0] !== '.' && name !== 'node_modules');
  names.sort();
  return names.flatMap((name) => listFiles(`${path}/${name}`));
}

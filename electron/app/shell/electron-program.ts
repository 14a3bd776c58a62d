import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { UserError } from '../../base/user-error.ts';
import { packagedAppAt } from './packaged-app.ts';

const DOWNLOAD_DEADLINE_MS = 10 * 60_000;

/** The path of the app that `root` is part of, or of the Electron program that it depends on. */
export async function findElectron(root: string): Promise<string> {
  const packaged = packagedAppAt(root);
  if (packaged) return packaged.app;
  const entry = resolveElectron(root);
  if (!hasElectron(root)) process.stderr.write('gatehouse: Downloading Electron, once.\n');
  try {
    // Under plain Node the package exports that path, after downloading the program if need be. It blocks
    // and prints while it does, so it gets a process of its own.
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['-p', 'require(process.argv[1])', entry],
      {
        timeout: DOWNLOAD_DEADLINE_MS,
      },
    );
    return stdout.trim().split('\n').at(-1) ?? '';
  } catch {
    throw new UserError(
      `Electron could not be downloaded. To see why, run "npx install-electron" in ${root}.`,
    );
  }
}

/** Whether the program is there without a download. */
export function hasElectron(root: string): boolean {
  if (packagedAppAt(root)) return true;
  try {
    const marker = join(dirname(resolveElectron(root)), 'path.txt');
    return existsSync(marker) || Boolean(process.env.ELECTRON_OVERRIDE_DIST_PATH);
  } catch {
    return false;
  }
}

function resolveElectron(root: string): string {
  try {
    return createRequire(join(root, 'package.json')).resolve('electron');
  } catch {
    throw new UserError('Electron is not installed.');
  }
}

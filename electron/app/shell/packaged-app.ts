import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The installer gives it to the app's shortcut, by which Windows decides whether to show notifications. */
export const APP_ID = 'local.gatehouse.app';

/** Electron names its windows after it, by which a Linux desktop finds their icon and launcher. */
export const DESKTOP_NAME = `${APP_ID}.desktop`;

/** The name of the app's program on Linux, where `gatehouse` is the command. */
export const LINUX_PROGRAM = 'gatehouse-app';

/** Where the programs of an app are, from its resources folder. */
export function packagedPrograms(resources: string, platform: NodeJS.Platform = process.platform) {
  const isWindows = platform === 'win32';
  const app = platform === 'darwin' ? 'MacOS/Gatehouse' : isWindows ? 'Gatehouse.exe' : LINUX_PROGRAM;
  return {
    app: join(resources, '..', app),
    node: join(resources, 'runtime', isWindows ? 'node.exe' : 'node'),
  };
}

/** Those programs, if `root` is the resources folder of an app and not a checkout or an npm package. */
export function packagedAppAt(root: string) {
  return existsSync(join(root, 'app.asar')) ? packagedPrograms(root) : undefined;
}

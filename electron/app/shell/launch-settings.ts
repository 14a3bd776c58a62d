import { join } from 'node:path';
import { UserError } from '../../base/user-error.ts';

/** How long the command waits for the app. One that is still alive by then may be showing a key store prompt. */
export const PATIENCE_MS = 30_000;

/** What the command line hands to the desktop app that it starts. */
interface LaunchSettings {
  /** Plain Node for the sandbox workers, which cannot run on Electron's. */
  nodePath: string;
  /** A file for the app to create once its window is up. */
  readyFile?: string;
  /** Started for a client, not by a person: the window stays shut until it is asked for. */
  hidden?: boolean;
}

/** Holds Chromium's profile and the app's log. */
export function desktopFolder(home: string): string {
  return join(home, 'desktop');
}

export function desktopEnvironment(
  inherited: NodeJS.ProcessEnv,
  { home, nodePath, readyFile, hidden }: LaunchSettings & { home: string },
): NodeJS.ProcessEnv {
  // Editors built on Electron leak this into their terminals, and it would start the app as plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = inherited;
  return {
    ...env,
    GATEHOUSE_HOME: home,
    GATEHOUSE_NODE: nodePath,
    // The packaged app's fuses make Electron drop the variable under its own name.
    GATEHOUSE_EXTRA_CA_CERTS: env.NODE_EXTRA_CA_CERTS,
    GATEHOUSE_READY_FILE: readyFile,
    GATEHOUSE_HIDDEN: hidden ? '1' : undefined,
  };
}

/** Reads the settings, and removes those that programs started by the host must not inherit. */
export function takeLaunchSettings(env: NodeJS.ProcessEnv): LaunchSettings {
  const { GATEHOUSE_NODE: nodePath, GATEHOUSE_READY_FILE: readyFile, GATEHOUSE_HIDDEN: hidden } = env;
  if (env.GATEHOUSE_EXTRA_CA_CERTS) env.NODE_EXTRA_CA_CERTS = env.GATEHOUSE_EXTRA_CA_CERTS;
  delete env.GATEHOUSE_EXTRA_CA_CERTS;
  delete env.GATEHOUSE_HIDDEN;
  delete env.GATEHOUSE_READY_FILE;
  if (!nodePath) {
    throw new UserError(
      'The sandbox has no Node to run on. Start the app with the gatehouse command, or set GATEHOUSE_NODE to the path of Node 24 or 26.',
    );
  }
  return { nodePath, readyFile, hidden: hidden === '1' };
}

export function hasDisplay(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): boolean {
  // These systems always have a desktop, but it is not in front of someone who came in over SSH.
  if (platform === 'darwin' || platform === 'win32') return !env.SSH_CONNECTION;
  return Boolean(env.DISPLAY) || Boolean(env.WAYLAND_DISPLAY);
}

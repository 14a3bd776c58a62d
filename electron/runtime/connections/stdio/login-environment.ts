import { setTimeout as delay } from 'node:timers/promises';

const TIMEOUT_MS = 5000;
/** Servers that start together share one run of the shell; a later launch sees what was installed since. */
const FRESH_MS = 30_000;

let asking: Promise<unknown> | undefined;
let answer: NodeJS.ProcessEnv = {};

/** The host's environment under the login shell's, which an app started from the dock never got. */
export async function loginEnvironment(): Promise<NodeJS.ProcessEnv> {
  // Not a copy, which would lose Windows' way of finding `Path` under the name PATH.
  if (process.platform === 'win32') return process.env;
  asking ??= Promise.race([askShell(), delay(TIMEOUT_MS, undefined, { ref: false })]);
  await asking;
  return { ...process.env, ...answer };
}

async function askShell(): Promise<void> {
  const { shellEnv } = await import('shell-env');
  const inherited = { ...process.env };
  const all = await shellEnv().catch(() => answer);
  // What the shell only inherited must not outlast a change to the host's own value.
  answer = Object.fromEntries(Object.entries(all).filter(([name, value]) => value !== inherited[name]));
  setTimeout(() => (asking = undefined), FRESH_MS).unref();
}

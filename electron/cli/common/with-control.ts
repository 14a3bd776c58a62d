import { setTimeout } from 'node:timers/promises';
import { connectToHost, type ControlClient } from '../../api/control/terminal-client.ts';
import { resolveHome } from '../../storage/home.ts';
import { notify } from './output.ts';

const WAIT_FOR_HOME_MS = 60_000;
const WAIT_BEFORE_SAYING_MS = 1000;

/** Gives a command the running host or, with none, the home's data directly. Both answer the same API. */
export async function withControl<Result>(
  command: (control: ControlClient) => Promise<Result>,
): Promise<Result> {
  const home = resolveHome();
  // The home may be held by another command, or by a host that is not listening yet.
  for (const deadline = performance.now() + WAIT_FOR_HOME_MS; ; await setTimeout(50)) {
    const host = await connectToHost(home);
    if (host) return command(host);
    const { openDirectly } = await import('./direct-control.ts');
    await using direct = await openDirectly(home, performance.now() < deadline);
    if (direct) return await command(direct.control);
  }
}

/** For a request that may wait for a person: says so, if it does. */
export async function awaitingApproval<Result>(
  control: ControlClient,
  request: () => Promise<Result>,
): Promise<Result> {
  const { needsYesInWindow } = await control.host.status.query();
  if (!needsYesInWindow) return request();
  const timer = globalThis.setTimeout(
    () => notify('Waiting for approval in the Gatehouse window ("gatehouse open" shows it)…'),
    WAIT_BEFORE_SAYING_MS,
  );
  return request().finally(() => clearTimeout(timer));
}

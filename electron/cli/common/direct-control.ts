import { createLocalClient } from '../../api/control/local-client.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { openHome } from '../../app/open-home.ts';
import { HomeInUseError } from '../../storage/home-lock.ts';

interface DirectControl extends AsyncDisposable {
  control: ControlClient;
}

/** The control API in this process, on a home that no host has. Null if it is taken and the caller would wait. */
export async function openDirectly(home: string, wouldWait: boolean): Promise<DirectControl | null> {
  const opened = await openHome({ home, nodePath: process.execPath }, () => null).catch((error: unknown) => {
    if (wouldWait && error instanceof HomeInUseError) return null;
    throw error;
  });
  if (!opened) return null;
  const control = createLocalClient(opened.control, {
    caller: 'terminal',
    serving: null,
    audit: opened.audit,
  });
  return { control, [Symbol.asyncDispose]: opened[Symbol.asyncDispose] };
}

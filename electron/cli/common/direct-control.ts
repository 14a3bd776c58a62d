import { fetchRequestHandler } from '@trpc/server/adapters/fetch';
import { createControlClient, type ControlClient } from '../../api/control/terminal-client.ts';
import { CONTROL_PATH } from '../../api/control/window-api.ts';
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
  const control = createControlClient(({ url, body }) =>
    fetchRequestHandler({
      router: opened.control,
      endpoint: CONTROL_PATH,
      req: new Request(url, { method: 'POST', body, headers: { 'content-type': 'application/json' } }),
      allowMethodOverride: true,
      createContext: () => ({ caller: 'terminal' as const, serving: null }),
    }).then((response) => response.text()),
  );
  return { control, [Symbol.asyncDispose]: opened[Symbol.asyncDispose] };
}

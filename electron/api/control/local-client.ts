import { fetchRequestHandler } from '@trpc/server/adapters/fetch';
import type { ControlRouter } from './router.ts';
import type { EntryContext } from './routers/trpc.ts';
import { createControlClient, type ControlClient } from './terminal-client.ts';
import { CONTROL_PATH } from './window-api.ts';

/** A client of the control API in the same process. */
export function createLocalClient(router: ControlRouter, context: EntryContext): ControlClient {
  return createControlClient(({ url, body }) =>
    fetchRequestHandler({
      router,
      endpoint: CONTROL_PATH,
      req: new Request(url, { method: 'POST', body, headers: { 'content-type': 'application/json' } }),
      allowMethodOverride: true,
      createContext: () => context,
    }).then((response) => response.text()),
  );
}

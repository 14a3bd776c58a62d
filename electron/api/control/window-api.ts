import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { createHTTPHandler } from '@trpc/server/adapters/standalone';
import sirv from 'sirv';
import { z } from 'zod';
import { PROOF_PATH } from '#shared/host-proof.ts';
import { KB, type Limits } from '#shared/limits.ts';
import { bearerOf } from '../../base/tokens.ts';
import { challengeOf } from './proof.ts';
import type { ControlRouter } from './router.ts';
import type { EntryContext } from './routers/trpc.ts';
import type { SignIn } from './sign-in.ts';

export const CONTROL_PATH = '/api/trpc/';

const PAGE_HEADERS = new Map([
  [
    'content-security-policy',
    // Monaco and Radix set inline styles. No script can be inline.
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; " +
      "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
]);

export type Handler = (request: IncomingMessage, response: ServerResponse) => void;

export function createControlHandler(router: ControlRouter, context: EntryContext, limits: Limits): Handler {
  return createHTTPHandler({
    router,
    basePath: CONTROL_PATH,
    createContext: () => context,
    allowMethodOverride: true,
    // A file at the import limit grows when it is sent as definitions.
    maxBodySize: 2 * limits.importBytes,
  });
}

/** The window's page, its sign-in and its API. The caller has checked Host and Origin. */
export function createWindowApi(control: Handler, signIn: SignIn, windowDir: string) {
  // Files are looked up for each request, so a rebuilt page is served without a restart.
  const page = sirv(windowDir, { dev: true, etag: true });

  return async (request: IncomingMessage, response: ServerResponse, path: string): Promise<void> => {
    response.setHeaders(PAGE_HEADERS);
    if (!path.startsWith('/api/')) return page(request, response);
    response.setHeader('cache-control', 'no-store');
    if (path === PROOF_PATH) return void response.end(signIn.prove(challengeOf(request)));
    if (path === '/api/sign-in' && request.method === 'POST') {
      const session = signIn.redeem(await ticketOf(request));
      if (session === undefined)
        return sendJson(response, 401, {
          error: 'This link was used or has expired. Run "gatehouse open" for a new one.',
        });
      return sendJson(response, 200, session);
    }
    if (!signIn.accepts(bearerOf(request.headers.authorization)))
      return sendJson(response, 401, { error: 'Only the Gatehouse window may use this API.' });
    return path.startsWith(CONTROL_PATH)
      ? control(request, response)
      : sendJson(response, 404, { error: 'No such route.' });
  };
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Nobody is signed in yet, so only a body that says it is small gets read. */
async function ticketOf(request: IncomingMessage): Promise<string> {
  const small = Number(request.headers['content-length']) <= KB;
  const body: unknown = small ? await json(request).catch(() => null) : null;
  return z.object({ ticket: z.string() }).safeParse(body).data?.ticket ?? '';
}

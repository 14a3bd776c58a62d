import { readFileSync, realpathSync } from 'node:fs';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import { withExactJson } from '#shared/exact-json.ts';
import { homePaths } from '../store/home.ts';
import type { ControlRouter } from './router.ts';

export type ControlClient = TRPCClient<ControlRouter>;

interface ControlRequest {
  url: string;
  body: string;
}

/** Sends a request to the control API, however that is reached. */
export type ControlTransport = (request: ControlRequest) => Promise<Response>;

export function createControlClient(send: ControlTransport): ControlClient {
  return createTRPCClient<ControlRouter>({
    links: [
      httpLink({
        url: 'http://gatehouse/api/trpc',
        methodOverride: 'POST',
        fetch: (url: string | URL | Request, init?: { body?: unknown }) =>
          send({ url: new Request(url).url, body: typeof init?.body === 'string' ? init.body : '' }).then(
            withExactJson,
          ),
      }),
    ],
  });
}

/** The running host of this home, if there is one and it answers. */
export async function connectToHost(home: string): Promise<ControlClient | undefined> {
  try {
    const address: unknown = JSON.parse(readFileSync(homePaths(home).address, 'utf8'));
    if (!(address instanceof Object && 'socketPath' in address)) return undefined;
    const client = createControlClient(overSocket(String(address.socketPath)));
    const status = await client.host.status.query();
    // A copy of a home holds the address of the original's host.
    return realpathSync.native(status.home) === realpathSync.native(home) ? client : undefined;
  } catch {
    return undefined;
  }
}

/** False if no host is running. */
export async function openRunningHost(home: string): Promise<boolean> {
  const client = await connectToHost(home);
  await client?.host.open.mutate();
  return client !== undefined;
}

function overSocket(socketPath: string): ControlTransport {
  return ({ url, body }) =>
    new Promise((resolve, reject) => {
      const stopped = () => reject(new Error('Gatehouse stopped before it answered.'));
      request(
        url,
        { socketPath, method: 'POST', agent: false, headers: { 'content-type': 'application/json' } },
        (response) => {
          buffer(response).then(
            (bytes) => resolve(new Response(bytes, { status: response.statusCode ?? 500 })),
            stopped,
          );
        },
      )
        .on('error', stopped)
        .end(body);
    });
}

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, realpathSync } from 'node:fs';
import { Agent, request, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import { withExactJson } from '#shared/exact-json.ts';
import { PROOF_PATH } from '#shared/host-proof.ts';
import { homePaths } from '../../storage/home.ts';
import { proofOf } from './proof.ts';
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
    if (!(address instanceof Object && 'socketPath' in address && 'secret' in address)) return undefined;
    const client = createControlClient(overSocket(String(address.socketPath), String(address.secret)));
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

/** After a crash, another user can take the name of a pipe, or of a socket outside the home. */
function overSocket(socketPath: string, secret: string): ControlTransport {
  return async ({ url, body }) => {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    try {
      const challenge = randomUUID();
      const asking = request(new URL(`${PROOF_PATH}?${challenge}`, url), { socketPath, agent }).end();
      const [proof] = (await once(asking, 'response')) as [IncomingMessage];
      const proven = proof.socket;
      if (String(await buffer(proof)) !== proofOf(secret, challenge)) throw new Error('The proof is wrong.');

      const sending = request(url, {
        socketPath,
        agent,
        method: 'POST',
        headers: { 'content-type': 'application/json' },
      });
      sending.on('socket', (socket) => (socket === proven ? sending.end(body) : sending.destroy()));
      const [response] = (await once(sending, 'response')) as [IncomingMessage];
      sending.on('error', () => {});
      return new Response(await buffer(response), { status: response.statusCode ?? 500 });
    } catch (cause) {
      throw new Error('Gatehouse stopped before it answered.', { cause });
    } finally {
      agent.destroy();
    }
  };
}

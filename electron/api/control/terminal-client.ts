import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, realpathSync } from 'node:fs';
import { Agent, request, type AgentOptions, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  createTRPCClient,
  TRPCClientError,
  type Operation,
  type OperationLink,
  type TRPCClient,
} from '@trpc/client';
import { observable } from '@trpc/server/observable';
import type { TRPCResponse } from '@trpc/server/rpc';
import { parseExact } from '#shared/exact-json.ts';
import { PROOF_PATH } from '#shared/host-proof.ts';
import { homePaths } from '../../storage/home.ts';
import { proofOf } from './proof.ts';
import type { ControlRouter } from './router.ts';

export type ControlClient = TRPCClient<ControlRouter>;

interface ControlRequest {
  url: string;
  body: string;
}

/** Sends a request to the control API, however that is reached. Gives the text of the reply. */
export type ControlTransport = (request: ControlRequest) => Promise<string>;

/** tRPC's own link makes Node load the whole of `fetch`, which takes as long as the rest of a command. */
export function createControlClient(send: ControlTransport): ControlClient {
  async function ask({ path, input }: Operation) {
    const reply = await send({ url: `http://gatehouse/api/trpc/${path}`, body: JSON.stringify(input) ?? '' });
    const answer = parseExact(reply) as TRPCResponse;
    if ('error' in answer) throw TRPCClientError.from(answer);
    return answer;
  }
  const link: OperationLink<ControlRouter> = ({ op }) =>
    observable((observer) => {
      ask(op).then(
        (answer) => {
          observer.next(answer);
          observer.complete();
        },
        (error: Error) => observer.error(TRPCClientError.from(error)),
      );
    });
  return createTRPCClient<ControlRouter>({ links: [() => link] });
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
    // Without a name, Node would work one out for TLS, at the cost of compiling its pattern for IPv6.
    const agent = new Agent({ keepAlive: true, maxSockets: 1, servername: '' } as AgentOptions);
    try {
      const challenge = randomUUID();
      const asking = request(new URL(`${PROOF_PATH}?${challenge}`, url), { socketPath, agent }).end();
      const [proof] = (await once(asking, 'response')) as [IncomingMessage];
      const proven = proof.socket;
      if ((await text(proof)) !== proofOf(secret, challenge)) throw new Error('The proof is wrong.');

      const sending = request(url, {
        socketPath,
        agent,
        method: 'POST',
        headers: { 'content-type': 'application/json' },
      });
      sending.on('socket', (socket) => (socket === proven ? sending.end(body) : sending.destroy()));
      const [response] = (await once(sending, 'response')) as [IncomingMessage];
      sending.on('error', () => {});
      return await text(response);
    } catch (cause) {
      throw new Error('Gatehouse stopped before it answered.', { cause });
    } finally {
      agent.destroy();
    }
  };
}

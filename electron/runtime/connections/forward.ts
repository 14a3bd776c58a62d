import { setTimeout as delay } from 'node:timers/promises';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { fieldsOf, type Json } from '../../base/json.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { ConnectionOptions, Definitions, Exchange } from './contract.ts';
import { Lost } from './failures.ts';
import { answerInputs } from './inputs.ts';
import type { Instance } from './instance.ts';
import type { Session } from './session.ts';

const MOST_ROUNDS = 20;
/** Before asking again a server that wants no input, only time. */
const POLL_MS = 250;

export interface Route {
  instance: Instance;
  config: ConnectionOptions['config'];
  /** Makes sure that these were the last to be reported: another agent's instance may have had others. */
  reportIfChanged(definitions: Definitions): void;
  /** Turns a failure into a masked sentence about this server. */
  explain(text: string): string;
}

/** Takes a caller's request to the server, through every round of input that it asks for. */
export async function forward(
  route: Route,
  method: string,
  request: Json,
  exchange: Exchange,
): Promise<Json> {
  // A caller cannot answer what it was never asked.
  const { inputResponses: _responses, requestState: _state, ...params } = request;
  if (method === 'resources/subscribe' || method === 'resources/unsubscribe')
    return deliver(route, exchange, (session) =>
      subscribe(route.instance, session, method, params, exchange),
    );

  let input: Json = {};
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const sent = { ...params, ...input };
    const { resultType, ...result } = await deliver(route, exchange, (session) =>
      session.send(method, sent, exchange),
    );
    if ((resultType ?? 'complete') === 'complete') return result;
    if (resultType !== 'input_required')
      throw new UserError(route.explain('answered with a kind of result that Gatehouse did not ask for.'));

    const requests = fieldsOf(result.inputRequests);
    input = typeof result.requestState === 'string' ? { requestState: result.requestState } : {};
    const asksNothing = Object.keys(requests).length === 0;
    // With nothing to add, the next round would be the same request a second time.
    if (asksNothing && input.requestState === undefined)
      throw new UserError(route.explain('asked for more input, and did not say which.'));
    if (asksNothing) await delay(POLL_MS);
    else
      input.inputResponses = await answerInputs(
        requests,
        route.config,
        exchange.askForInput,
        exchange.signal,
      );
  }
  throw new UserError(
    route.explain(`asked for more input ${MOST_ROUNDS} times in one request, and was given up on.`),
  );
}

async function deliver(
  route: Route,
  exchange: Exchange,
  send: (session: Session) => Promise<Json>,
): Promise<Json> {
  const { instance } = route;
  const { signal } = exchange;
  for (let isLastTry = false; ; isLastTry = true) {
    signal.throwIfAborted();
    const session = await unlessAborted(instance.ready(), signal).catch((error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof Lost && !isLastTry && instance.status().state !== 'failed') return null;
      throw new UserError(route.explain(messageOf(error)));
    });
    if (!session) continue;
    if (session.definitions) route.reportIfChanged(session.definitions);
    exchange.beforeSend();
    try {
      return await send(session);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ProtocolError) throw error;
      if (!(error instanceof Lost)) throw new UserError(route.explain(messageOf(error)));
      instance.recheckAfterLoss(session, error);
      if (error.mayHaveRun && !exchange.isRead)
        throw new UserError(
          `${route.explain(error.message)} The request may have taken effect, so it was not sent again.`,
        );
      if (isLastTry) throw new UserError(route.explain(error.message));
    }
  }
}

/** A shared server hears of an unsubscription only when nobody is left who wants that resource. */
async function subscribe(
  { subscriptions }: Instance,
  session: Session,
  method: string,
  params: Json,
  exchange: Exchange,
): Promise<Json> {
  const uri = String(params.uri);
  const isModern = session.handshake.era === 2026;
  let result: Json = {};
  if (method === 'resources/subscribe') {
    if (!isModern) result = await session.send(method, params, exchange);
    else if (!fieldsOf(session.handshake.capabilities.resources).subscribe)
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
    subscriptions.set(uri, (subscriptions.get(uri) ?? new Set<string>()).add(exchange.principalId));
  } else {
    subscriptions.get(uri)?.delete(exchange.principalId);
    if (subscriptions.get(uri)?.size) return result;
    subscriptions.delete(uri);
    if (!isModern) result = await session.send(method, params, exchange);
  }
  if (isModern) await session.listen([...subscriptions.keys()]);
  return result;
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  signal.addEventListener('abort', reject);
  work.then(resolve, reject);
  return promise.finally(() => signal.removeEventListener('abort', reject));
}

import type { IncomingMessage } from 'node:http';
import { fieldsOf, type Json } from '../../../base/json.ts';
import { UserError } from '../../../base/user-error.ts';
import { CredentialRefused, NotDelivered, type HostConnection } from './host-connection.ts';
import { isAnswer, notification, readMessages } from './messages.ts';

/** What a 2025 client has told the host, kept so that the next host can be told the same. */
export class Session {
  #initialize: Json | undefined;
  readonly #settings = new Map<string, Json>();

  get isOpen(): boolean {
    return this.#initialize !== undefined;
  }

  /** Call it for each request that succeeded, before the client hears of that. */
  note(request: Json, answer: Json, connection: HostConnection, response: IncomingMessage): void {
    const { uri } = fieldsOf(request.params);
    if (request.method === 'initialize') {
      this.#initialize = request;
      connection.session = sessionHeaders(response, answer);
    } else if (request.method === 'logging/setLevel') this.#settings.set('level', request);
    else if (request.method === 'resources/subscribe') this.#settings.set(`uri ${String(uri)}`, request);
    else if (request.method === 'resources/unsubscribe') this.#settings.delete(`uri ${String(uri)}`);
  }

  /** Opens the same session on a new connection. None of this has an effect twice, so any break is worth another try. */
  async restore(connection: HostConnection): Promise<void> {
    if (!this.#initialize) return;
    try {
      const { response, answer } = await ask(connection, this.#initialize);
      if ('error' in answer)
        throw new UserError(`Gatehouse refused a new session: ${String(fieldsOf(answer.error).message)}`);
      connection.session = sessionHeaders(response, answer);
      (await connection.send(notification('initialized'))).resume();
      for (const setting of this.#settings.values()) await ask(connection, setting);
    } catch (error) {
      throw error instanceof UserError || error instanceof CredentialRefused ? error : new NotDelivered();
    }
  }

  /** For a client that may have missed any change. */
  catchUp(): Json[] {
    const uris = [...this.#settings.values()].flatMap(({ params }) => fieldsOf(params).uri ?? []);
    return [
      ...['tools', 'prompts', 'resources'].map((list) => notification(`${list}/list_changed`)),
      ...uris.map((uri) => notification('resources/updated', { uri })),
    ];
  }
}

async function ask(
  connection: HostConnection,
  request: Json,
): Promise<{ response: IncomingMessage; answer: Json }> {
  const response = await connection.send({ ...request, id: `bridge-${crypto.randomUUID()}` });
  const messages: Json[] = [];
  await readMessages(response, (message) => messages.push(message));
  const answer = messages.find(isAnswer);
  if (!answer) throw new NotDelivered();
  return { response, answer };
}

function sessionHeaders({ headers }: IncomingMessage, { result }: Json): Record<string, string> {
  const id = headers['mcp-session-id'];
  return {
    'mcp-protocol-version': String(fieldsOf(result).protocolVersion),
    ...(typeof id === 'string' && { 'mcp-session-id': id }),
  };
}

// oxlint-disable typescript/no-deprecated -- the low-level Server is the SDK's way to serve tools that it does not hold
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type McpHttpHandler,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { isRecord } from '#shared/is-record.ts';
import type { Json } from '../../base/json.ts';
import type { Gate } from '../../gate/gate.ts';
import { instructionsOf, listPrompts } from './accepted-text.ts';
import { createAgentServer, type AgentContext } from './agent-server.ts';
import type { Caller } from './caller.ts';
import { ParkedCalls } from './parked-calls.ts';
import { ResourceDirectory } from './resource-directory.ts';
import { rpcError } from './rpc-error.ts';
import { ServerPool } from './server-pool.ts';
import { SessionTransport } from './session-transport.ts';
import { Subscriptions, subscribeForListen } from './subscriptions.ts';

/** Clients seldom end their sessions, so the one used longest ago makes room. */
const MOST_SESSIONS = 256;
const NO_SESSION =
  'Session not found. Initialize a new one. A session ends when Gatehouse restarts, or when its agent opens ' +
  `more than ${MOST_SESSIONS} and it is the one unused for longest.`;
const LISTS = ['tools', 'prompts', 'resources'] as const;
type List = (typeof LISTS)[number];

interface Session {
  server: Server;
  transport: SessionTransport;
}

/**
 * All that one agent has open, in both protocol eras. Whichever transport carries a request, it ends at a server from
 * `createAgentServer`. A session id means nothing to another agent.
 */
export class AgentSessions {
  readonly #context: AgentContext;
  readonly #sessionless: McpHttpHandler;
  readonly #pool = new ServerPool(() => createAgentServer(this.#context, { kind: 'modern' }, ''));
  readonly #sessions = new Map<string, Session>();
  #shown: ReturnType<typeof shownTo>;

  constructor(gate: Gate, caller: Caller, answerMs: number) {
    const directory = new ResourceDirectory(caller, () => this.#announce('resources'));
    const parked = new ParkedCalls(answerMs);
    this.#context = {
      gate,
      caller,
      directory,
      parked,
      answerMs,
      subscriptions: new Subscriptions(caller, directory),
    };
    this.#shown = shownTo(caller);
    this.#sessionless = createMcpHandler(({ era }) =>
      createAgentServer(
        this.#context,
        { kind: era === 'modern' ? era : 'sessionless' },
        this.#shown.instructions,
      ),
    );
  }

  /** Hands a plain tool call to its server without the SDK's HTTP layer. False if the request is for `serve`. */
  tryFastPath(request: IncomingMessage, response: ServerResponse, body: unknown): boolean {
    const sessionId = request.headers['mcp-session-id'];
    if (typeof sessionId !== 'string') return this.#pool.tryFastPath(request, response, body);
    return this.#touchSession(sessionId)?.transport.tryFastPath(request, response, body) ?? false;
  }

  /** A 2025 client needs a session for list changes and cancellation, which the sessionless handler cannot give it. */
  async serve(request: Request, parsedBody: unknown): Promise<Response> {
    if (isRecord(parsedBody) && parsedBody.method === 'subscriptions/listen')
      return subscribeForListen(this.#context.subscriptions, request, parsedBody, this.#sessionless);
    const sessionId = request.headers.get('mcp-session-id');
    const wantsSession = sessionId !== null || isInitializeRequest(parsedBody);
    if (!wantsSession || !(await isLegacyRequest(request, parsedBody)))
      return this.#sessionless.fetch(request, { parsedBody });
    const session = sessionId === null ? await this.#openSession() : this.#touchSession(sessionId);
    if (!session) return rpcError(404, NO_SESSION);
    return session.transport.handleRequest(request, { parsedBody });
  }

  renew(token: string): void {
    if (this.#context.caller.renew(token)) this.refresh();
  }

  hasExpired(): boolean {
    return this.#context.caller.hasExpired();
  }

  /** Tells its clients of each list that changed. */
  refresh(): void {
    const { caller } = this.#context;
    if (!caller.principal()) return;
    const before = this.#shown;
    this.#shown = shownTo(caller);
    for (const list of LISTS) if (before[list] !== this.#shown[list]) this.#announce(list);
  }

  /** `principalId` is null if the server is shared by all agents. */
  onResourceEvent(
    source: string,
    { method, params }: { method: string; params?: Json },
    principalId: string | null,
  ): void {
    const { caller, subscriptions } = this.#context;
    if (principalId !== null && principalId !== caller.principal()?.id) return;
    if (!caller.features(':resources').some((feature) => feature.source === source)) return;
    if (method === 'notifications/resources/list_changed') return this.#announce('resources');
    for (const { uri, subscribers } of subscriptions.touchedBy(source, String(params?.uri))) {
      this.#sessionless.notify.resourceUpdated(uri);
      for (const { server } of this.#sessions.values())
        if (subscribers.has(server)) server.sendResourceUpdated({ uri }).catch(() => {});
    }
  }

  /** A call outlives its connection, but not its credential. */
  revoke(): Promise<void> {
    this.#context.caller.stopCalls();
    return this.close();
  }

  async close(): Promise<void> {
    this.#pool.close();
    this.#context.parked.close();
    this.#context.directory.close();
    await Promise.allSettled([
      this.#sessionless.close(),
      ...Array.from(this.#sessions.values(), ({ server }) => server.close()),
    ]);
  }

  #announce(list: List): void {
    this.#sessionless.notify[`${list}Changed`]();
    for (const { server } of this.#sessions.values())
      server.notification({ method: `notifications/${list}/list_changed` }).catch(() => {});
  }

  #touchSession(id: string): Session | undefined {
    const session = this.#sessions.get(id);
    if (session && this.#sessions.delete(id)) this.#sessions.set(id, session);
    return session;
  }

  async #openSession(): Promise<Session> {
    const transport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => this.#keepSession(id, session),
      onsessionclosed: (id) => void this.#sessions.delete(id),
    });
    // A cancelled request gets no response, so nothing else would end its stream.
    const onCancelled = ({ mcpReq }: ServerContext) => transport.closeSSEStream(mcpReq.id);
    const server = createAgentServer(
      this.#context,
      { kind: 'session', onCancelled },
      this.#shown.instructions,
    );
    // oxlint-disable-next-line unicorn/prefer-add-event-listener -- the SDK has only this property
    server.onclose = () => this.#context.subscriptions.removeAll(server);
    const session: Session = { server, transport };
    await server.connect(transport);
    return session;
  }

  async #keepSession(id: string, session: Session): Promise<void> {
    this.#sessions.set(id, session);
    const [oldest] = this.#sessions;
    if (!oldest || this.#sessions.size <= MOST_SESSIONS) return;
    this.#sessions.delete(oldest[0]);
    await oldest[1].server.close();
  }
}

/** The instructions, and for each list a text that changes when the list does. */
function shownTo(caller: Caller): Record<List | 'instructions', string> {
  return {
    tools: JSON.stringify(caller.tools()),
    prompts: JSON.stringify(listPrompts(caller.features(':prompts'))),
    resources: JSON.stringify(caller.features(':resources').map(({ id, fingerprint }) => [id, fingerprint])),
    instructions: instructionsOf(caller.features(':instructions')),
  };
}

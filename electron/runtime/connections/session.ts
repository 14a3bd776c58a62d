import { ProtocolError } from '@modelcontextprotocol/client';
import { fieldsOf, type Json } from '../../base/json.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import type { CallGuard } from '../sandbox/call-guard.ts';
import type { SandboxedProgram } from '../sandbox/sandboxed-program.ts';
import type { ConnectionOptions, Definitions, Exchange } from './contract.ts';
import { HttpRefusal, mayMeanExpiry, SessionExpired } from './failures.ts';
import { discover, envelope, performHandshake, withoutEnvelope, type Handshake } from './handshake.ts';
import { paramHeaders } from './http/param-headers.ts';
import { answerInputs, capabilitiesFor } from './inputs.ts';
import { Listener } from './listener.ts';
import { Liveness } from './liveness.ts';
import { Peer } from './peer.ts';
import { readDefinitions } from './read-definitions.ts';
import type { OpenWire, Wire } from './wire.ts';

const SILENCE_MS = 10 * 60_000;
const SUBSCRIBE_MS = 5000;
const PROBE_MS = 30_000;
const LIVENESS_MS = 4000;

export interface SessionEvents {
  onChangeNotice(): void;
  onResourceNotification(notification: { method: string; params: Json }): void;
  onLivenessChange(): void;
  onClose(reason: string): void;
}

/** One process or HTTP session, from its handshake to its end. It hides which era the server speaks. */
export class Session {
  handshake: Handshake;
  /** As last read. */
  definitions: Definitions | undefined;
  readonly #wire: Wire;
  readonly #peer: Peer;
  readonly #options: ConnectionOptions;
  readonly #listener: Listener;
  readonly #liveness: Liveness;
  readonly #events: SessionEvents;
  readonly #calls = new Set<Promise<unknown>>();

  static async open(
    openWire: OpenWire,
    options: ConnectionOptions,
    events: SessionEvents,
    signal: AbortSignal,
  ) {
    let peer: Peer | null = null;
    let session: Session | undefined;
    const wire = await openWire({
      onMessage(message) {
        try {
          if (session) session.#liveness.heard();
          peer?.receive(message);
        } catch (error) {
          logFailure(`pass on a message from "${options.config.name}"`, error);
        }
      },
      onClose(reason) {
        peer?.end(reason);
        if (session) events.onClose(reason);
      },
    });
    peer = peerOn(wire, options, events);
    const onAbort = () => void wire.close();
    signal.addEventListener('abort', onAbort);
    try {
      signal.throwIfAborted();
      const handshake = await performHandshake(peer, wire, capabilitiesFor(options.config));
      return (session = new Session(wire, peer, handshake, options, events));
    } catch (error) {
      await wire.close();
      throw error;
    } finally {
      signal.removeEventListener('abort', onAbort);
    }
  }

  private constructor(
    wire: Wire,
    peer: Peer,
    handshake: Handshake,
    options: ConnectionOptions,
    events: SessionEvents,
  ) {
    this.#wire = wire;
    this.#peer = peer;
    this.handshake = handshake;
    this.#options = options;
    this.#events = events;
    this.#liveness = new Liveness(
      () => this.#ping(),
      () => events.onLivenessChange(),
      options.livenessMs ?? LIVENESS_MS,
    );
    peer.cancelsByClosing = handshake.era === 2026 && wire.kind === 'http';
    this.#listener = new Listener(
      (notifications, how) =>
        peer.request('subscriptions/listen', this.#paramsForEra({ notifications }), how),
      () => events.onChangeNotice(),
    );
  }

  get isLocal(): boolean {
    return this.#wire.kind === 'stdio';
  }

  async needsNewSandbox(): Promise<boolean> {
    return (await this.#wire.sandboxed?.isOutdated()) ?? false;
  }

  get isUnresponsive(): boolean {
    return this.#liveness.isUnresponsive;
  }

  /** Asks for change notifications, and for updates of the resources that were subscribed to before this session. */
  async resume(uris: string[]): Promise<void> {
    if (this.handshake.era === 2026) return this.listen(uris);
    const subscribe = (uri: string) =>
      this.#peer.request('resources/subscribe', { uri }, { silenceMs: SUBSCRIBE_MS });
    await Promise.allSettled(uris.map(subscribe));
  }

  /** For a 2026 server. */
  async listen(uris: string[]): Promise<void> {
    const changing = ['tools', 'prompts', 'resources'].filter(
      (kind) => fieldsOf(this.handshake.capabilities[kind]).listChanged,
    );
    await this.#listener.listenFor({
      ...Object.fromEntries(changing.map((kind) => [`${kind}ListChanged`, true])),
      ...(uris.length > 0 && { resourceSubscriptions: uris }),
    });
  }

  async read(): Promise<Definitions> {
    // With no session to lose, a 2026 server can be replaced unnoticed, instructions and all.
    if (this.definitions && this.handshake.era === 2026) {
      const handshake = await this.#liveness.watch(
        discover(this.#peer, capabilitiesFor(this.#options.config)),
      );
      if (!handshake) throw new UserError(`no longer speaks MCP revision ${this.handshake.protocolVersion}.`);
      this.handshake = handshake;
    }
    const ask = (method: string, params: Json, silenceMs: number) =>
      this.#liveness
        .watch(this.#peer.request(method, this.#paramsForEra(params), { silenceMs }))
        .catch((error: unknown) => {
          const hasExpired = this.definitions && method === 'tools/list' && this.#mayMeanExpiry(error);
          throw hasExpired ? new SessionExpired({ mayHaveRun: false }) : error;
        });
    return (this.definitions = await readDefinitions(ask, this.handshake, this.definitions));
  }

  async send(method: string, params: Json, exchange: Exchange): Promise<Json> {
    const request = () =>
      this.#peer.request(method, this.#paramsForEra(params, exchange), {
        exchange,
        signal: exchange.signal,
        silenceMs: this.#options.silenceMs ?? SILENCE_MS,
        headers: method === 'tools/call' ? this.#headersFor(params) : undefined,
      });
    const { sandboxed } = this.#wire;
    const { guard } = exchange;
    const call =
      sandboxed && guard ? sandboxed.during(guard, () => explained(request(), sandboxed, guard)) : request();
    this.#calls.add(call);
    try {
      return await this.#liveness.watch(call);
    } catch (error) {
      // Later calls wait for this read, and if it times out the server is restarted.
      if (this.isUnresponsive) this.#events.onChangeNotice();
      // The session may have ended while the tool ran.
      throw (await this.#provesExpiry(error)) ? new SessionExpired({ mayHaveRun: true }) : error;
    } finally {
      this.#calls.delete(call);
    }
  }

  /** Lets the calls that are under way end first. */
  async retire(): Promise<void> {
    this.#listener.close();
    await Promise.allSettled(this.#calls);
    await this.close();
  }

  close(): Promise<void> {
    this.#listener.close();
    this.#liveness.stop();
    return this.#wire.close();
  }

  /** Any answer will do, a refusal too. */
  #ping(): void {
    const method = this.handshake.era === 2026 ? 'server/discover' : 'ping';
    this.#peer.request(method, this.#paramsForEra({}), { silenceMs: PROBE_MS }).catch((error: unknown) => {
      if (error instanceof HttpRefusal || error instanceof ProtocolError) this.#liveness.heard();
    });
  }

  #mayMeanExpiry(error: unknown): error is ProtocolError {
    return (
      !this.isLocal &&
      this.handshake.era === 2025 &&
      error instanceof ProtocolError &&
      mayMeanExpiry(error.message)
    );
  }

  /** A tool's own error may speak of some other session. The server's own comes back for any request. */
  async #provesExpiry(error: unknown): Promise<boolean> {
    if (!this.#mayMeanExpiry(error)) return false;
    return this.#peer.request('tools/list', {}, { silenceMs: PROBE_MS }).then(
      () => false,
      (second: unknown) => second instanceof SessionExpired || this.#mayMeanExpiry(second),
    );
  }

  #paramsForEra(params: Json, exchange?: Exchange): Json {
    if (this.handshake.era === 2025) return withoutEnvelope(params);
    const meta = {
      // A 2026 server logs only for a request that names a level.
      ...(exchange?.onLog && { 'io.modelcontextprotocol/logLevel': 'debug' }),
      ...fieldsOf(params._meta),
      ...envelope(capabilitiesFor(this.#options.config, exchange?.capabilities)),
    };
    return { ...params, _meta: meta };
  }

  #headersFor(params: Json): Record<string, string> | undefined {
    if (this.handshake.era === 2025 || this.#wire.kind !== 'http') return undefined;
    const tool = this.definitions?.tools.find((candidate) => fieldsOf(candidate).name === params.name);
    return paramHeaders(fieldsOf(tool).inputSchema, params.arguments);
  }
}

/** A failure may be the sandbox's doing. What a read returns is data, whatever errors it mentions. */
async function explained(
  request: Promise<Json>,
  sandboxed: SandboxedProgram,
  guard: CallGuard,
): Promise<Json> {
  try {
    const result = await request;
    if (result.isError || guard.effect !== 'read') {
      const texts = [result.content].flat().map((block) => fieldsOf(block).text ?? block);
      // Many servers put a command's output in JSON.
      sandboxed.explain(
        texts
          .filter((text) => typeof text === 'string')
          .join('\n')
          .replaceAll('\\n', '\n'),
        guard,
      );
    }
    return result;
  } catch (error) {
    if (error instanceof ProtocolError) sandboxed.explain(error.message, guard);
    throw error;
  }
}

function peerOn(wire: Wire, options: ConnectionOptions, events: SessionEvents): Peer {
  return new Peer(wire, {
    onNotification(method, params) {
      if (/^notifications\/(?:tools|prompts|resources)\/list_changed$/.test(method)) events.onChangeNotice();
      if (/^notifications\/resources\/(?:updated|list_changed)$/.test(method))
        events.onResourceNotification({ method, params });
    },
    async onRequest(method, params, owner, withdrawn) {
      if (method === 'ping') return {};
      const signal = owner ? AbortSignal.any([withdrawn, owner.signal]) : withdrawn;
      const answers = await answerInputs(
        { input: { method, params } },
        options.config,
        (owner ?? options).askForInput,
        signal,
      );
      return fieldsOf(answers.input);
    },
  });
}

import { isAbove } from '#shared/levels.ts';
import type { Changes } from '../../base/changes.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import type { ToolsByName, RunnableTool } from '../../runtime/runnable-tool.ts';
import { secretDenial } from '../../runtime/sandbox/denials.ts';
import { toServerFeature, toRunnableTool, type ServerFeature } from './offer.ts';
import type { ServerReview } from './review.ts';
import type { ServerRecord } from './server-store.ts';
import { reviewSideBySide, type SideBySide } from './side-by-side.ts';
import { UpstreamServer, type ServerParts } from './upstream-server.ts';

type ResourceListener = ServerParts['onResourceNotification'];

interface ServersParts extends Omit<ServerParts, 'onResourceNotification'> {
  changes: Changes;
  /** The same object for as long as the local tools are the same. */
  localOffer(): ToolsByName;
}

interface ToolSet extends SideBySide {
  local: ToolsByName;
  offer: ToolsByName;
  parts: ServerFeature[];
  byId: Map<string, RunnableTool | ServerFeature>;
}

/** The upstream servers, and what they and the local tools come to side by side. */
export class Servers {
  readonly #parts: ServersParts;
  readonly #servers = new Map<string, UpstreamServer>();
  readonly #resourceListeners = new Set<ResourceListener>();
  #toolSet: ToolSet | undefined;

  constructor(parts: ServersParts) {
    this.#parts = parts;
    for (const name of parts.store.names()) {
      const record = parts.store.record(name);
      const summary = `The stored settings of the server ${name} were changed outside Gatehouse, so it is not started. Add it again.`;
      if (record) this.#servers.set(name, this.#make(record));
      else parts.ledger.reportMismatch({ id: `server:${name}`, tool: name, found: 'unsealed', summary });
    }
    // The gate refuses these before the sandbox would, and a person grants them in the same place.
    parts.audit.listen((row) => {
      const reason = row.type === 'call' && row.policy?.reasons.find(({ rule }) => rule === 'secret-path');
      if (reason) this.find(row.upstream ?? '')?.sandbox.noteDenial(secretDenial(String(reason.path)), true);
    });
    parts.changes.listen(['secrets'], () => {
      for (const server of this.all())
        server.followSecrets().catch((error: unknown) => logFailure(`connect to ${server.name}`, error));
    });
  }

  all(): UpstreamServer[] {
    return [...this.#servers.values()].toSorted((a, b) => a.name.localeCompare(b.name));
  }

  find(name: string): UpstreamServer | undefined {
    return this.all().find((server) => server.name.toLowerCase() === name.toLowerCase());
  }

  named(name: string): UpstreamServer {
    const server = this.find(name);
    if (!server) throw new UserError(`There is no server named ${name}. See "gatehouse server list".`);
    return server;
  }

  /** The names in the vault, which a launch can refer to. */
  storedSecrets(): string[] {
    return [...this.#parts.vault.stored().keys()];
  }

  /** Local and upstream tools together. It comes from the ledger, so no server is waited for. */
  offer(): ToolsByName {
    return this.#current().offer;
  }

  features(): ServerFeature[] {
    return this.#current().parts;
  }

  reviewOf(server: UpstreamServer): ServerReview {
    return this.#current().reviews.get(server.name) ?? server.review();
  }

  /** Who has an exposed name, in any letter case: `local` or a server, and then which of its tools. */
  holderOf(name: string): { source: string; tool?: { name: string } } | undefined {
    return this.#current().holders.get(name.toLowerCase());
  }

  serverHolding(name: string): string | undefined {
    const holder = this.holderOf(name);
    return holder?.tool && holder.source;
  }

  listenForResources(listener: ResourceListener): void {
    this.#resourceListeners.add(listener);
  }

  /** For a host that has just started. Without it, the first review does the same work in one go. */
  async rescanAll(): Promise<void> {
    const rescans = this.all().map((server) =>
      server.rescan().catch((error: unknown) => logFailure(`scan the definitions of ${server.name}`, error)),
    );
    await Promise.all(rescans);
  }

  /** Each in its own time: a slow one holds up nothing. */
  connectAll(): void {
    for (const server of this.all().filter(({ record }) => record.enabled)) {
      server
        .connection()
        .refresh()
        .catch((error: unknown) => logFailure(`connect to ${server.name}`, error));
    }
  }

  /** For a record that has just been stored. */
  admit(record: ServerRecord): UpstreamServer {
    const server = this.#make(record);
    this.#servers.set(server.name, server);
    this.#changed('review');
    return server;
  }

  async dismiss(server: UpstreamServer): Promise<void> {
    this.#servers.delete(server.name);
    this.#changed('review');
    await server.end();
  }

  async close(): Promise<void> {
    await Promise.all(this.all().map((server) => server.end()));
  }

  #make(record: ServerRecord): UpstreamServer {
    const onResourceNotification: ResourceListener = (...event) => {
      for (const listener of this.#resourceListeners) listener(...event);
    };
    return new UpstreamServer(record, { ...this.#parts, onResourceNotification }, (what) =>
      this.#changed(what),
    );
  }

  #changed(what: 'review' | 'status'): void {
    if (what === 'review') {
      this.#toolSet = undefined;
      this.#parts.changes.announce('tools');
    }
    this.#parts.changes.announce('servers');
  }

  #current(): ToolSet {
    const local = this.#parts.localOffer();
    if (this.#toolSet?.local === local) return this.#toolSet;
    const sideBySide = reviewSideBySide(
      new Map(this.all().map((server) => [server.name, server.review()])),
      local,
    );
    const offer = new Map(local);
    const parts: ServerFeature[] = [];
    for (const server of this.all()) {
      const review = sideBySide.reviews.get(server.name) ?? server.review();
      const offering = {
        server,
        setup: server.setup(),
        mask: this.#parts.mask,
        isAsAccepted: this.#isAsAccepted,
      };
      parts.push(...review.parts.map((part) => toServerFeature(part, review, offering)));
      for (const tool of review.tools) {
        const holder = sideBySide.holders.get(tool.exposedAs.toLowerCase());
        const holdsName = holder
          ? holder.source === server.name && holder.tool?.name === tool.name
          : tool.state === 'REVOKED_TAMPERED';
        if (holdsName) offer.set(tool.exposedAs, toRunnableTool(tool, offering));
      }
    }
    const byId = new Map([...offer.values(), ...parts].map((offered) => [offered.id, offered]));
    return (this.#toolSet = { ...sideBySide, local, offer, parts, byId });
  }

  readonly #isAsAccepted = ({
    id,
    fingerprint,
    setup,
    posture,
  }: Pick<RunnableTool, 'id' | 'fingerprint' | 'setup' | 'posture'>): boolean => {
    const now = this.#current().byId.get(id);
    return (
      now?.withheld === null &&
      now.fingerprint === fingerprint &&
      now.setup === setup &&
      !isAbove(now.posture.inherent, posture.inherent)
    );
  };
}

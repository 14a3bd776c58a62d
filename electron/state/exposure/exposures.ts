import type { Exposure } from '#shared/agent-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { maskCredentials } from '../../scanning/credentials.ts';
import type { Database } from '../../storage/database.ts';
import { deleteRow, readRows, writeRow } from '../../storage/sealed-rows.ts';
import type { Principal } from '../agents/principal.ts';
import type { ClientConversations } from './client-conversations.ts';
import { Journal } from './journal.ts';

interface Conversation {
  /** By tool, the latest last. */
  sources: Map<string, Exposure>;
  /** Calls under way whose result will be untrusted. */
  arriving: Set<{ tool: string }>;
  journal: Journal;
}

/** Who has received untrusted text. It is stored, because the text stays in a conversation across restarts. */
export class Exposures {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  readonly #clients: ClientConversations;
  readonly #conversations = new Map<string, Conversation>();

  constructor(database: Database, audit: AuditLog, changes: Changes, clients: ClientConversations) {
    this.#clients = clients;
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    const stored = readRows<Exposure & { principal_id: string }>(database, 'exposures');
    for (const { principal_id: id, ...exposure } of stored.toSorted((a, b) => a.at - b.at))
      this.#conversationOf({ id }).sources.set(exposure.tool, exposure);
  }

  /** The latest source in which the scanner found something, or else the latest. */
  of(principal: Principal): Exposure | null {
    const sources = this.received(principal);
    return sources.findLast(({ passage }) => passage !== null) ?? sources.at(-1) ?? null;
  }

  hasOwn({ id }: Principal): boolean {
    return (this.#conversations.get(id)?.sources.size ?? 0) > 0;
  }

  received({ id }: Principal): Exposure[] {
    return this.#clients
      .withOpenOnes(id)
      .flatMap((each) => [...(this.#conversations.get(each)?.sources.values() ?? [])])
      .toSorted((a, b) => a.at - b.at);
  }

  /** The tools whose untrusted results are on their way. */
  arriving({ id }: Principal): string[] {
    return this.#clients
      .withOpenOnes(id)
      .flatMap((each) => Array.from(this.#conversations.get(each)?.arriving ?? [], ({ tool }) => tool));
  }

  sourcesOf(principal: Principal): string[] {
    return [...this.received(principal).map(({ tool }) => tool), ...this.arriving(principal)];
  }

  journalOf(principal: Principal): Journal {
    return this.#conversationOf(principal).journal;
  }

  /** Counts a running call as exposure, so that one beside it cannot win by being quicker. */
  expect(principal: Principal, tool: string): Disposable {
    const { arriving } = this.#conversationOf(principal);
    const call = { tool };
    arriving.add(call);
    return { [Symbol.dispose]: () => void arriving.delete(call) };
  }

  /** Throws if it cannot be stored, and then the text must not be sent. */
  mark(principal: Principal, source: Omit<Exposure, 'at'>, callId: string): void {
    for (const id of this.#clients.withOpenOnes(principal.id))
      this.#markOne({ ...principal, id }, source, callId);
  }

  #markOne(principal: Principal, source: Omit<Exposure, 'at'>, callId: string): void {
    const { sources } = this.#conversationOf(principal);
    const { tool, origin } = source;
    const before = sources.get(tool);
    // A finding keeps its place and time: a later clean result does not take it out of the conversation.
    if (source.passage === null && typeof before?.passage === 'string') return;
    const exposure = { ...source, at: Date.now() };
    const isNews = !before || before.origin !== origin || before.passage !== source.passage;
    if (isNews) {
      this.#database.transaction(() => {
        const passage = source.passage && this.#audit.redacted(maskCredentials(source.passage), callId);
        writeRow(this.#database, 'exposures', { principal_id: principal.id, ...exposure, passage });
        if (sources.size > 0) return;
        const { name: agent } = principal;
        const summary = `${agent} read untrusted content from ${tool}`;
        this.#audit.append({ type: 'signal', signal: 'exposure-changed', summary, agent, tool, callId });
      })();
    }
    sources.delete(tool);
    sources.set(tool, exposure);
    if (isNews) this.#changes.announce('agents');
  }

  /** Once `removeStored` has gone through. */
  clear(id: string): void {
    const conversation = this.#conversationOf({ id });
    conversation.sources.clear();
    conversation.journal = new Journal();
  }

  /** For one that was removed. An agent's subjects, past and present, go with it. */
  forget(removed: Pick<Principal, 'id'>): void {
    for (const id of this.#conversations.keys()) {
      if (id !== removed.id && !id.startsWith(`${removed.id} `)) continue;
      this.removeStored(id);
      this.#conversations.delete(id);
    }
  }

  removeStored(id: string): void {
    for (const tool of this.#conversationOf({ id }).sources.keys())
      deleteRow(this.#database, 'exposures', { principal_id: id, tool: tool.toWellFormed() });
  }

  #conversationOf({ id }: Pick<Principal, 'id'>): Conversation {
    const conversation = this.#conversations.get(id) ?? {
      sources: new Map(),
      arriving: new Set(),
      journal: new Journal(),
    };
    this.#conversations.set(id, conversation);
    return conversation;
  }
}

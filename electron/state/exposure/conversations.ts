import { z } from 'zod';
import type { Decider } from '#shared/approval-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { makeShortId } from '../../base/tokens.ts';
import type { SealedRecords } from '../../storage/sealed-records.ts';
import type { Principal } from '../agents/principal.ts';
import type { ClientConversations } from './client-conversations.ts';
import type { Exposures } from './exposures.ts';
import { PrivateTexts } from './private-texts.ts';

const RECORD = 'conversation ';
const MOST_SOURCES = 200;
/** No allowance covers it, since it stands for sources that are not kept. */
export const TOO_MANY_SOURCES = `more than ${MOST_SOURCES} private sources`;

const conversationSchema = z.object({
  id: z.string(),
  /** The repositories, folders and servers whose data the agent may hold. */
  sources: z.array(z.string()).default([]),
  areDeletionsApproved: z.boolean().default(false),
});
type Conversation = z.infer<typeof conversationSchema>;
type Holder = Pick<Principal, 'id'>;

/** Each agent's conversation, which lasts across restarts until the agent is reset. It is stored at its first use. */
export class Conversations {
  readonly #records: SealedRecords;
  readonly #exposures: Exposures;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  readonly #clients: ClientConversations;
  readonly #current = new Map<string, Conversation>();
  readonly #texts = new Map<string, PrivateTexts>();

  constructor(
    records: SealedRecords,
    exposures: Exposures,
    audit: AuditLog,
    changes: Changes,
    clients: ClientConversations,
  ) {
    this.#clients = clients;
    this.#records = records;
    this.#exposures = exposures;
    this.#audit = audit;
    this.#changes = changes;
    for (const id of records.namesAfter(RECORD)) {
      const stored = conversationSchema.safeParse(records.read(RECORD + id)).data;
      this.#current.set(id, stored ?? { ...newConversation(), sources: [TOO_MANY_SOURCES] });
    }
  }

  find({ id }: Holder): Readonly<Conversation> | undefined {
    return this.#current.get(id);
  }

  /** Whether a reset would change anything. */
  isUnderWay(principal: Principal): boolean {
    const ids = this.#clients.withOpenOnes(principal.id);
    return ids.some((id) => this.#current.has(id)) || this.#exposures.of(principal) !== null;
  }

  sourcesOf({ id }: Holder): string[] {
    return [
      ...new Set(this.#clients.withOpenOnes(id).flatMap((each) => this.#current.get(each)?.sources ?? [])),
    ];
  }

  /** For an agent with hooks, its most recently active conversation counts too. */
  presentIdsOf(agent: Holder): string[] {
    const latest = this.#clients.of(agent.id).slice(-1);
    return [agent, ...latest].flatMap((holder) => this.find(holder)?.id ?? []);
  }

  idOf(holder: Holder): string {
    return (this.find(holder) ?? this.#update(holder, {})).id;
  }

  /** Throws if they cannot be stored, and then the call must not run. */
  noteSources(holder: Holder, read: string[]): void {
    for (const id of this.#clients.withOpenOnes(holder.id)) {
      const known = this.find({ id })?.sources ?? [];
      if (read.every((source) => known.includes(source)) || known.includes(TOO_MANY_SOURCES)) continue;
      const sources = [...new Set([...known, ...read])];
      this.#update(
        { id },
        { sources: sources.length > MOST_SOURCES ? [...known, TOO_MANY_SOURCES] : sources },
      );
    }
  }

  approveDeletions(holder: Holder): void {
    this.#update(holder, { areDeletionsApproved: true });
  }

  textsOf({ id }: Holder): PrivateTexts {
    const texts = this.#texts.get(id) ?? new PrivateTexts();
    this.#texts.set(id, texts);
    return texts;
  }

  /** Ends the conversation, with its exposure and the allowances that were given for it. With hooks, it ends them all. */
  reset(principal: Principal, by: Decider): void {
    if (this.isUnderWay(principal)) this.#end(principal, this.#clients.withOpenOnes(principal.id), by);
  }

  /** For when a hook reports a new conversation. The agent's others go on. */
  resetAlone(principal: Principal): void {
    if (this.#current.has(principal.id) || this.#exposures.hasOwn(principal))
      this.#end(principal, [principal.id], 'host');
  }

  /** Its exposure stays, since it may be resumed. */
  endAllowances(holder: Holder): void {
    if (this.#current.has(holder.id)) this.#update(holder, { id: makeShortId() });
  }

  #end(principal: Principal, ids: string[], by: Decider | 'host'): void {
    const { name: agent } = principal;
    const summary = `Reset ${agent} for a new conversation`;
    this.#audit.changePolicy(
      { action: 'agent.clear', summary, agent, before: this.#exposures.of(principal), after: null, by },
      () => {
        for (const id of ids) {
          this.#records.write(RECORD + id, undefined);
          this.#exposures.removeStored(id);
        }
      },
    );
    for (const id of ids) {
      this.#exposures.clear(id);
      this.#current.delete(id);
      this.#texts.delete(id);
    }
    this.#changes.announce('agents');
  }

  /** For one that was removed. An agent's subjects, past and present, go with it. */
  forget(removed: Holder): void {
    for (const { id } of [removed, ...this.#clients.of(removed.id)]) this.#clients.remove(id);
    this.#exposures.forget(removed);
    for (const id of this.#current.keys()) {
      if (id !== removed.id && !id.startsWith(`${removed.id} `)) continue;
      this.#records.write(RECORD + id, undefined);
      this.#current.delete(id);
      this.#texts.delete(id);
    }
  }

  #update({ id }: Holder, change: Partial<Conversation>): Conversation {
    const isNew = !this.#current.has(id);
    const conversation = { ...(this.#current.get(id) ?? newConversation()), ...change };
    this.#records.write(RECORD + id, conversation);
    this.#current.set(id, conversation);
    if (isNew) this.#changes.announce('agents');
    return conversation;
  }
}

function newConversation(): Conversation {
  return conversationSchema.parse({ id: makeShortId() });
}

import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { HookActivity } from '#shared/agent-views.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Changes } from '../../base/changes.ts';
import type { SealedRecords } from '../../storage/sealed-records.ts';
import type { Principal } from '../agents/principal.ts';

const RECORD = 'client conversation ';
/** For each agent. An older one is forgotten with its allowances, and counts as exposed if it is resumed. */
const MOST_KEPT = 50;
const MOST_ANNOUNCED = 200;
/** A client may ask its user between the hook and the call. */
const ANNOUNCED_MS = 10 * 60_000;
const STORE_TIME_EVERY_MS = 60_000;

const storedSchema = z.object({
  agentId: z.string(),
  /** Where the client was started. */
  folder: z.string(),
  /** Found once, since a command can change what the folder leads to. Null if that is too much to grant. */
  project: z.string().nullable().default(null),
  /** The variables for its shell commands. */
  env: z.record(z.string(), z.string()),
  isOpen: z.boolean(),
  lastEventAt: z.number(),
});
export type ClientConversation = z.infer<typeof storedSchema> & {
  id: string;
  /** This host has had each of its events. It is not stored, since a host that was down may have missed one. */
  isSeenFromStart: boolean;
};

interface AnnouncedCall {
  conversation: ClientConversation;
  /** As the client names it, with its server's prefix. */
  name: string;
  args: Arguments;
  at: number;
}

/** The conversations that clients' hooks report. Each is a principal of its own, under its agent. */
export class ClientConversations {
  readonly #records: SealedRecords;
  readonly #changes: Changes;
  /** The most recently active comes last. */
  readonly #all = new Map<string, ClientConversation>();
  readonly #storedAt = new Map<string, number>();
  readonly #unseenCallAt = new Map<string, number>();
  #announced: AnnouncedCall[] = [];

  constructor(records: SealedRecords, changes: Changes) {
    this.#records = records;
    this.#changes = changes;
    const stored = records.namesAfter(RECORD).flatMap((id) => {
      const { data } = storedSchema.safeParse(records.read(RECORD + id));
      return data ? [{ ...data, id, isSeenFromStart: false }] : [];
    });
    for (const each of stored.toSorted((a, b) => a.lastEventAt - b.lastEventAt)) this.#all.set(each.id, each);
  }

  find(id: string): ClientConversation | undefined {
    return this.#all.get(id);
  }

  /** The most recently active comes last. */
  of(agentId: string): ClientConversation[] {
    return this.#all.size === 0 ? [] : [...this.#all.values()].filter((each) => each.agentId === agentId);
  }

  /** A call that no hook announced may belong to any open conversation of its agent, so it counts for all of them. */
  withOpenOnes(id: string): string[] {
    return [id, ...this.of(id).flatMap((each) => (each.isOpen ? [each.id] : []))];
  }

  principalOf({ name, profile }: Principal, { id, agentId, isSeenFromStart }: ClientConversation): Principal {
    return {
      id,
      agentId,
      name,
      profile: { ...profile, trustedStart: profile.trustedStart || isSeenFromStart },
    };
  }

  /** Notes an event. */
  touch(conversation: ClientConversation, change: Partial<ClientConversation>): void {
    const { id, agentId } = conversation;
    const wasSilent = (this.#unseenCallAt.get(agentId) ?? 0) > conversation.lastEventAt;
    const isNews = !this.#all.delete(id) || !isDeepStrictEqual({ ...conversation, ...change }, conversation);
    this.#all.set(id, Object.assign(conversation, change, { lastEventAt: Date.now() }));
    if (!isNews && !wasSilent && Date.now() - (this.#storedAt.get(id) ?? 0) < STORE_TIME_EVERY_MS) return;
    this.#records.write(RECORD + id, storedSchema.parse(conversation));
    this.#storedAt.set(id, Date.now());
    this.#changes.announce('agents');
  }

  overLimit(agentId: string): ClientConversation[] {
    return this.of(agentId).slice(0, -MOST_KEPT);
  }

  remove(id: string): void {
    if (!this.#all.delete(id)) return;
    this.#records.write(RECORD + id, undefined);
    this.#storedAt.delete(id);
    this.#changes.announce('agents');
  }

  /** A hook says that the conversation is about to make this call through the MCP endpoint. */
  announce(conversation: ClientConversation, name: string, args: Arguments): void {
    this.#announced = [
      ...this.#announced.slice(-MOST_ANNOUNCED),
      { conversation, name, args, at: Date.now() },
    ];
  }

  /** The conversation that an MCP call belongs to, if that is certain. */
  claim(agentId: string, name: string, args: Arguments): ClientConversation | undefined {
    this.#announced = this.#announced.filter(({ at }) => Date.now() - at < ANNOUNCED_MS);
    const [first, ...others] = this.#announced.filter(
      (call) =>
        call.conversation.agentId === agentId &&
        plainName(call.name).endsWith(plainName(name)) &&
        isDeepStrictEqual(call.args, args),
    );
    if (!first) this.#noteUnseenCall(agentId);
    // Nothing tells which of them this is, and so neither of the one that is left.
    const isCertain = others.every(({ conversation }) => conversation === first?.conversation);
    const used = isCertain ? [first] : [first, ...others];
    this.#announced = this.#announced.filter((call) => !used.includes(call));
    return isCertain && first && this.#all.has(first.conversation.id) ? first.conversation : undefined;
  }

  activityOf({ id }: Principal): HookActivity {
    return {
      lastEventAt: this.of(id).at(-1)?.lastEventAt ?? null,
      lastUnseenCallAt: this.#unseenCallAt.get(id) ?? null,
    };
  }

  #noteUnseenCall(agentId: string): void {
    const isNews = (this.#unseenCallAt.get(agentId) ?? 0) <= (this.of(agentId).at(-1)?.lastEventAt ?? 0);
    this.#unseenCallAt.set(agentId, Date.now());
    if (isNews) this.#changes.announce('agents');
  }
}

/** Clients replace the characters that their model does not take. */
function plainName(name: string): string {
  return name.replaceAll(/[^a-z\d]/gi, '_');
}

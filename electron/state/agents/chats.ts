import { isDeepStrictEqual } from 'node:util';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { agentOfChat } from '#shared/playground-agent.ts';
import { chatSetupSchema, type ChatSetup } from '#shared/playground.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { makeShortId } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { ChatCipher } from '../../storage/chat-cipher.ts';
import type { Database } from '../../storage/database.ts';
import { deleteRow, readRows, writeRow } from '../../storage/sealed-rows.ts';
import type { Principal } from './principal.ts';

/** No client is there to give up, so a call waits for as long as its prompt lasts. */
const HOLD_SECONDS = 600;

export interface Chat {
  id: string;
  title: string;
  setup: ChatSetup;
  updatedAt: number;
  principal: Principal;
}

type StoredChat = Omit<Chat, 'principal'>;

/** The Playground's chats, without their messages. Each is a principal for as long as it exists. */
export class Chats {
  readonly #database: Database;
  readonly #cipher: ChatCipher;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  readonly #all = new Map<string, Chat>();

  constructor(database: Database, cipher: ChatCipher, audit: AuditLog, changes: Changes) {
    this.#database = database;
    this.#cipher = cipher;
    this.#audit = audit;
    this.#changes = changes;
    for (const { id, sealed } of readRows<{ id: string; sealed: string }>(database, 'sealed_chats')) {
      const json = cipher.openChat(id, sealed);
      if (json === undefined) continue;
      const chat = JSON.parse(json) as Omit<StoredChat, 'id'>;
      this.#remember({ ...chat, id, setup: chatSetupSchema.parse(chat.setup) });
    }
  }

  /** The latest first. */
  all(): Chat[] {
    return [...this.#all.values()].toSorted((a, b) => b.updatedAt - a.updatedAt);
  }

  get(id: string): Chat {
    const chat = this.#all.get(id);
    if (!chat) throw new UserError('That chat no longer exists.');
    return chat;
  }

  identify(id: string): Principal | undefined {
    return this.#all.get(id)?.principal;
  }

  principals(): Principal[] {
    return Array.from(this.#all.values(), ({ principal }) => principal);
  }

  add(setup: ChatSetup): Chat {
    const chat = { id: makeShortId(), title: '', setup, updatedAt: Date.now() };
    this.#changeReach(chat.id, 'add', null, setup, () => this.#store(chat));
    return this.#remember(chat);
  }

  update(id: string, change: Partial<Omit<StoredChat, 'id'>>): Chat {
    const before = this.get(id);
    const chat = { ...before, ...change };
    const store = () => this.#store(chat);
    if (isDeepStrictEqual(reachOf(before.setup), reachOf(chat.setup))) {
      store();
      return this.#remember(chat);
    }
    this.#changeReach(id, 'set', before.setup, chat.setup, store);
    this.#remember(chat);
    // The sweep then withdraws a prompt for a tool that was taken away.
    this.#changes.announce('agents');
    return this.get(id);
  }

  remove(id: string): void {
    this.#changeReach(id, 'remove', this.get(id).setup, null, () =>
      deleteRow(this.#database, 'sealed_chats', { id }),
    );
    this.#all.delete(id);
    this.#changes.announce('agents');
    this.#changes.announce('playground');
  }

  #store(chat: StoredChat): void {
    writeRow(this.#database, 'sealed_chats', { id: chat.id, sealed: this.#cipher.sealChat(chat.id, chat) });
  }

  #changeReach(
    id: string,
    verb: 'add' | 'set' | 'remove',
    before: ChatSetup | null,
    after: ChatSetup | null,
    store: () => unknown,
  ): void {
    const done = { add: 'Started', set: 'Changed the tools or limits of', remove: 'Deleted' }[verb];
    this.#audit.changePolicy(
      {
        action: `chat.${verb}`,
        summary: `${done} a Playground chat`,
        agent: agentOfChat(id),
        by: 'window',
        before: before && reachOf(before),
        after: after && reachOf(after),
      },
      () => void store(),
    );
  }

  #remember(stored: StoredChat): Chat {
    const name = agentOfChat(stored.id);
    const profile = agentProfileSchema.parse({
      ...reachOf(stored.setup),
      holdSeconds: HOLD_SECONDS,
      trustedStart: true,
    });
    const chat = { ...stored, principal: { id: name, name, profile } };
    this.#all.set(chat.id, chat);
    this.#changes.announce('playground');
    return chat;
  }
}

function reachOf({ tools, maxRisk, ratePerMinute }: ChatSetup) {
  return { tools, maxRisk, ratePerMinute };
}

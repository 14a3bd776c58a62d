import { setTimeout } from 'node:timers/promises';
import { parseExact } from '#shared/exact-json.ts';
import type { ChatEntry, ChatNotice, TranscriptUpdate } from '#shared/playground.ts';
import type { ChatCipher } from '../../storage/chat-cipher.ts';
import type { Database } from '../../storage/database.ts';

const FRAME_MS = 50;
const STORE_EVERY_MS = 1000;

export const HOST_STOPPED: ChatNotice = {
  kind: 'notice',
  cause: 'stop',
  text: 'Gatehouse stopped during this reply.',
};

const UNREADABLE: ChatNotice = {
  kind: 'notice',
  cause: 'failure',
  text: 'This message was changed outside Gatehouse, and is left out.',
};

/** The entry that is still being written. */
interface OpenEntry {
  position: number;
  read: () => ChatEntry;
  storedAt: number;
}

/** What was said in each chat. Entries are only appended, and only the last can still change. */
export class Transcripts {
  readonly #database: Database;
  readonly #cipher: ChatCipher;
  readonly #open = new Map<string, OpenEntry>();
  readonly #followers = new Set<(chatId: string) => void>();

  constructor(database: Database, cipher: ChatCipher) {
    this.#cipher = cipher;
    this.#database = database;
    const cutShort = database.prepare<[], string>('SELECT id FROM sealed_chats WHERE replying').pluck().all();
    for (const chatId of cutShort) this.#settle(chatId);
  }

  read(chatId: string, from = 0): ChatEntry[] {
    const entries = this.#database
      .prepare<[string, number], { position: number; sealed: Buffer }>(
        'SELECT position, sealed FROM sealed_chat_entries WHERE chat_id = ? AND position >= ? ORDER BY position',
      )
      .all(chatId, from)
      .map(({ position, sealed }) => this.#cipher.openEntry(chatId, position, sealed))
      .map((json) => (json === undefined ? UNREADABLE : (parseExact(json) as ChatEntry)));
    const open = this.#open.get(chatId);
    return open && entries.length > 0 ? entries.with(entries.length - 1, open.read()) : entries;
  }

  append(chatId: string, entry: ChatEntry): void {
    this.#store(chatId, this.#lengthOf(chatId), entry);
    this.#tell(chatId);
  }

  /** Appends an entry that grows. Followers hear of each change, and the disk of one a second or on request. */
  open(chatId: string, read: () => ChatEntry): Disposable & { changed(store?: 'store'): void } {
    const open = { position: this.#lengthOf(chatId), read, storedAt: 0 };
    const changed = (store?: 'store') => {
      if (store || performance.now() - open.storedAt > STORE_EVERY_MS) {
        this.#store(chatId, open.position, read());
        open.storedAt = performance.now();
      }
      this.#tell(chatId);
    };
    changed('store');
    this.#open.set(chatId, open);
    return {
      changed,
      [Symbol.dispose]: () => {
        this.#open.delete(chatId);
        changed('store');
      },
    };
  }

  /** Stored, so that a reply which a crash cut short is known as one. */
  setReplying(chatId: string, replying: boolean): void {
    this.#database.prepare('UPDATE sealed_chats SET replying = ? WHERE id = ?').run(Number(replying), chatId);
    this.#tell(chatId);
  }

  /** The whole transcript, then each change. */
  async *follow(chatId: string, ended: AbortSignal): AsyncGenerator<TranscriptUpdate> {
    const isReplying = this.#database.prepare<[string], number>(
      'SELECT replying FROM sealed_chats WHERE id = ?',
    );
    let news = Promise.withResolvers<void>();
    const follower = (changed: string) => changed === chatId && news.resolve();
    this.#followers.add(follower);
    ended.addEventListener('abort', () => news.resolve());
    try {
      for (let from = 0; !ended.aborted && this.#database.open;) {
        news = Promise.withResolvers();
        const entries = this.read(chatId, from);
        yield { from, entries, replying: isReplying.pluck().get(chatId) === 1 };
        from += Math.max(entries.length - 1, 0);
        await Promise.all([news.promise, setTimeout(FRAME_MS)]);
      }
    } finally {
      this.#followers.delete(follower);
    }
  }

  #settle(chatId: string): void {
    const position = this.#lengthOf(chatId) - 1;
    const [last] = this.read(chatId, position);
    if (last?.kind === 'step') {
      const result = 'Gatehouse stopped before this call had an answer. It may have run.';
      for (const call of last.calls) call.end ??= { outcome: 'interrupted', result, record: null };
      this.#store(chatId, position, last);
    }
    this.append(chatId, HOST_STOPPED);
    this.setReplying(chatId, false);
  }

  #lengthOf(chatId: string): number {
    const count = this.#database.prepare<[string], number>(
      'SELECT coalesce(max(position) + 1, 0) FROM sealed_chat_entries WHERE chat_id = ?',
    );
    return count.pluck().get(chatId) ?? 0;
  }

  #store(chatId: string, position: number, entry: ChatEntry): void {
    this.#database
      .prepare('REPLACE INTO sealed_chat_entries VALUES (?, ?, ?)')
      .run(chatId, position, this.#cipher.sealEntry(chatId, position, JSON.stringify(entry)));
  }

  #tell(chatId: string): void {
    for (const follower of this.#followers) follower(chatId);
  }
}

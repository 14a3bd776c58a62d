import { seal, unseal } from './seal.ts';

/** Encrypts what a chat holds. Each text is tied to its place, so it cannot be moved to another. */
export class ChatCipher {
  readonly #key: Buffer;

  constructor(key: Buffer) {
    this.#key = key;
  }

  sealChat(id: string, chat: { title: string; setup: unknown; updatedAt: number }): string {
    const { title, setup, updatedAt } = chat;
    return seal(this.#key, `chat ${id}`, JSON.stringify({ title, setup, updatedAt })).toString('base64');
  }

  openChat(id: string, sealed: string): string | undefined {
    return unseal(this.#key, `chat ${id}`, Buffer.from(sealed, 'base64'));
  }

  sealEntry(chatId: string, position: number, json: string): Buffer {
    return seal(this.#key, `chat ${chatId} ${position}`, json);
  }

  openEntry(chatId: string, position: number, sealed: Buffer): string | undefined {
    return unseal(this.#key, `chat ${chatId} ${position}`, sealed);
  }
}

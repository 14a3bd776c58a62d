import { isDeepStrictEqual } from 'node:util';
import { isEscaped } from '#shared/exact-json.ts';
import { parseFields, unreadableAnswer, type Json } from '../../../base/json.ts';

/** A server may log an answer just before it sends it, and then the one that it sends counts. */
const HOLD_MS = 200;
const MOST_REMEMBERED = 32;
/** Any other method inside log text is a message of ours that the server has logged. */
const SERVER_METHOD =
  /^(?:elicitation|sampling|roots)\/|^ping$|^notifications\/(?:progress|message|tools|prompts|resources|subscriptions)/;

/** Finds a program's messages on its stdout, where many also print log text, with or without a newline. */
export class StdoutReader {
  readonly #onMessage: (message: Json) => void;
  readonly #onText: (text: string) => void;
  readonly #ownAnswers: Json[] = [];
  readonly #held = new Set<Json>();

  constructor(onMessage: (message: Json) => void, onText: (text: string) => void) {
    this.#onMessage = onMessage;
    this.#onText = onText;
  }

  /** So that an answer of ours, if the server logs it, is not taken for the server's. */
  noteSent(message: Json): void {
    if ('method' in message) return;
    if (this.#ownAnswers.push(parseFields(JSON.stringify(message))) > MOST_REMEMBERED)
      this.#ownAnswers.shift();
  }

  readLine(line: string): void {
    const whole = line.trimStart().startsWith('{') ? parseFields(line.trim()) : {};
    if (whole.jsonrpc === '2.0') return this.#onMessage(whole);

    const found: Json[] = [];
    let before = line;
    let after = '';
    for (let span; before.includes('"jsonrpc"') && (span = lastObjectIn(before));) {
      const message = parseFields(before.slice(span.start, span.end));
      if (!this.#isFromServer(message)) break;
      found.push(message);
      after = before.slice(span.end) + after;
      before = before.slice(0, span.start);
    }
    this.#onText(`${before}${after}\n`);
    const unreadable = unreadableAnswer(before);
    if (unreadable) found.push(unreadable);
    for (const message of found.toReversed()) {
      if ('method' in message) this.#onMessage(message);
      else {
        this.#held.add(message);
        setTimeout(() => this.#release(message), HOLD_MS).unref();
      }
    }
  }

  flush(): void {
    for (const message of this.#held) this.#release(message);
  }

  #release(message: Json): void {
    if (this.#held.delete(message)) this.#onMessage(message);
  }

  #isFromServer(message: Json): boolean {
    if (message.jsonrpc !== '2.0') return false;
    if (typeof message.method === 'string') return SERVER_METHOD.test(message.method);
    return !this.#ownAnswers.some((answer) => isDeepStrictEqual(answer, message));
  }
}

/** Reads backwards, since the log text before an object may hold any braces and quotes. */
function lastObjectIn(text: string): { start: number; end: number } | undefined {
  const end = text.lastIndexOf('}') + 1;
  let depth = 0;
  let inString = false;
  for (let index = end - 1; index >= 0; index--) {
    const character = text[index];
    if (character === '"' && !isEscaped(text, index)) inString = !inString;
    else if (inString) continue;
    else if (character === '}') depth++;
    else if (character === '{' && --depth === 0) return { start: index, end };
  }
  return undefined;
}

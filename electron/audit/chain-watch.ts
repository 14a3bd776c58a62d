import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import type { ChainCheck } from '#shared/audit-entries.ts';
import { logFailure, messageOf } from '../base/user-error.ts';
import type { SealedRecords } from '../storage/sealed-records.ts';
import type { AuditLog } from './audit-log.ts';

const RECORD = 'chain-check';
const WAIT_MS = 100;
/** Verifying unasked takes at most a hundredth of the host's time. */
const REST_PER_MS_SPENT = 100;

const verdictSchema = z.object({
  ok: z.boolean(),
  firstBad: z.number().nullish(),
  cause: z.string().optional(),
  breaks: z.array(z.object({ seq: z.number(), cause: z.string() })).optional(),
  at: z.number(),
});
export type ChainVerdict = z.infer<typeof verdictSchema>;

/**
 * What the last verification of the audit chain found, since a long log takes too long to verify for each question.
 * The verdict is sealed, or whoever edits the log could edit it too.
 */
export class ChainWatch {
  readonly #audit: AuditLog;
  readonly #records: SealedRecords;
  #running: Promise<unknown> | undefined;
  #worthWaiting: Promise<unknown> | undefined;
  #verdict: ChainVerdict | undefined;
  #restsUntil = 0;
  #closed = false;

  constructor(audit: AuditLog, records: SealedRecords) {
    this.#audit = audit;
    this.#records = records;
  }

  async verify(): Promise<ChainCheck> {
    const began = Date.now();
    const check = await this.#audit.verify().catch((error: unknown) => {
      this.#verdict = { ok: false, cause: `The log cannot be read: ${messageOf(error)}.`, at: began };
      throw error;
    });
    const tookMs = Date.now() - began;
    this.#restsUntil = tookMs < WAIT_MS ? 0 : Date.now() + tookMs * REST_PER_MS_SPENT;
    this.#verdict = verdictSchema.parse({ ...check, at: began });
    try {
      this.#records.write(RECORD, this.#verdict);
    } catch (error) {
      logFailure('store what it found of the audit chain', error);
    }
    return check;
  }

  /** Verifies now, however long that takes. A log that cannot be read is a verdict too. */
  async current(): Promise<ChainVerdict | null> {
    await Promise.allSettled([this.verify()]);
    return this.#stored();
  }

  /** A short log is verified on the spot. A long one is verified behind the answer, which is then the last verdict. */
  async latest(): Promise<{ verdict: ChainVerdict | null; verifying: boolean }> {
    if (!this.#running && Date.now() >= this.#restsUntil) {
      this.#running = this.verify()
        .catch((error: unknown) => this.#closed || logFailure('verify the audit chain', error))
        .finally(() => (this.#running = undefined));
      this.#worthWaiting = Promise.race([this.#running, setTimeout(WAIT_MS)]);
    }
    await this.#worthWaiting;
    return { verdict: this.#stored(), verifying: this.#running !== undefined };
  }

  /** A verification under way ends with the database, which is no failure. */
  [Symbol.dispose](): void {
    this.#closed = true;
  }

  #stored(): ChainVerdict | null {
    return this.#verdict ?? verdictSchema.safeParse(this.#records.read(RECORD)).data ?? null;
  }
}

import { Deadline } from '../../base/deadline.ts';
import { makeToken, sha256 } from '../../base/tokens.ts';
import { proofOf } from './proof.ts';

const TICKET_LASTS_MS = 10 * 60_000;

/** The secret that proves a request comes from the window. It is made at launch, and lives in memory only. */
export class SignIn {
  readonly #secret = makeToken('window');
  /** The window never sends this. A request that is on its way as the host stops can give its secret to a stranger. */
  readonly #hostKey = makeToken('window');
  readonly #ticketExpiries = new Map<string, Deadline>();

  makeTicket(): string {
    for (const [hash, expiry] of this.#ticketExpiries)
      if (expiry.hasPassed) this.#ticketExpiries.delete(hash);
    const ticket = makeToken('ticket');
    this.#ticketExpiries.set(sha256(ticket), new Deadline(TICKET_LASTS_MS));
    return ticket;
  }

  /** A ticket works once. */
  redeem(ticket: string): { secret: string; hostKey: string } | undefined {
    const hash = sha256(ticket);
    const expiry = this.#ticketExpiries.get(hash);
    this.#ticketExpiries.delete(hash);
    return expiry?.hasPassed === false ? { secret: this.#secret, hostKey: this.#hostKey } : undefined;
  }

  voidTickets(): void {
    this.#ticketExpiries.clear();
  }

  prove(challenge: string): string {
    return proofOf(this.#hostKey, challenge);
  }

  /** Hashes are compared, so the time taken says nothing about the secret. */
  accepts(secret: string): boolean {
    return sha256(secret) === sha256(this.#secret);
  }
}

import { createHmac } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { proofText } from '#shared/host-proof.ts';

/** Shows that a host knows the secret, without giving it away. */
export function proofOf(secret: string, challenge: string): string {
  return createHmac('sha256', secret).update(proofText(challenge)).digest('hex');
}

export function challengeOf({ url = '' }: IncomingMessage): string {
  return url.split('?')[1] ?? '';
}

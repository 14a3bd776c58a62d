import { hash, randomBytes } from 'node:crypto';

/** 256 random bits. The prefix lets a person, or a secret scanner, tell what a stray token is. */
export function makeToken(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString('base64url')}`;
}

/** Short enough to type. It names a thing, and grants nothing. */
export function makeShortId(): string {
  return randomBytes(5).toString('hex');
}

export function sha256(text: string): string {
  return hash('sha256', text);
}

export function bearerOf(authorization: string | undefined): string {
  return /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1] ?? '';
}

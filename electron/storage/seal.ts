import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM. The name is authenticated too, so a value cannot be moved under a name that a tool may read. */
export function seal(key: Buffer, name: string, value: string | Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(name));
  return Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]);
}

export function unseal(key: Buffer, name: string, sealed: Buffer): string | undefined {
  return unsealBytes(key, name, sealed)?.toString();
}

export function unsealBytes(key: Buffer, name: string, sealed: Buffer): Buffer | undefined {
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(name)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

export interface HomeKeys {
  keptIn: 'os' | 'file';
  /** What the others are derived from. Only the mask needs it. */
  root: string;
  vault: Buffer;
  audit: Buffer;
  ledger: Buffer;
  digests: Buffer;
  /** Stored in a database to say which key is its own. No secret. */
  check: string;
}

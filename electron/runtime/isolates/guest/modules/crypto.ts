import type { Algorithm, Crypto, CryptoKey } from '#shared/guest-api.ts';
import { indexable, requireBytes } from '../arguments.ts';
import type { Bridge } from '../wire.ts';

const HASHES = ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512'];
const MOST_RANDOM_BYTES = 65_536;

export function create(bridge: Bridge): { crypto: Crypto } {
  const secrets = new WeakMap<CryptoKey, number[]>();
  const bytesOf = (data: unknown, what: string) =>
    typeof data === 'string' ? bridge.serve('encode', data) : requireBytes(data, what);

  function hmac(algorithm: Algorithm, key: CryptoKey, data: unknown): Uint8Array<ArrayBuffer> {
    requireHmac(algorithm);
    const secret = secrets.get(key);
    if (!secret) throw new TypeError('The key must come from crypto.subtle.importKey');
    return bridge.serve('hmac', bytesOf(data, 'The data'), key.algorithm.hash.name, secret);
  }

  const subtle: Crypto['subtle'] = {
    digest: async (algorithm, data) =>
      indexable(bridge.serve('digest', bytesOf(data, 'The data'), hashOf(algorithm))),
    async importKey(format, secret, algorithm) {
      if (format !== 'raw') throw new TypeError("importKey takes only the format 'raw'");
      requireHmac(algorithm);
      const name = hashOf((typeof algorithm === 'object' && algorithm.hash) || 'SHA-256');
      const key: CryptoKey = { type: 'secret', algorithm: { name: 'HMAC', hash: { name } } };
      secrets.set(key, [...bytesOf(secret, 'The key')]);
      return key;
    },
    sign: async (algorithm, key, data) => indexable(hmac(algorithm, key, data)),
    async verify(algorithm, key, signature, data) {
      const [expected, given] = [hmac(algorithm, key, data), requireBytes(signature, 'The signature')];
      // Every byte is compared, so the time taken does not tell where they differ.
      const difference = expected.reduce((sum, byte, index) => sum | (byte ^ (given[index] ?? 0)), 0);
      return difference === 0 && given.length === expected.length;
    },
  };

  return {
    crypto: {
      subtle,
      randomUUID: () => bridge.serve('randomUuid', ''),
      getRandomValues(array) {
        if (!ArrayBuffer.isView(array) || array.byteLength > MOST_RANDOM_BYTES) {
          throw new TypeError(`getRandomValues takes a typed array of at most ${MOST_RANDOM_BYTES} bytes`);
        }
        requireBytes(array, 'The array').set(bridge.serve('randomBytes', '', array.byteLength));
        return array;
      },
    },
  };
}

function nameOf(algorithm: Algorithm): string {
  return (typeof algorithm === 'string' ? algorithm : (algorithm?.name ?? '')).toUpperCase();
}

function hashOf(algorithm: Algorithm): string {
  const name = nameOf(algorithm);
  if (!HASHES.includes(name))
    throw new TypeError(`The hash must be one of ${HASHES.join(', ')}, not "${name}"`);
  return name;
}

function requireHmac(algorithm: Algorithm): void {
  if (nameOf(algorithm) !== 'HMAC') throw new TypeError(`Keys are for HMAC only, not "${nameOf(algorithm)}"`);
}

import canonicalize from 'canonicalize';
import { mapExactNumbers, normalForm, rounded, simplified } from '#shared/exact-json.ts';
import { sha256 } from '../../base/tokens.ts';

/** Stored beside each fingerprint. It goes up when what is hashed, or how, changes. Scheme 1 rounded every number. */
export const FINGERPRINT_SCHEME = 2;

/** SHA-256 over canonical JSON (RFC 8785), so the order of keys makes no difference. */
export function fingerprintOf(pinned: object): string {
  const simple = simplified(pinned);
  // The RFC rounds numbers to doubles, so those that this changes are also hashed as text, in their places.
  const spelled = mapExactNumbers(simple, ({ rawJSON }) => normalForm(rawJSON));
  return sha256(canonicalJson(rounded(simple)) + (spelled === simple ? '' : canonicalJson(spelled)));
}

function canonicalJson(pinned: unknown): string {
  // The RFC has no form for half a surrogate pair, as left by an emoji cut in two, so its escape is hashed.
  const json = JSON.stringify(pinned).replace(/\\(?:ud[89a-f]|.)/g, (escape) =>
    escape.length > 2 ? `\\${escape}` : escape,
  );
  return canonicalize(JSON.parse(json)) ?? '';
}

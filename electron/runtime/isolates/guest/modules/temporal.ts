import { Temporal } from 'temporal-polyfill/implementation';

/** Node 24 has no Temporal, nor has every build of 26. A tool gets the same one on all of them. */
export function create(): { Temporal: unknown } {
  return { Temporal };
}

/**
 * A Bloom filter for each block of a segment, interleaved: a slot is a 32-bit word with one bit for each block. So a
 * few small reads tell which blocks can hold a text. It never misses one, and sometimes names one too many.
 */
const SLOT_BITS = 17;
const GRAM = 4;
const SLOTS_PER_KEY = 8;

export const SLOT_BYTES = 4;
export const FILTER_BYTES = SLOT_BYTES << SLOT_BITS;

/** Upper case, since lower case depends on a letter's neighbours in Greek. */
export function foldCase(text: string): string {
  return text.toUpperCase();
}

/** Visits the slot of every four characters in a row. */
export function eachSlotOfText(folded: string, visit: (slot: number) => void): void {
  let gram = 0;
  for (let at = 0; at < folded.length; at++) {
    gram = (gram << 8) ^ folded.charCodeAt(at);
    if (at >= GRAM - 1) visit(slotOf(gram));
  }
}

/** For a value that is only ever sought whole, such as an id. */
export function eachSlotOfKey(key: string, visit: (slot: number) => void): void {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  for (let probe = 0; probe < SLOTS_PER_KEY; probe++) visit(slotOf(hash + probe));
}

export function markerOf(filter: Uint8Array, block: number): (slot: number) => void {
  const [byte, bit] = [block >> 3, 1 << (block & 7)];
  return (slot) => {
    const at = slot * SLOT_BYTES + byte;
    filter[at] = (filter[at] ?? 0) | bit;
  };
}

function slotOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> (32 - SLOT_BITS);
}

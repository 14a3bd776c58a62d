/** What `unescape` turns into one character. */
const ESCAPE = /%(?:[\dA-Fa-f]{2}|u[\dA-Fa-f]{4})/y;

/** Turns each percent escape into a character for its byte, and leaves all else. */
export function percentDecoded(text: string): string {
  // oxlint-disable-next-line typescript/no-deprecated -- the one native decoder that takes any text, and results can be megabytes
  return text.includes('%') ? unescape(text) : text;
}

/** From places in `percentDecoded(text)` to the same places in the text. */
export function placesBeforeDecoding(text: string, places: number[]): Map<number, number> {
  const found = new Map<number, number>();
  let [decoded, written] = [0, 0];
  for (const place of places.toSorted((a, b) => a - b)) {
    for (; decoded < place; decoded++) {
      ESCAPE.lastIndex = written;
      written = text[written] === '%' && ESCAPE.test(text) ? ESCAPE.lastIndex : written + 1;
    }
    found.set(place, written);
  }
  return found;
}

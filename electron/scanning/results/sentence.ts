/** A full stop, an empty line, or where a value of JSON, YAML or HTML ends. A lone line break may be a fold. */
const SENTENCE_END =
  /[.!?](?=\s|["'](?:[,}\]\n]|$)|$)|[。\f]|["'](?:,\s?["'][\w-]{1,40}["']:|\s?\}|\]\s?[,}])|\n(?:[-*#|]|[\w-]{1,30}:\s|\d{1,2}\.\s)|<\/|-->|;\n/;
const LONGEST = 320;

export function sentenceEndOf(text: string, from: number): number {
  const rest = text.slice(from, from + LONGEST);
  return from + (SENTENCE_END.exec(rest)?.index ?? rest.length);
}

/** A shorter piece of base64 would also turn up in unrelated text. */
const SHORTEST_FRAGMENT = 6;
/** And so would a shorter path, such as `/api/v1`. */
const SHORTEST_URL_PART = 20;

/** The forms that a secret takes by accident: escaped, encoded or in part. */
export function accidentalFormsOf(value: string): string[] {
  const forms = [value, value.trim(), ...tellingPartsOf(value)].flatMap(formsOf);
  return [...new Set(forms)].filter((form) => form !== '');
}

/** A webhook's address is a secret by its path, which is also reported without the host. */
function tellingPartsOf(value: string): string[] {
  const url = URL.parse(value.trim());
  if (!url || url.host === '') return [];
  const parts = [url.href, url.pathname, url.pathname + url.search, url.password];
  return parts.filter((part) => part.length >= SHORTEST_URL_PART);
}

function formsOf(value: string): string[] {
  const json = jsonEscaped(value);
  const bytes = Buffer.from(value).toString('latin1');
  const inUnicodeEscapes = (units: RegExp) =>
    json.replace(units, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [
    value,
    json,
    jsonEscaped(json),
    // PHP escapes slashes, Python all that is not ASCII, and Go what HTML would read.
    json.replaceAll('/', String.raw`\/`),
    inUnicodeEscapes(/[\u0080-\uffff]/g),
    inUnicodeEscapes(/[<>&]/g),
    // What a URL has once it is decoded: bytes, with + for a space in a form, or escapes still if it was in another URL.
    bytes,
    bytes.replaceAll(' ', '+'),
    encodeURIComponent(value.toWellFormed()),
    ...base64FormsOf(Buffer.from(value)),
    // btoa takes each character as one byte.
    ...(/[\u0100-\uffff]/.test(value) ? [] : base64FormsOf(Buffer.from(value, 'latin1'))),
  ];
}

function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Inside a longer text, as in `user:password`, a value can start at any of three offsets. */
function base64FormsOf(bytes: Buffer): string[] {
  return (['base64', 'base64url'] as const).flatMap((encoding) => {
    const fragments = [0, 1, 2].map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString(encoding)
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    );
    return [
      bytes.toString(encoding),
      ...fragments.filter((fragment) => fragment.length >= SHORTEST_FRAGMENT),
    ];
  });
}

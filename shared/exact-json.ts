/**
 * A number that a double would not write back the same, kept as its text. `JSON.stringify` writes that text.
 * It has no prototype, so `String()` and `Number()` throw at it.
 */
export interface ExactNumber {
  readonly rawJSON: string;
}

const [QUOTE, PLUS, MINUS, POINT, ZERO, NINE, UPPER_E, BACKSLASH, LOWER_E] = [
  34, 43, 45, 46, 48, 57, 69, 92, 101,
];
/** A double holds any decimal of this many digits. */
const SAFE_DIGITS = 15;

/** Code that walks JSON must treat one as a number, and not as an object with a field. */
export function isExactNumber(value: unknown): value is ExactNumber {
  return JSON.isRawJSON(value);
}

/** Like `JSON.parse`, but a number that would not be written back the same becomes an `ExactNumber`. */
export function parseExact(text: string): unknown {
  // A reviver makes parsing several times slower.
  if (!needsExactNumbers(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, { source }: { source?: string } = {}) =>
    typeof value === 'number' && source !== undefined && source !== String(value)
      ? JSON.rawJSON(source)
      : value,
  );
}

/** The nearest double to a number of either kind; undefined for anything else. */
export function numberOf(value: unknown): number | undefined {
  if (isExactNumber(value)) return Number(value.rawJSON);
  return typeof value === 'number' ? value : undefined;
}

/** True if only the spelling would change in a double, as for `1.0` or `1e3`. */
export function fitsDouble({ rawJSON }: ExactNumber): boolean {
  const double = Number(rawJSON);
  return Number.isFinite(double) && normalForm(rawJSON) === normalForm(String(double));
}

/** The value with `1.0` as 1, and so on. Only numbers that a double would change stay exact. */
export function simplified<Value>(value: Value): Value {
  return mapExactNumbers(value, (number) => (fitsDouble(number) ? numberOf(number) : number)) as Value;
}

export function exactNumbersIn(value: unknown): ExactNumber[] {
  const found: ExactNumber[] = [];
  mapExactNumbers(value, (number) => {
    found.push(number);
    return number;
  });
  return found;
}

/** Makes a response's `json()`, which tRPC's client calls, keep numbers as written. */
export function withExactJson<Reply extends { text(): Promise<string> }>(response: Reply): Reply {
  return Object.assign(response, { json: async () => parseExact(await response.text()) });
}

/** One spelling for each decimal value: `1.50` and `15e-1` both give `15e-1`. */
export function normalForm(number: string): string {
  const [, sign = '', whole = '', fraction = '', exponent = '0'] =
    /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(number) ?? [];
  const digits = whole + fraction;
  const start = digits.search(/[1-9]/);
  if (start === -1) return '0';
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  const power = Number(exponent) + whole.length - end;
  return Number.isSafeInteger(Number(exponent)) ? `${sign}${digits.slice(start, end)}e${power}` : number;
}

/** The value with each `ExactNumber` replaced. Parts that hold none are shared, not copied. */
export function mapExactNumbers(value: unknown, replace: (number: ExactNumber) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (isExactNumber(value)) return replace(value);
  const before: unknown[] = Array.isArray(value) ? value : Object.values(value);
  const after = before.map((item) => mapExactNumbers(item, replace));
  if (after.every((item, index) => item === before[index])) return value;
  return Array.isArray(value)
    ? after
    : Object.fromEntries(Object.keys(value).map((key, index) => [key, after[index]]));
}

/** As `JSON.parse` would have read it. For validators and the protocol's own fields, never for data to pass on. */
export function rounded<Value>(value: Value): Value {
  return mapExactNumbers(value, numberOf) as Value;
}

/** The index of the quote that closes the JSON string which opens at `start`, or the text's length. */
export function endOfString(text: string, start: number): number {
  let end = text.indexOf('"', start + 1);
  while (end !== -1 && isEscaped(text, end)) end = text.indexOf('"', end + 1);
  return end === -1 ? text.length : end;
}

export function isEscaped(text: string, index: number): boolean {
  let start = index;
  while (text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (index - start) % 2 === 1;
}

function needsExactNumbers(text: string): boolean {
  for (let index = 0; index < text.length; index++) {
    let code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index);
    if (code !== MINUS && (code < ZERO || code > NINE)) continue;
    const start = index;
    let hasPoint = false;
    let hasExponent = false;
    for (; index + 1 < text.length; index++) {
      code = text.charCodeAt(index + 1);
      if (code === POINT) hasPoint = true;
      else if (code === LOWER_E || code === UPPER_E) hasExponent = true;
      else if ((code < ZERO || code > NINE) && code !== PLUS && code !== MINUS) break;
    }
    // Most numbers can be judged without converting them. The rest include `-0` and `0.0000001`.
    const first = text.charCodeAt(start) === MINUS ? start + 1 : start;
    const isUsual =
      !hasExponent &&
      index - start < SAFE_DIGITS &&
      !(hasPoint && text.charCodeAt(index) === ZERO) &&
      (text.charCodeAt(first) !== ZERO || (hasPoint ? index - first < 8 : first === start));
    if (isUsual) continue;
    const source = text.slice(start, index + 1);
    if (source !== String(Number(source))) return true;
  }
  return false;
}

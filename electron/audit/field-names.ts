export type Span = [start: number, end: number];

const BETWEEN_WORDS = /[\s_.-]/g;
const JSON_STRING_OR_BRACKET = /"(?:[^"\\]|\\.)*"?|[[\]{}]/gs;

/** The names of fields that hold personal data. `date_of_birth` also names `dateOfBirth` and `Date-Of-Birth`. */
export class FieldNames {
  readonly #whole: RegExp;
  /** A name in text, up to its value: `"name": `, the same inside a JSON string, `name=` or `Name: `. */
  readonly #inText: RegExp;

  constructor(names: string[]) {
    const forms = names
      .map((name) => Array.from(name.replace(BETWEEN_WORDS, ''), (letter) => RegExp.escape(letter)))
      .filter((letters) => letters.length > 0)
      .map((letters) => letters.join(`${BETWEEN_WORDS.source}?`));
    const any = forms.length === 0 ? '(?!)' : `(?:${forms.join('|')})`;
    this.#whole = new RegExp(`^[\\s_.-]{0,4}${any}[\\s_.-]{0,4}$`, 'i');
    this.#inText = new RegExp(`(?<![a-z\\d_])${any}(\\\\{0,7}["'])?[ \\t]{0,8}([:=])[ \\t]{0,8}`, 'gi');
  }

  has(key: string): boolean {
    return this.#whole.test(key);
  }

  /** Results are mostly JSON as text, and often cut short, so it is read without being parsed. */
  valuesIn(text: string): Span[] {
    const spans: Span[] = [];
    this.#inText.lastIndex = 0;
    for (let name = this.#inText.exec(text); name; name = this.#inText.exec(text)) {
      const [start, end] = valueAt(text, this.#inText.lastIndex, name[1] !== undefined, name[2] === '=');
      if (end === start) continue;
      spans.push([start, end]);
      this.#inText.lastIndex = end;
    }
    return spans;
  }
}

function valueAt(text: string, start: number, inJson: boolean, assigned: boolean): Span {
  const quote = /^\\{0,7}["']/.exec(text.slice(start, start + 8))?.[0];
  if (quote !== undefined) return [start + quote.length, closingQuote(text, start + quote.length, quote)];
  if (text[start] === '{' || text[start] === '[') return [start, closingBracket(text, start)];
  // A bare value ends where a shell would start another command, which must stay in the audit log.
  const length = text
    .slice(start)
    .search(inJson ? /[,}\]\r\n]/ : assigned ? /[\s&;|`]|\$\(/ : /[\r\n&;|`]|\$\(/);
  return [start, length < 0 ? text.length : start + length];
}

/** Each level of JSON within JSON doubles the backslashes, so their number tells a closing quote from an escaped one. */
function closingQuote(text: string, from: number, quote: string): number {
  let backslashes = 0;
  for (let at = from; at < text.length; at++) {
    if (text[at] === quote.at(-1) && backslashes % (2 * quote.length) === quote.length - 1)
      return at - (quote.length - 1);
    backslashes = text[at] === '\\' ? backslashes + 1 : 0;
  }
  return text.length;
}

function closingBracket(text: string, from: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(from).matchAll(JSON_STRING_OR_BRACKET)) {
    if (token === '{' || token === '[') depth++;
    else if ((token === '}' || token === ']') && --depth === 0) return from + index + 1;
  }
  return text.length;
}

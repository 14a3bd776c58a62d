// Credentials with no shape of their own, known by the name that they are assigned to: `DB_PASSWORD=…`.
// Source code assigns to such names all the time, so a value must look like a literal.

export interface Credential {
  kind: string;
  start: number;
  end: number;
}

const ASSIGNMENT =
  /(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key)\d{0,2}(?:_[a-z\d]{1,20}){0,2}(?<closing>\\{0,7}["'])?(?<operator>[ \t]{0,8}(?:=>|[:=])[ \t]{0,8})(?<quote>\\{0,7}["'])?/gi;
const NAME_BEFORE = /(?<=(?:^|[^\w.-]|\\[nrt])([\w.-]{0,80}?))/y;

const PASSWORD_NAME = /(?:passw(?:or)?d|passphrase|[a-z\d]_(?:pass|pwd))$/;
const SECRET_NAME =
  /secret(?:_?key(?:_base)?)?$|(?:api|access|private|encryption|signing|master|auth|app|license|service_role)_?key$|(?:api|access|refresh|auth|bearer|bot|private|session)_?token$/;
/** `PAGE_TOKEN` is a cursor, and `HAS_PASSWORD` a switch. */
const HARMLESS_NAME =
  /(?:^|_)(?:page|next|continuation|sync|cancel(?:lation)?|public|publishable|has|is|use|show|require|reset|forgot|change|invalid|missing|wrong|first|second|last|render)_/;
/** These say which credential it is, as in `DB_PASSWORD_PROD`. */
const WHICH_ONE =
  /(?:_(?:prod(?:uction)?|stag(?:e|ing)|dev(?:elopment)?|test|qa|uat|live|local|old|new|admin|root|r[ow])|_?v?\d{1,2}){1,2}$/;
/** And these make it a setting about one. */
const SETTING =
  /_(?:FILE|PATH|DIR|UR[LI]|NAME|ID|ARN|REF|TYPE|TTL|EXPIR\w*|LIFETIME|TIMEOUT|ALG\w*|HASH\w*|ENCODING|ENCRYPTION|METHOD|FORMAT|HEADER|PREFIX|VERSION|REGION|PATTERN|REGEX|ENV|VAR|ADDRESS)(?:_|$)/;

/** What may stand before a variable that has its line to itself: a line's number, a diff's sign, a comment's. */
const LINE_START =
  /(?<=(?:^|[\r\n]|(?<escape>\\[rn]|"))(?:[ \t]{0,8}(?:[\w./-]{1,100}:)?\d{1,7}[\t:→|])?[ \t#+-]{0,20}(?:export |set |ENV )?)/y;
const VALUE_END = /[\r\n]|[ \t](?:#[ \t]|[A-Z][A-Z\d_]*=|&&|\|\||\\(?:$|[\r\n]))/;
const END_IN_STRING = /\\+[rn]|\\*"/;
/** In a variable's value any other sign is part of the password. */
const VARIABLE_REFERENCE =
  /^\$(?:[A-Z_][A-Z\d_]+\b|\w+:\w+$|[A-Za-z_]+$|\d$)|\$[({]|^`|^\{\{|^\{\w*\}|^%(?:\w+%|s$)|^<[^<>]+>|^\[(?:secret|credential):|^(?:op|vault|https?):\/\//;
const FILE_PATH =
  /^(?:\.{1,2}|~|\/(?:run|etc|var|home|opt|path|Users))\/[\w./-]+$|^[\w./-]+\.(?:pem|key|json|txt)$/;
const EXPRESSION = /^(?:os|process|settings|self)\.|^[A-Za-z_][\w.]*\(.*\)[,;]?$|^[a-z_]+,$|^[=>\s]/;

const BARE_VALUE = /^(?:[^\s"'`\\]|\\(?![\\nrt"']))+/;
const REFERENCE =
  /^[$%@<{[(*!&|>=:/~]|^\.{1,2}\/|\$[({]|`|^[a-z]+:\/\/|^[\w-]+(?:\.[\w-]+)*\.(?:pem|key|json|txt)$/i;
const NO_VALUE =
  /^(?:true|false|null|none|nil|undefined|string|str|number|boolean|bytes|any|unknown|text|required|optional|hidden|x+|[~^]?\d+\.\d+\.\d+|.*(?:example|your[_-]|placeholder|redacted|x{6}|\*{3}|\.{3}|[_-]here$).*)$/i;
const CODE =
  /^(?:null|true|false|\d)[,;)}]|^[a-z_$][\w$]*(?:\??\.[a-z_$]|[([<]|::|->)|^[a-z_$]+\d{0,2}[,;:)}\]!?]+$/i;
/** A label or another name, as in `"password": "Passwort"` and `PASSWORD = "user_password"`. */
const LABEL = /^\p{Lu}\p{Ll}+$|^[\p{Lo}\p{Lm}]+$|^[A-Z]+(?:_[A-Z]+)+$/u;
const NAMES_A_SECRET = /^(?:[a-z_]*_|api|access|auth|new|old|current)?(?:password|passwd|secret|token|key)$/;
const SHORTEST = { password: 3, secret: 8 };
const LONGEST = 4096;
/** Minified code is one long word with many assignments in it. */
const LONGEST_BARE = 128;

export function findNamedCredentials(text: string): Credential[] {
  const found: Credential[] = [];
  if (text.search(ASSIGNMENT) < 0) return found;
  for (const { 0: head, index, groups = {} } of text.matchAll(ASSIGNMENT)) {
    const { closing = '', operator = '', quote } = groups;
    if (index < (found.at(-1)?.end ?? 0)) continue;
    NAME_BEFORE.lastIndex = index;
    const name =
      (NAME_BEFORE.exec(text)?.[1] ?? '') + head.slice(0, -(closing + operator + (quote ?? '')).length);
    const kind = kindOfName(name) ?? kindBeforeSuffix(name);
    if (!kind) continue;
    const start = index + head.length;
    const isSetting = closing === '' && operator === '=';
    const nameAt = start - operator.length - name.length;
    LINE_START.lastIndex = nameAt;
    const line = isSetting && !quote ? LINE_START.exec(text) : null;
    if (line && (isVariable(name) || isProperty(text, nameAt, name))) {
      const value = restOfLine(text.slice(start, start + LONGEST), line.groups?.escape !== undefined);
      if (!EXPRESSION.test(value) && isCredential(kind, name, value, true))
        found.push({ kind, start, end: start + value.length });
      continue;
    }
    const rest = text.slice(start, start + (quote ? LONGEST : LONGEST_BARE));
    const value = quote ? quotedValue(rest, quote) : bareValue(rest, name, operator);
    if (!isCredential(kind, name, value, isVariable(name) && (isSetting || !quote))) continue;
    const { length } = !quote && value === rest ? wordAt(text.slice(start, start + LONGEST)) : value;
    found.push({ kind, start, end: start + length });
  }
  return found;
}

/** For a string in structured data, whose name is its key. */
export function credentialUnder(key: string, value: string): Credential | undefined {
  const kind = value.length <= LONGEST ? (kindOfName(key) ?? kindBeforeSuffix(key)) : undefined;
  return kind && isCredential(kind, key, value, isVariable(key))
    ? { kind, start: 0, end: value.length }
    : undefined;
}

export function kindOfName(name: string): keyof typeof SHORTEST | undefined {
  const whole = inSnakeCase(name.slice(-100));
  const words = isVariable(name) ? whole.replace(WHICH_ONE, '') : whole;
  if (HARMLESS_NAME.test(words) || words === 'old_pwd') return undefined;
  if (PASSWORD_NAME.test(words) || name === 'Pwd') return 'password';
  // In lower case, a bare "token" is mostly a cursor or a parser's word.
  return SECRET_NAME.test(words) || (isVariable(name) && /(?:^|_)token$/.test(words)) ? 'secret' : undefined;
}

/** For `DB_PASSWORD_BILLING`. It may as well be a setting, so its value has to look generated. */
function kindBeforeSuffix(name: string): keyof typeof SHORTEST | undefined {
  if (!isVariable(name) || SETTING.test(name)) return undefined;
  const shorter = (longer: string) => longer.slice(0, Math.max(0, longer.lastIndexOf('_')));
  return kindOfName(shorter(name)) ?? kindOfName(shorter(shorter(name)));
}

function inSnakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase();
}

/** As in a `.properties` or `.ini` file. Code indents its assignments, or ends them with a sign. */
function isProperty(text: string, at: number, name: string): boolean {
  const startsLine = at === 0 || /(?:[\r\n]|\\n)$/.test(text.slice(Math.max(0, at - 2), at));
  const line = restOfLine(text.slice(at, at + LONGEST_BARE), false);
  return startsLine && !/^(?:this|self|exports|module)\./.test(name) && !/[;,]$|[&;, ][\w.]+=/.test(line);
}

function restOfLine(rest: string, isInString: boolean): string {
  const [line = ''] = rest.split(VALUE_END, 1);
  return (isInString ? (line.split(END_IN_STRING, 1)[0] ?? '') : line).trimEnd();
}

/** Written as environment variables are. */
function isVariable(name: string): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(name);
}

function quotedValue(rest: string, quote: string): string {
  for (let at = rest.indexOf(quote); at >= 0; at = rest.indexOf(quote, at + 1))
    if (rest[at - 1] !== '\\') return rest.slice(0, at);
  return '';
}

function wordAt(text: string): string {
  return BARE_VALUE.exec(text)?.[0] ?? '';
}

function bareValue(rest: string, name: string, operator: string): string {
  const word = wordAt(rest);
  if (isVariable(name) && operator === '=') return EXPRESSION.test(word) ? '' : word;
  // In a query or a connection string, the next field follows.
  const value = operator === '=' ? word.replace(/[&;](?:[\w ]+=.*|[A-Z][a-z]+|)$/, '') : word;
  if (CODE.test(value) || /[,;{(]$/.test(value)) return '';
  const endsLine = /^[ \t]*(?:$|[\r\n#"]|\\[rn])/.test(rest.slice(word.length));
  if (operator !== '=' && !endsLine) return '';
  // Letters alone are a variable or a type, unless this is YAML with a variable's name.
  const isIdentifier = /^[a-z_]+$/i.test(value);
  return isIdentifier && !(isVariable(name) && operator.startsWith(':') && /^[a-z]/.test(value)) ? '' : value;
}

/** `isPlain` is for a value in a configuration, where no word is a name from the code around it. */
function isCredential(kind: keyof typeof SHORTEST, name: string, value: string, isPlain: boolean): boolean {
  if (value.length < SHORTEST[kind] || /[\r\n]/.test(value)) return false;
  if (NO_VALUE.test(value) || (!kindOfName(name) && !looksGenerated(value))) return false;
  if (isPlain) return !VARIABLE_REFERENCE.test(value) && !FILE_PATH.test(value);
  if ((REFERENCE.test(value) && !isMixed(value)) || NAMES_A_SECRET.test(inSnakeCase(value))) return false;
  // Words with spaces are a message, unless they are a variable's pass phrase.
  return isVariable(name) ? !/^[A-Z][a-z]+ [a-z]/.test(value) : !/\s/.test(value) && !LABEL.test(value);
}

function looksGenerated(value: string): boolean {
  return /^\S{8,}$/.test(value) && /[a-z]\d+[a-z]/i.test(value);
}

/** A generated password may start with any sign. */
function isMixed(value: string): boolean {
  return /^[^\s(){}[\]<>`]+$/.test(value) && /[a-z][A-Z]/.test(value) && /\d[a-z]/i.test(value);
}

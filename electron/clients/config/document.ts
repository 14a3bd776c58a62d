import { parse, TomlError } from 'smol-toml';
import { isRecord } from '#shared/is-record.ts';
import { readJsonc, type ReadJson } from '#shared/jsonc.ts';

/** TOML cannot start with a brace or a slash, nor with a quoted name and a colon. */
const JSON_START = /^\s*(?:[{/]|\[\s*[{\]]|"[^"\n]*"\s*:)/;

/** A config's data, from JSON or TOML. */
export function readDocument(source: string): ReadJson {
  const text = source
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    // What comes along when a config is copied from a page: its fence, and no-break spaces between its words.
    .replace(/^\s*```.*|\n```\s*$/g, '')
    .replace(/"[^"\n]*"|'[^'\n]*'|\u00A0/g, (piece) => (piece === '\u00A0' ? ' ' : piece));
  if (!JSON_START.test(text)) return readToml(text);
  // READMEs often show one member without the braces around it.
  return readJsonc(text.trimStart().startsWith('"') ? `{${text}\n}` : text);
}

function readToml(text: string): ReadJson {
  try {
    // As JSON's data, with dates as text and a depth that can be walked.
    return { ok: true, value: JSON.parse(JSON.stringify(parse(text))) };
  } catch (error) {
    if (!(error instanceof TomlError)) return { ok: false, problem: 'is nested too deeply to read' };
    // The rest of the message quotes the file, which may hold a secret.
    const cause = error.message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '');
    const place = `line ${error.line}, column ${error.column}`;
    return { ok: false, problem: `is not JSON, and not valid TOML: ${cause} at ${place}` };
  }
}

export type Fields = Partial<Record<string, unknown>>;

/** An object's fields by their plain spelling: `mcpServers` and `mcp_servers` are both `mcpservers`. Nulls are left out. */
export function fieldsOf(value: unknown): Fields {
  if (!isRecord(value)) return {};
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([key, field]) => [key.toLowerCase().replace(/[\s_-]/g, ''), field]),
  );
}

export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

/** Why one entry cannot be read. It names fields and never quotes a value. */
export class EntryProblem extends Error {}

/** People write ports and switches without quotes. */
export function textOf(value: unknown, field: string): string {
  if (typeof value === 'string' && value.includes('\0'))
    throw new EntryProblem(`${field} holds a NUL character; remove it`);
  if (typeof value === 'string') return value;
  // A longer number, such as an id, has lost digits by now.
  const intact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (intact || typeof value === 'boolean') return String(value);
  throw new EntryProblem(`${field} must be text in quotes`);
}

/** A table of variables or headers; or a list of them, each `NAME=value` or `Name: value`. */
export function pairsOf(value: unknown, field: string): [string, string][] {
  if (value === undefined) return [];
  const wrong = new EntryProblem(`"${field}" must be a table of names and values`);
  if (!isRecord(value) && !Array.isArray(value)) throw wrong;
  const pairs = Array.isArray(value)
    ? value.map((line) => /^([^=:]+)(?:=|:\s*)(.*)$/s.exec(textOf(line, `each of "${field}"`))?.slice(1))
    : Object.entries(value).filter(([, item]) => item !== null);
  return pairs.map((pair) => {
    const name = pair?.[0]?.trim();
    if (!pair || !name) throw wrong;
    return [name, textOf(pair[1], `${name} in "${field}"`)];
  });
}

import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import type { Format } from './formats/format.ts';
import { removeAt, setAt, type JsonPath } from './formats/jsonc.ts';

const BOM = '\uFEFF';

/** A client's config file, and where in it the servers or hooks are. */
export interface ConfigPlace {
  path: string;
  format: Format;
  table: string;
}

/** A config's text. An edit gives a new one, and is refused unless it changed just the entry that was meant. */
export class ConfigText {
  readonly place: ConfigPlace;
  /** Null if there is no file. */
  readonly whole: string | null;
  /** Without the BOM. */
  readonly body: string;
  readonly entries: Json;
  readonly data: Json;

  constructor(place: ConfigPlace, whole: string | null) {
    this.place = place;
    this.whole = whole;
    this.body = (whole ?? '').replace(/^\uFEFF/, '');
    let data: unknown;
    try {
      data = place.format.read(this.body);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw this.problem(error.message);
    }
    if (!isRecord(data)) throw this.problem('must hold one object, in braces');
    const entries = data[place.table] ?? {};
    if (!isRecord(entries))
      throw this.problem(
        `must have a table of ${place.table === 'hooks' ? 'events' : 'servers'}, by name, as "${place.table}"`,
      );
    [this.data, this.entries] = [data, entries];
  }

  /** The same text, for another of its tables. */
  at(place: ConfigPlace): ConfigText {
    return new ConfigText(place, this.whole);
  }

  has(name: string): boolean {
    return Object.hasOwn(this.entries, name);
  }

  with(name: string, value: object): ConfigText {
    if (this.has(name) && isSameData(this.entries[name], value)) return this;
    return this.#edited(this.place.format.set(this.body, this.place.table, name, value), name, value);
  }

  without(name: string): ConfigText {
    if (!this.has(name)) return this;
    return this.#edited(this.place.format.remove(this.body, this.place.table, name), name, undefined);
  }

  withCopyOf(name: string, from: ConfigText): ConfigText {
    const body = this.place.format.copy(this.body, this.place.table, name, from.body);
    return this.#edited(body, name, from.entries[name]);
  }

  /** For JSON only. Undefined removes the value. */
  withValueAt(path: JsonPath, value: unknown): ConfigText {
    const meant = changedAt(this.data, path, value);
    if (isSameData(meant, this.data)) return this;
    const body = value === undefined ? removeAt(this.body, path) : setAt(this.body, path, value);
    return this.#checked(body, path.slice(0, 2).join('.'), meant);
  }

  #edited(body: string, name: string, value: unknown): ConfigText {
    return this.#checked(body, name, changedAt(this.data, [this.place.table, name], value));
  }

  #checked(body: string, name: string, meant: unknown): ConfigText {
    const { table, format } = this.place;
    const withTable = (data: Json) => ({ ...data, [table]: data[table] ?? {} });
    let isAsMeant = false;
    try {
      const data = fieldsOf(format.read(body));
      isAsMeant = isSameData(withTable(data), withTable(fieldsOf(meant)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    if (!isAsMeant) throw this.problem(`is laid out so that "${name}" cannot be edited safely`);
    return new ConfigText(this.place, (this.whole?.startsWith(BOM) ? BOM : '') + body);
  }

  problem(cause: string): UserError {
    return new UserError(`${this.place.path} ${cause}. It was left as it is; fix it and try again.`);
  }
}

function changedAt(data: unknown, [key, ...rest]: JsonPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (typeof key === 'string')
    return { ...fieldsOf(data), [key]: changedAt(fieldsOf(data)[key], rest, value) };
  const items: unknown[] = Array.isArray(data) ? data : [];
  const item = changedAt(items[key], rest, value);
  return item === undefined ? items.toSpliced(key, 1) : items.toSpliced(key, 1, item);
}

/** Whatever the order of their keys. TOML has numbers that JSON has not. */
function isSameData(one: unknown, other: unknown): boolean {
  const plain = (data: unknown): unknown =>
    JSON.parse(
      JSON.stringify([data], (_key, value: unknown) => (typeof value === 'bigint' ? `${value}n` : value)),
    );
  return isDeepStrictEqual(plain(one), plain(other));
}

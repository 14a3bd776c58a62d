import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import type { Format } from './formats/format.ts';

const BOM = '\uFEFF';

/** A client's config file, and where in it the servers are. */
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
  readonly #data: Json;

  constructor(place: ConfigPlace, whole: string | null) {
    this.place = place;
    this.whole = whole;
    this.body = (whole ?? '').replace(/^\uFEFF/, '');
    let data: unknown;
    try {
      data = place.format.read(this.body);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw this.#problem(error.message);
    }
    if (!isRecord(data)) throw this.#problem('must hold one object, in braces');
    const entries = data[place.table] ?? {};
    if (!isRecord(entries)) throw this.#problem(`must have a table of servers, by name, as "${place.table}"`);
    [this.#data, this.entries] = [data, entries];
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

  #edited(body: string, name: string, value: unknown): ConfigText {
    const { table, format } = this.place;
    let isAsMeant = false;
    try {
      const data = fieldsOf(format.read(body));
      const meant = { ...this.#data, [table]: { ...this.entries, [name]: value } };
      isAsMeant = isSameData({ [table]: {}, ...data }, meant);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    if (!isAsMeant) throw this.#problem(`is laid out so that "${name}" cannot be edited safely`);
    return new ConfigText(this.place, (this.whole?.startsWith(BOM) ? BOM : '') + body);
  }

  #problem(cause: string): UserError {
    return new UserError(`${this.place.path} ${cause}. It was left as it is; fix it and try again.`);
  }
}

/** Whatever the order of their keys. TOML has numbers that JSON has not. */
function isSameData(one: unknown, other: unknown): boolean {
  const plain = (data: unknown): unknown =>
    JSON.parse(
      JSON.stringify([data], (_key, value: unknown) => (typeof value === 'bigint' ? `${value}n` : value)),
    );
  return isDeepStrictEqual(plain(one), plain(other));
}

import { sep } from 'node:path';
import type { Statement } from 'better-sqlite3';
import type { Database } from '../../storage/database.ts';

export type Sql = <Row = unknown>(text: string) => Statement<unknown[], Row>;

/** Prepares each statement once. */
export function statementsOf(database: Database): Sql {
  const prepared = new Map<string, Statement>();
  return <Row>(text: string) => {
    if (!prepared.has(text)) prepared.set(text, database.prepare(text));
    return prepared.get(text) as Statement<unknown[], Row>;
  };
}

/** The bounds between which every path inside a folder sorts. */
export function rangeBelow(folder: string): [string, string] {
  const stem = folder.endsWith(sep) ? folder.slice(0, -1) : folder;
  return [stem + sep, stem + String.fromCharCode(sep.charCodeAt(0) + 1)];
}

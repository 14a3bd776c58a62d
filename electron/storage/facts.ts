import type { Database } from './database.ts';
import { deleteRow, readRows, SEALED_FACTS, writeRow } from './sealed-rows.ts';

/** Single values that a data folder keeps about itself. */
type Fact =
  | 'audit-anchor'
  | 'audit-breaks'
  | 'audit-clock'
  | 'audit-counted-to'
  | 'audit-retention'
  | 'backup-due'
  | 'backup-stamp'
  | 'key-check'
  | 'first-agent-made'
  | 'calls-settled-to'
  | 'issuer'
  | 'metrics-token'
  | 'paused'
  | 'port'
  | 'rule-folders'
  | 'rules'
  | 'settings'
  | 'team';

export function readFact(database: Database, name: Fact): string | undefined {
  if (SEALED_FACTS.includes(name))
    return readRows<{ name: string; value: string }>(database, 'facts').find((fact) => fact.name === name)
      ?.value;
  return database.prepare<[string], { value: string }>('SELECT value FROM facts WHERE name = ?').get(name)
    ?.value;
}

export function writeFact(database: Database, name: Fact, value: string): void {
  if (SEALED_FACTS.includes(name)) writeRow(database, 'facts', { name, value });
  else database.prepare('INSERT OR REPLACE INTO facts VALUES (?, ?)').run(name, value);
}

export function forgetFact(database: Database, name: Fact): void {
  if (SEALED_FACTS.includes(name)) deleteRow(database, 'facts', { name });
  else database.prepare('DELETE FROM facts WHERE name = ?').run(name);
}

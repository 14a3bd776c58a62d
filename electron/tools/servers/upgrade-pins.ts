import { isExactNumber, numberOf } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { acceptanceSchema, fingerprinterOf, partsOf } from './review.ts';
import type { Seen } from './seen.ts';
import type { ServerRecord, ServerStore } from './server-store.ts';

/**
 * Ledger rows of scheme 1 hold a definition with its numbers rounded. The first time that the server lists it again,
 * each number that rounds to the accepted one is pinned as written. Returns whether any row changed.
 */
export function upgradePins(record: ServerRecord, seen: Seen, ledger: Ledger, store: ServerStore): boolean {
  const fingerprintOf = fingerprinterOf(record);
  const unmasked = new Map(record.unmasked);
  const tools = seen.tools.map(({ definition }): [string, Json] => [definition.name, definition]);
  let changed = false;
  for (const [name, live] of [...partsOf(seen), ...tools]) {
    const id = `${record.config.name}/${name}`;
    const row = ledger.accepted(id);
    if (row?.scheme !== 1) continue;
    const acceptance = acceptanceSchema.parse(row.definition);
    const before = unmasked.get(name) ?? acceptance.definition;
    // It was accepted for another launch.
    if (fingerprintOf(before, acceptance) !== row.fingerprint) continue;
    const after = fieldsOf(withDigitsOf(live, before));
    const fingerprint = fingerprintOf(after, acceptance);
    // A long number that is right as stored is pinned too, or it could later change to its neighbour unnoticed.
    if (fingerprint === row.fingerprint && !/\d{16}/.test(JSON.stringify(before))) continue;
    const definition = withDigitsOf(live, acceptance.definition);
    ledger.accept(id, { fingerprint, definition: { ...acceptance, definition } });
    if (unmasked.has(name)) store.storeRecord({ ...record, unmasked: [...unmasked.set(name, after)] });
    changed = true;
  }
  return changed;
}

function withDigitsOf(live: unknown, stored: unknown): unknown {
  if (isExactNumber(live)) return JSON.stringify(numberOf(live)) === JSON.stringify(stored) ? live : stored;
  if (Array.isArray(live) && Array.isArray(stored))
    return stored.map((item, index) => withDigitsOf(live[index], item));
  if (!isRecord(live) || !isRecord(stored)) return stored;
  return Object.fromEntries(
    Object.entries(stored).map(([key, field]) => [key, withDigitsOf(live[key], field)]),
  );
}

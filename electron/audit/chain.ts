import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { MB } from '#shared/limits.ts';
import type { Database } from '../storage/database.ts';
import { readFact, writeFact } from '../storage/facts.ts';
import { Columns } from './columns.ts';

const SLICE_ROWS = 250;
/** What a row takes up beside its text: its columns, its share of the indexes and the slack in a page. */
const ROW_OVERHEAD = 700;

export interface Link {
  seq: number;
  mac: string;
}

export interface ChainRow extends Link {
  ts: string;
  body: string;
}

/** The last row that retention removed. `bytes` counts it and all before it. */
export interface Anchor extends Link {
  ts: string;
  bytes: number;
}

/** A row that does not follow the one before it, and that a person has accepted as it stands. */
export interface AcceptedBreak {
  after: number;
  seq: number;
  digest: string;
}

const BEFORE_FIRST: Anchor = { seq: 0, mac: '', ts: '', bytes: 0 };

/** The rows as a keyed chain, and the keyed notes that say where it starts and ends. */
export class Chain {
  readonly columns: Columns;
  readonly #database: Database;
  readonly #key: KeyObject;
  readonly #selectLast;
  readonly #selectMac;
  readonly #selectUpTo;
  #accepted: Map<number, AcceptedBreak> | undefined;

  constructor(database: Database, key: Buffer) {
    this.#database = database;
    this.#key = createSecretKey(key);
    this.columns = new Columns(database);
    this.#selectLast = database.prepare<[], Link>('SELECT seq, mac FROM audit ORDER BY seq DESC LIMIT 1');
    this.#selectMac = database.prepare<[number], string>('SELECT mac FROM audit WHERE seq = ?').pluck();
    this.#selectUpTo = database.prepare<[number], ChainRow>(
      'SELECT seq, mac, ts, body FROM audit WHERE seq <= ? ORDER BY seq DESC LIMIT 2',
    );
  }

  last(): Link | undefined {
    return this.#selectLast.get();
  }

  macAt(seq: number): string | undefined {
    return this.#selectMac.get(seq);
  }

  macAfter(previous: Link, body: string): string {
    return this.#mac(`${previous.seq + 1}\n${previous.mac}\n`, body);
  }

  /** Whether Gatehouse wrote this row here. False too if the row before it is gone. */
  isGenuine({ seq, mac, body }: Link & { body: string }): boolean {
    return mac === this.macAfter({ seq: seq - 1, mac: this.macAt(seq - 1) ?? this.anchor().mac }, body);
  }

  follows(previous: Link, row: ChainRow): boolean {
    if (row.seq === previous.seq + 1 && row.mac === this.macAfter(previous, row.body)) return true;
    return this.acceptedBreaks().get(row.seq)?.digest === this.breakBetween(previous, row).digest;
  }

  /** Whether the stored row follows the one stored before it. */
  fitsAt(seq: number): boolean {
    const [row, previous = this.anchor()] = this.#selectUpTo.all(seq);
    return row?.seq === seq && this.follows(previous, row);
  }

  exportMac(digest: string): string {
    return this.#mac('export\n', digest);
  }

  breakBetween(previous: Link, { seq, mac, body }: ChainRow): AcceptedBreak {
    const context = `break\n${previous.seq}\n${previous.mac}\n${seq}\n${mac}\n`;
    return { after: previous.seq, seq, digest: this.#mac(context, body) };
  }

  /** By `seq`. */
  acceptedBreaks(): Map<number, AcceptedBreak> {
    if (this.#accepted) return this.#accepted;
    const stored = this.unseal('breaks', readFact(this.#database, 'audit-breaks')) as
      | AcceptedBreak[]
      | undefined;
    return (this.#accepted = new Map(stored?.map((accepted) => [accepted.seq, accepted])));
  }

  accept(breaks: AcceptedBreak[]): void {
    const others = [...this.acceptedBreaks().values()].filter(({ seq }) => this.macAt(seq) !== undefined);
    const replaced = (old: AcceptedBreak) => breaks.some(({ seq }) => seq === old.seq);
    const all = [...others.filter((old) => !replaced(old)), ...breaks].toSorted((a, b) => a.seq - b.seq);
    writeFact(this.#database, 'audit-breaks', this.seal('breaks', all));
    this.#accepted = undefined;
  }

  /** As many rows as can be handled between two calls. Empty at the end. */
  sliceAfter(seq: number): ChainRow[] {
    // Such a number was rounded, so the same rows would come again for ever.
    if (Number.isFinite(seq) && !Number.isSafeInteger(seq)) return [];
    const rows = [];
    let length = 0;
    for (const row of this.#database
      .prepare<[number], ChainRow>('SELECT seq, mac, ts, body FROM audit WHERE seq > ? ORDER BY seq')
      .iterate(seq)) {
      length += row.body.length;
      if (rows.push(row) === SLICE_ROWS || length > MB) break;
    }
    return rows;
  }

  bytesBetween(after: number, last: number): number {
    const sql = `SELECT total(octet_length(body) + ${ROW_OVERHEAD}) FROM audit WHERE seq > ? AND seq <= ?`;
    return Number(this.#database.prepare(sql).pluck().get(after, last));
  }

  /** One that was made without the key counts as none. */
  anchor(): Anchor {
    return (
      (this.unseal('anchor', readFact(this.#database, 'audit-anchor')) as Anchor | undefined) ?? BEFORE_FIRST
    );
  }

  setAnchor(anchor: Anchor): void {
    writeFact(this.#database, 'audit-anchor', this.seal('anchor', anchor));
  }

  /** The purpose is keyed too, so that a checkpoint cannot be passed off as an anchor. */
  seal(purpose: string, value: object): string {
    const json = JSON.stringify(value);
    return `${this.#mac(`${purpose}\n`, json)} ${json}\n`;
  }

  unseal(purpose: string, sealed = ''): unknown {
    const [, mac, json = ''] = /^(\w+) (.*)/.exec(sealed.trim()) ?? [];
    return mac === this.#mac(`${purpose}\n`, json) ? JSON.parse(json) : undefined;
  }

  #mac(context: string, content: string): string {
    return createHmac('sha256', this.#key).update(context).update(content).digest('hex');
  }
}

export function bytesOf({ body }: ChainRow): number {
  return Buffer.byteLength(body) + ROW_OVERHEAD;
}

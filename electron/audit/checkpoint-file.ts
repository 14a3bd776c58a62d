import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { open, rename, writeFile } from 'node:fs/promises';
import type { Database } from '../storage/database.ts';
import { readFact } from '../storage/facts.ts';
import { sealVersions } from '../storage/sealed-rows.ts';
import type { Chain, Link } from './chain.ts';

const DURABLE = { mode: 0o600, flush: true };

interface Checkpoint extends Link {
  /** Of every row written up to here, also those since removed. */
  bytes: number;
  /** The last row there was when the host found no checkpoint to hold the log against. */
  lostAfter: number | null;
  /** How new the database's seals were. Dropped if the log does not reach here, since that break shows already. */
  seals?: Record<string, number>;
}

/** The head of the chain, kept outside the database, since a chain cut short is still a chain. */
export class CheckpointFile {
  /** Nothing has been written in this data folder before. */
  readonly isFirst: boolean;
  readonly #path: string;
  readonly #database: Database;
  readonly #chain: Chain;
  #latest: Checkpoint;
  #saving = Promise.resolve();

  constructor(path: string, database: Database, chain: Chain) {
    this.#path = path;
    this.#database = database;
    this.#chain = chain;
    const sealed = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    const found = chain.unseal('checkpoint', sealed) as Checkpoint | undefined;
    const anchor = chain.anchor();
    const { seq, mac } = chain.last() ?? anchor;
    this.isFirst = seq === 0 && !found?.seq && readFact(database, 'first-agent-made') === undefined;
    if (found) {
      const fits = (chain.macAt(found.seq) ?? found.mac) === found.mac;
      this.#latest = fits ? found : { ...found, lostAfter: found.lostAfter ?? found.seq - 1 };
      if (chain.macAt(found.seq) !== found.mac && found.seq > anchor.seq) delete this.#latest.seals;
      return;
    }
    const bytes = anchor.bytes + chain.bytesBetween(anchor.seq, seq);
    this.#latest = { seq, mac, bytes, lostAfter: this.isFirst ? null : seq };
    // Before any row, so that rows without a checkpoint are never the host's own doing.
    this.#writeNow();
  }

  get latest(): Checkpoint {
    return this.#latest;
  }

  save(head: Link): Promise<void> {
    const write = () => this.#write(head);
    this.#saving = this.#saving.then(write, write);
    return this.#saving;
  }

  /** For when a person has accepted that the checkpoint was lost. */
  forgetLoss(): void {
    this.#latest = { ...this.#latest, lostAfter: null };
    this.#writeNow();
  }

  #writeNow(): void {
    writeFileSync(`${this.#path}.new`, this.#chain.seal('checkpoint', this.#latest), DURABLE);
    renameSync(`${this.#path}.new`, this.#path);
  }

  async #write({ seq, mac }: Link): Promise<void> {
    const before = this.#latest;
    if (seq <= before.seq && existsSync(this.#path)) return;
    const seals = { ...before.seals };
    for (const [table, version] of Object.entries(sealVersions(this.#database)))
      seals[table] = Math.max(version, seals[table] ?? 0);
    const next = {
      ...before,
      seq,
      mac,
      seals,
      bytes: before.bytes + this.#chain.bytesBetween(before.seq, seq),
    };
    await this.#flushRows();
    await writeFile(`${this.#path}.new`, this.#chain.seal('checkpoint', next), DURABLE);
    await rename(`${this.#path}.new`, this.#path);
    this.#latest = next;
  }

  /** A commit is not flushed. Were the checkpoint to outlive its rows, a power cut would read as tampering. */
  async #flushRows(): Promise<void> {
    // SQLite holds no lock on this file, so closing it here releases none.
    await using log = await open(`${this.#database.name}-wal`, 'r+');
    await log.datasync();
  }
}

import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describeBytes } from '#shared/limits.ts';
import { UserError } from '../../base/user-error.ts';
import { createYielder } from '../../base/yielder.ts';
import { isRebuildable } from './left-out.ts';

/** About what the store needs for one entry, beside its content. */
const BYTES_PER_ENTRY = 300;
/** A folder that took a second to find too large is not measured again for this many. */
const REFUSAL_FACTOR = 20;

/** Measures folders before their first snapshot, so that one that cannot fit pushes nothing out. */
export class Admission {
  readonly #excluded: ReadonlySet<string>;
  readonly #refused = new Map<string, { mostBytes: number; until: number }>();

  constructor(excluded: ReadonlySet<string>) {
    this.#excluded = excluded;
  }

  /** Returns the room that the folder needs. */
  async admit(folder: string, mostBytes: number, signal: AbortSignal): Promise<number> {
    const started = performance.now();
    const refused = this.#refused.get(folder);
    if (refused?.mostBytes !== mostBytes || refused.until < started) {
      const isLeftOut = (path: string) => this.#excluded.has(path) || isRebuildable(path);
      const bytes = await measure(folder, { mostBytes, isLeftOut, signal });
      if (bytes <= mostBytes) return bytes;
      this.#refused.set(folder, {
        mostBytes,
        until: started + (performance.now() - started) * REFUSAL_FACTOR,
      });
    }
    throw new UserError(
      `${folder} is too large for a snapshot: it holds more than ${describeBytes(mostBytes)} (the setting snapshots.megabytes).`,
    );
  }
}

/** The room that a first snapshot would take. It stops counting above `mostBytes`. */
async function measure(
  root: string,
  {
    mostBytes,
    isLeftOut,
    signal,
  }: { mostBytes: number; isLeftOut: (path: string) => boolean; signal: AbortSignal },
): Promise<number> {
  const rest = createYielder();
  const paths = [root];
  let bytes = 0;
  for (let path = paths.pop(); path !== undefined && bytes <= mostBytes; path = paths.pop()) {
    signal.throwIfAborted();
    try {
      const stats = lstatSync(path);
      bytes += BYTES_PER_ENTRY + (stats.isFile() ? stats.size : 0);
      if (stats.isDirectory() && (path === root || !isLeftOut(path)))
        for (const name of readdirSync(path)) paths.push(join(path, name));
    } catch {
      // The scan reports what cannot be read.
    }
    await rest();
  }
  return bytes;
}

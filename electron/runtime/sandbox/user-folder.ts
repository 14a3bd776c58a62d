import { join, sep } from 'node:path';
import { isWithin, outermost } from '../../base/paths.ts';
import { entryAt, linksOnTheWay, realPathOf } from '../../base/real-path.ts';
import { createYielder } from '../../base/yielder.ts';
import { isSkipped } from './folder-index.ts';
import { entriesIn } from './list-files.ts';
import { PROTECTED } from './protected-list.ts';
import type { SecretList } from './secret-list.ts';

// A server with wide grants has the user's whole folder, which is too large to search through and to watch.

const MOST_DEPTH = 5;
const MOST_ENTRIES = 50_000;
/** Each one is a mount, and bubblewrap takes only so many arguments. */
const MOST_SECRETS = 300;
/** Servers start together, and share one search. */
const FRESH_MS = 5000;

/** The protected places at the top of the folder. A mount needs something to cover, and cannot cover a link, so the rest is `watched`. */
export function protectedPlacesIn(
  userFolder: string,
  isLeftOut: (path: string) => boolean,
): { readOnly: string[]; watched: string[] } {
  const named = PROTECTED.map((name) => join(userFolder, name.replace(/\/$/, '')));
  const isCovered = (path: string) => isWithin(userFolder, path) && !isLeftOut(path);
  const real = named.map(realPathOf).filter(isCovered);
  const linked = named.filter((path) => linksOnTheWay(path).length > 0 && isCovered(path));
  return {
    readOnly: outermost(real.filter((path) => entryAt(path))),
    watched: [...real.filter((path) => !entryAt(path)), ...linked],
  };
}

export function secretSearchOf(
  userFolder: string,
  dataFolder: string,
  secretList: SecretList,
): () => Promise<string[]> {
  async function search(): Promise<string[]> {
    const rest = createYielder();
    const secrets: string[] = [];
    // Projects come before programs' own folders.
    const [plain, dotted]: [string[], string[]] = [[userFolder], []];
    let entriesLeft = MOST_ENTRIES;
    for (const folder of [plain, dotted].values().flatMap((queue) => queue)) {
      const below = folder.slice(userFolder.length);
      for (const entry of entriesIn(folder)) {
        const path = join(folder, entry.name);
        // A fixed place is hidden anyway.
        if (path === dataFolder || secretList.places.includes(path)) continue;
        if (secretList.has(path)) secrets.push(path);
        else if (
          entry.isDirectory() &&
          !isSkipped(path) &&
          entry.name !== '.git' &&
          below.split(sep).length <= MOST_DEPTH
        )
          (/^\/Library\b|\/\./.test(`${below}/${entry.name}`) ? dotted : plain).push(path);
        if (--entriesLeft === 0 || secrets.length === MOST_SECRETS) return secrets;
      }
      await rest();
    }
    return secrets;
  }

  let last: { at: number; secrets: Promise<string[]> } | undefined;
  return () => {
    if (!last || Date.now() - last.at > FRESH_MS) last = { at: Date.now(), secrets: search() };
    return last.secrets;
  };
}

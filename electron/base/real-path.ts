import { existsSync, lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';

/** As on Linux. A loop of links ends here. */
const MOST_LINKS = 40;

/**
 * Where an absolute path leads, even if nothing is there yet or a link on the way is dangling.
 * A `..` is read as the system reads it: after the links before it.
 */
export function realPathOf(path: string): string {
  let linksLeft = MOST_LINKS;
  function follow(named: string): string {
    const real = unlessRefused(() => (existsSync(named) ? realpathSync.native(named) : undefined));
    if (real !== undefined || dirname(named) === named) return real ?? named;
    const folder = follow(dirname(named));
    const entry = join(folder, basename(named));
    const target = unlessRefused(() => lstatSync(entry, { throwIfNoEntry: false }) && readlinkSync(entry));
    if (target === undefined || linksLeft-- <= 0) return entry;
    return follow(isAbsolute(target) ? target : folder + sep + target);
  }
  return follow(path);
}

/** The links that are followed on the way to `realPathOf(path)`, each under its own real folder. */
export function linksOnTheWay(path: string): string[] {
  const links: string[] = [];
  function follow(named: string): string {
    if (dirname(named) === named) return named;
    const folder = follow(dirname(named));
    const entry = join(folder, basename(named));
    const target = entryAt(entry)?.isSymbolicLink() ? unlessRefused(() => readlinkSync(entry)) : undefined;
    if (target === undefined || links.push(entry) > MOST_LINKS) return entry;
    return follow(isAbsolute(target) ? target : folder + sep + target);
  }
  follow(path);
  return links;
}

/** What is at a path, with no last link followed. Undefined for any failure, such as a name that is too long. */
export function entryAt(path: string): Stats | undefined {
  return unlessRefused(() => lstatSync(path, { throwIfNoEntry: false }));
}

function unlessRefused<Answer>(ask: () => Answer): Answer | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

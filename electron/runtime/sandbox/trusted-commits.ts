import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { z } from 'zod';
import { MB } from '#shared/limits.ts';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { logFailure } from '../../base/user-error.ts';
import { isRunnable, type FileState } from './file-state.ts';
import { GitObjects, objectId, type Commit } from './git-objects.ts';
import { filesBelow } from './list-files.ts';

const MOST_COMMITS = 2000;
const MOST_REFS = 20_000;
const MOST_CONTENTS = 10_000;

const ids = z.array(z.string());
const savedSchema = z.object({
  /** The folders that a sandboxed program can write now, or could when the host last ended. */
  open: z.array(z.string()),
  /** The commits that each repository's refs have pointed at, newest first. */
  repositories: z.record(z.string(), z.object({ trusted: ids, untrusted: ids })),
});

interface Change {
  path: string;
  before: FileState | undefined;
  after: FileState | undefined;
}

/**
 * Tells a checkout of the user's own commits from other changes to protected files. A commit is trusted if it appeared
 * while no sandboxed program could write its repository. That is saved, or a program could commit in one run and check out in the next.
 */
export class TrustedCommits {
  readonly #folder: string;
  readonly #saved: z.infer<typeof savedSchema>;
  #savedText: string;
  /** What protected files have held with the user's leave, which covers commits that the user makes while a program runs. */
  readonly #contents = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#savedText = textOf(join(folder, 'commits.json'), 64 * MB);
    this.#saved = parseSaved(this.#savedText);
  }

  /** Call it before a program gets to write in `folders`, and after it has ended. `open` is all that can be written from now on. */
  update(folders: string[], repositories: string[], open: string[]): void {
    const saved = this.#saved;
    const isIn = (list: string[], path: string) => list.some((folder) => isWithin(folder, path));
    for (const repository of repositories) {
      const known = (saved.repositories[repository] ??= { trusted: [], untrusted: [] });
      const gitFolder = join(repository, '.git');
      const wasOpen = saved.open.some((folder) => isWithin(folder, gitFolder) || isWithin(gitFolder, folder));
      const [side, other] = wasOpen
        ? (['untrusted', 'trusted'] as const)
        : (['trusted', 'untrusted'] as const);
      const tips = tipsOf(gitFolder).difference(new Set(known[other]));
      known[side] = [...new Set([...tips, ...known[side]])].slice(0, tips.size + MOST_COMMITS);
    }
    saved.open = [...new Set([...saved.open.filter((folder) => !isIn(folders, folder)), ...open])];
    this.#save();
  }

  noteContent(path: string, state: FileState): void {
    if (this.#contents.size >= MOST_CONTENTS) this.#contents.clear();
    this.#contents.add(`${entryOf(state)} ${path}`);
  }

  /** Those of the changes that leave a file as HEAD has it, with trusted content, and lose nothing that is not committed. */
  async checkedOut<Each extends Change>(changes: Each[]): Promise<Each[]> {
    const found: Each[] = [];
    const repositoryOf = ({ path }: Change) =>
      path.includes('/.git/')
        ? undefined
        : lineageOf(dirname(path)).findLast((at) => this.#saved.repositories[at]);
    for (const [repository, group] of Map.groupBy(changes, repositoryOf))
      if (repository !== undefined) found.push(...(await this.#checkedOutIn(repository, group)));
    return found;
  }

  async #checkedOutIn<Each extends Change>(repository: string, changes: Each[]): Promise<Each[]> {
    const gitFolder = join(repository, '.git');
    const headId = headOf(gitFolder);
    if (headId === undefined) return [];
    using objects = new GitObjects(gitFolder, join(this.#folder, 'empty.git'));
    const hold = async (commits: Iterable<Commit>, path: string, state: FileState | undefined) => {
      const [names, entry] = [relative(repository, path).split('/'), entryOf(state)];
      for (const { tree } of commits) if ((await objects.entry(tree, names)) === entry) return true;
      return false;
    };
    const head = await objects.commit(headId);
    const likeHead: Each[] = [];
    for (const change of changes)
      if (head && (await hold([head], change.path, change.after))) likeHead.push(change);
    if (likeHead.length === 0) return [];

    const { trusted: tips = [], untrusted = [] } = this.#saved.repositories[repository] ?? {};
    const trusted = await historyOf(objects, tips, new Set(untrusted));
    const own = await historyOf(objects, [headId], new Set(trusted.keys()));
    const bases = [headId, ...own.values().flatMap(({ parents }) => parents)].flatMap(
      (id) => trusted.get(id) ?? [],
    );
    const others = await historyOf(objects, [...tipsOf(gitFolder)], new Set(trusted.keys()));
    const found: Each[] = [];
    for (const change of likeHead) {
      const { path, before, after } = change;
      const isTrusted =
        (after && this.#contents.has(`${entryOf(after)} ${path}`)) || (await hold(bases, path, after));
      // A program could commit a file of the user's just to be allowed to delete it.
      const committed = after ? [...trusted.values(), ...others.values()] : trusted.values();
      if (isTrusted && (!before || (await hold(committed, path, before)))) found.push(change);
    }
    return found;
  }

  #save(): void {
    const [path, text] = [join(this.#folder, 'commits.json'), JSON.stringify(this.#saved)];
    if (text === this.#savedText) return;
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${path}.new`, text, { mode: 0o600 });
      renameSync(`${path}.new`, path);
      this.#savedText = text;
    } catch (error) {
      logFailure('save which commits are trusted', error);
    }
  }
}

function parseSaved(text: string): z.infer<typeof savedSchema> {
  try {
    return savedSchema.parse(JSON.parse(text));
  } catch {
    return { open: [], repositories: {} };
  }
}

/** The nearest commits first, and none behind one of `stops`. */
async function historyOf(
  objects: GitObjects,
  tips: string[],
  stops: Set<string>,
): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  const queue = new Set(tips);
  for (const id of queue.values().take(MOST_COMMITS)) {
    const commit = stops.has(id) ? undefined : await objects.commit(id);
    if (!commit) continue;
    commits.set(commit.id, commit);
    for (const parent of commit.parents) queue.add(parent);
  }
  return commits;
}

/** As a git tree would list it. */
function entryOf(state: FileState | undefined): string | null {
  if (!state) return null;
  if (state.link !== undefined) return `120000 ${objectId('blob', Buffer.from(state.link))}`;
  return state.bytes ? `${isRunnable(state) ? 100_755 : 100_644} ${objectId('blob', state.bytes)}` : 'unread';
}

function tipsOf(gitFolder: string): Set<string> {
  const refs = [join(gitFolder, 'HEAD'), ...filesBelow(join(gitFolder, 'refs'), MOST_REFS)];
  const lines = [...refs.map((path) => textOf(path)), textOf(join(gitFolder, 'packed-refs'), 8 * MB)].join(
    '\n',
  );
  return new Set(lines.match(/^[0-9a-f]{40}\b/gm));
}

function headOf(gitFolder: string): string | undefined {
  const head = textOf(join(gitFolder, 'HEAD'));
  const name = /^ref: (refs\/\S+)/.exec(head)?.[1];
  const packed = () =>
    textOf(join(gitFolder, 'packed-refs'), 8 * MB)
      .split('\n')
      .find((line) => line.endsWith(` ${name}`));
  return /^[0-9a-f]{40}\b/.exec(
    name === undefined ? head : textOf(join(gitFolder, name)) || (packed() ?? ''),
  )?.[0];
}

function textOf(path: string, mostBytes = 1024): string {
  return readSmallFile(path, mostBytes)?.toString() ?? '';
}

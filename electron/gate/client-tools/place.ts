import { homedir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { MB } from '#shared/limits.ts';
import { isWithin } from '../../base/paths.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { entryAt, linksOnTheWay, realPathOf } from '../../base/real-path.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import {
  HOOK_SETTINGS,
  holdsProtected,
  isHarmlessEdit,
  isHookSettings,
  isProtected,
  PROTECTED,
} from '../../runtime/sandbox/protected-list.ts';
import { homePaths } from '../../storage/home.ts';
import type { FileEdit } from './action.ts';

/** These lead somewhere else for the client than for the host, and hold the client's API key. */
const OF_A_PROCESS = /^\/proc$|^\/(?:proc\/(?:self|thread-self|\d+)|dev\/fd)(?:\/|$)/;
/** Where clients keep the plans that they write before they start. */
const PLAN = /^\/(?:\.claude|\.gemini\/tmp\/.+)\/plans\/[^/]+\.md$/;

interface PlaceParts {
  sandbox: OsSandbox;
  /** Gatehouse's own program. */
  installation: string;
  /** Undefined if the client was started in a folder that is too wide to count as one. */
  project: string | undefined;
  cwd: string;
}

/** Where a client's own tool runs, and what its paths lead to there. */
export class Place {
  readonly project: string | undefined;
  readonly cwd: string;
  readonly sandbox: OsSandbox;
  /** The folders of Gatehouse's own code that a hook runs. */
  readonly ownProgram: string[];

  constructor({ sandbox, installation, project, cwd }: PlaceParts) {
    this.project = project;
    this.cwd = cwd;
    this.sandbox = sandbox;
    const root = realPathOf(installation);
    this.ownProgram = ['bin', 'dist', 'scripts/launcher'].map((name) => join(root, name));
  }

  absolute(path: string): string {
    return isAbsolute(path) ? path : this.cwd + sep + path;
  }

  /** Clients differ in whether they trim a path, expand `~`, and apply `..` before links or after them. */
  readingsOf(path: string): string[] {
    const spellings = [path, path.trim().replace(/^~(?=$|[/\\])/, () => homedir())];
    return [
      ...new Set(spellings.map((each) => this.absolute(each)).flatMap((each) => [each, resolve(each)])),
    ];
  }

  realPathsOf(path: string): string[] {
    return [...new Set(this.readingsOf(path).map(realPathOf))];
  }

  holds(path: string): boolean {
    const { project } = this;
    return project !== undefined && this.realPathsOf(path).every((real) => isWithin(project, real));
  }

  aboutReads(paths: string[]): ArgumentFacts {
    const { dataFolder, secretList } = this.sandbox;
    const readings = paths.flatMap((path) => this.readingsOf(path));
    const reals = readings.map(realPathOf);
    const isOwn = (real: string) =>
      isWithin(dataFolder, real) && !isWithin(homePaths(dataFolder).workspace, real);
    const steps = [...reals, ...readings, ...readings.flatMap(linksOnTheWay)];
    return {
      homePath: reals.find(isOwn),
      secretPath:
        steps.find((path) => OF_A_PROCESS.test(path)) ??
        reals.flatMap((real) => secretList.holding(real) ?? []).at(0) ??
        readings.find((path) => secretList.has(path)),
    };
  }

  aboutEdits(files: FileEdit[]): ArgumentFacts {
    const { homePath, secretPath } = this.aboutReads(files.map(({ path }) => path));
    const named = files.flatMap((file) =>
      this.readingsOf(file.path).flatMap((path) =>
        [resolve(path), realPathOf(path)].map((each) => ({ file, path: each })),
      ),
    );
    // A client may load a new `.env` into its own environment.
    const isNewSecret =
      secretPath !== undefined &&
      files.length === 1 &&
      this.holds(secretPath) &&
      !entryAt(secretPath) &&
      files[0]?.after?.('') !== undefined;
    const linked = this.#linkedProtected();
    const changesProtected = ({ file, path }: (typeof named)[number]) =>
      (isProtected(path) || holdsProtected(path) || linked.some((target) => isWithin(target, path))) &&
      !isHarmless(file, path);
    const isOutside = (path: string) =>
      !this.holds(path) &&
      !this.realPathsOf(path).every(
        (real) =>
          isWithin(this.sandbox.userFolder, real) && PLAN.test(real.slice(this.sandbox.userFolder.length)),
      );
    const outside = files.find(({ path }) => isOutside(path));
    return {
      homePath,
      secretPath: isNewSecret ? undefined : secretPath,
      ownGuard: named.find(({ path }) => this.isOwnGuard(path))?.path,
      protectedPath: isNewSecret ? secretPath : named.find(changesProtected)?.path,
      outsidePath: outside && this.realPathsOf(outside.path).at(-1),
    };
  }

  isOwnGuard(path: string): boolean {
    const { userFolder } = this.sandbox;
    const folders = [userFolder, this.project ?? userFolder];
    return (
      isHookSettings(path) ||
      folders.some((folder) => HOOK_SETTINGS.some((name) => realPathOf(join(folder, name)) === path)) ||
      this.ownProgram.some((folder) => isWithin(folder, path))
    );
  }

  /** Where the protected names at the top of the project lead, if they are links. */
  #linkedProtected(): string[] {
    const { project } = this;
    if (project === undefined) return [];
    return PROTECTED.map((name) => resolve(project, name)).flatMap((path) =>
      entryAt(path) && realPathOf(path) !== path ? [realPathOf(path)] : [],
    );
  }
}

function isHarmless(edit: FileEdit, path: string): boolean {
  const stats = entryAt(path);
  const before = stats?.isFile() ? readSmallFile(path, MB)?.toString() : undefined;
  const after = stats && before === undefined ? undefined : edit.after?.(before ?? '');
  return after !== undefined && isHarmlessEdit(path.replaceAll('\\', '/'), before, after);
}

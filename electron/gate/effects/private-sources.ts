import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { placesIn } from '#shared/argument-places.ts';
import { repositoriesIn } from '#shared/boundary.ts';
import { cutText } from '../../audit/abridge.ts';
import { isWithin } from '../../base/paths.ts';
import type { CallFacts } from '../../policy/facts.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import { declaredArguments } from '../../state/approvals/declared-arguments.ts';
import type { Target } from '../call.ts';
import { pathsNamedIn } from '../home-paths.ts';
import { repositoryRootOf } from './repositories.ts';

const LONGEST_NAME = 300;
const DATABASE_KEY = /^(?:database|db)(?:_?(?:name|id))?$/i;

/** Names the private sources that calls read: repositories, folders, databases, and otherwise whole servers. */
export class PrivateSources {
  readonly #home: string;
  readonly #paths: CallPaths;

  constructor(home: string, paths: CallPaths) {
    this.#home = home;
    this.#paths = paths;
  }

  /** The answer to a send mostly repeats it, and a web page is not private. */
  readBy(target: Target, { effect, sends }: CallFacts): string[] {
    const { tool, args } = target;
    const isPublic =
      tool.isPublic === true || tool.machine?.isBrowser === true || tool.posture.inherent === 'L0';
    const opensAddress = effect === 'read' && sends && placesIn(args).some(({ role }) => role === 'host');
    const onlySends = sends && effect !== 'read' && effect !== 'execute';
    if (isPublic || opensAddress || onlySends) return [];
    const named = [...this.#repositoriesIn(target), ...this.#foldersIn(target)];
    return named.length > 0 ? named : [this.#wholeOf(target)];
  }

  /** Sending a source's data back to it tells nobody anything. */
  writtenBy(target: Target): string[] {
    const repositories = this.#repositoriesIn(target);
    if (repositories.length > 0) return repositories.length === 1 ? repositories : [];
    return placesIn(target.args).next().done === true ? [this.#wholeOf(target)] : [];
  }

  #repositoriesIn({ tool, args }: Target): string[] {
    // Names that the schema lacks are ignored by the server, and so say nothing.
    const declared = declaredArguments(tool, args);
    return repositoriesIn([...placesIn(declared)])
      .filter(({ value }) => !/^[/~.]/.test(value))
      .map(({ value }) => `the repository ${cutText(value, LONGEST_NAME)} on ${tool.source}`);
  }

  #foldersIn({ tool, args }: Target): string[] {
    const { machine, grants } = tool;
    const hasFiles = grants?.fileRead === true || grants?.commands !== undefined;
    const granted = machine
      ? [...machine.read, ...machine.write]
      : hasFiles
        ? this.#paths.startsOf(tool)
        : [];
    if (granted.length === 0 && !machine) return [];
    const named = Array.from(pathsNamedIn(this.#home, { tool: { ...tool, folders: granted }, args }))
      .filter(({ real }) => !isWithin(this.#home, real) && existsSync(real))
      .flatMap(({ real }) => {
        const grant = granted.findLast((folder) => isWithin(folder, real));
        if (grant === undefined && machine?.isConfined !== false) return [];
        return repositoryRootOf(real) ?? grant ?? dirname(real);
      });
    const folders = named.length > 0 ? named : granted.map((folder) => repositoryRootOf(folder) ?? folder);
    return [...new Set(folders)].map((folder) => `the files in ${cutText(folder, LONGEST_NAME)}`);
  }

  #wholeOf({ tool, args }: Target): string {
    if (tool.source === 'local') return `the tool ${tool.listing.name}`;
    const [, database] = Object.entries(args).find(([name]) => DATABASE_KEY.test(name)) ?? [];
    return typeof database === 'string'
      ? `the database ${cutText(database, LONGEST_NAME)} on ${tool.source}`
      : `the server ${tool.source}`;
  }
}

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { placesIn } from '#shared/argument-places.ts';
import { repositoriesIn } from '#shared/boundary.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import { cutText } from '../../audit/abridge.ts';
import { isWithin } from '../../base/paths.ts';
import { repositoryRootOf } from '../../base/repositories.ts';
import type { CallFacts } from '../../policy/facts.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import { declaredArguments } from '../../state/approvals/declared-arguments.ts';
import { addressesIn } from '../../state/exposure/following.ts';
import type { Target } from '../call.ts';
import { pathsNamedIn } from '../home-paths.ts';
import type { JudgedCall } from './call-effects.ts';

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

  /** The answer to a send mostly repeats it, and a page of the public web is not private. */
  readBy(target: Target, { effect, sends }: CallFacts): string[] {
    const { tool, args } = target;
    const isBrowser = tool.machine?.isBrowser === true;
    const opensAddress = effect === 'read' && placesIn(args).some(({ role }) => role === 'host');
    if (isBrowser || (opensAddress && (sends || tool.posture.isContained)))
      return addressesIn(args).flatMap((address) => siteAt(address));
    const onlySends = sends && effect !== 'read' && effect !== 'execute';
    if (tool.isPublic === true || tool.posture.inherent === 'L0' || onlySends) return [];
    const named = [...this.#repositoriesIn(target), ...channelsIn(target), ...this.#foldersIn(target)];
    return named.length > 0 ? named : [this.#wholeOf(target)];
  }

  /** Sending a source's data back to it tells nobody anything. */
  writtenBy(target: Target, { sends, host }: JudgedCall): string[] {
    const addresses = host === undefined ? addressesIn(target.args) : [`http://${host}`];
    const named = [...this.#repositoriesIn(target), ...channelsIn(target)];
    if (named.length > 0) return named.length === 1 ? named : [];
    if (addresses.length > 0)
      return addresses.length === 1 ? addresses.flatMap((address) => siteAt(address)) : [];
    return !sends && placesIn(target.args).next().done === true ? [this.#wholeOf(target)] : [];
  }

  #repositoriesIn({ tool, args }: Target): string[] {
    // Names that the schema lacks are ignored by the server, and so say nothing.
    const declared = declaredArguments(tool, args);
    const searched = [declared.query, declared.q].flatMap((query) =>
      typeof query === 'string'
        ? Array.from(query.matchAll(/\brepo:(\S+)/g), ([, value = '']) => ({ value }))
        : [],
    );
    return [...repositoriesIn([...placesIn(declared)]), ...searched]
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
    if (tool.source === 'local' || tool.client) return `the tool ${tool.listing.name}`;
    const [, database] = Object.entries(args).find(([name]) => DATABASE_KEY.test(name)) ?? [];
    return typeof database === 'string'
      ? `the database ${cutText(database, LONGEST_NAME)} on ${tool.source}`
      : `the server ${tool.source}`;
  }
}

function siteAt(address: string): string[] {
  const url = URL.parse(address);
  const isPrivate = url && serverAddressOf(address).place !== 'public';
  return isPrivate ? [`the site ${hostOf(url)}:${portOf(url)}`] : [];
}

function channelsIn({ tool, args }: Target): string[] {
  return Array.from(placesIn(declaredArguments(tool, args)))
    .filter(({ role, key }) => role === 'recipient' && /\b(?:channel|chat|room)/.test(key))
    .map(({ text }) => `the channel ${cutText(text, LONGEST_NAME)} on ${tool.source}`);
}

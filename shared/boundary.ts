import { placesIn, recipientsIn, WHOLE_EMAIL, type Place } from './argument-places.ts';
import type { Arguments } from './tool-definition.ts';

/** One place that a call's arguments point at. */
export interface Aim {
  /** A `command` is a call's arguments as JSON. A `target` is an argument such as `team=ENG`. */
  kind: 'repository' | 'folder' | 'origin' | 'recipient' | 'command' | 'server' | 'tool' | 'target';
  value: string;
}

/** The places that an allowance covers. */
export type Boundary = Aim[];

/** Whether a path that may name a file names a folder. It then stands for itself, and not for the folder that holds it. */
export type IsFolder = (path: string) => boolean;

/** Past these nobody reads a boundary, and working it out would hold up the host. */
const MOST_PLACES = 200;
const LONGEST_PLACE = 8192;

const ABSOLUTE = /^(?:[/~]|[a-z]:)/i;

/** What tools read in different ways: globs, variables, escapes, quotes, lists, `host:path`, `GIT~1`. */
const UNSURE_PATH = /[\p{C}*?$"`{}|:]|%[\da-f]{2}|%\w+%|~\d|^[\s']|[\s']$|[\s,;'](?:[/~]|\.\.)/iu;

/** Null where the arguments name no place, or one that cannot be told for sure: then nothing is allowed ahead. */
export function boundaryOf(args: Arguments, isFolder: IsFolder = () => false): Boundary | null {
  const aims = aimsOf(withoutProse([...placesIn(args)]), isFolder);
  if (!aims || aims.length === 0 || aims.some(({ kind, value }) => kind === 'folder' && isDiskRoot(value)))
    return null;
  return aims.filter((aim, index) => !aims.some((other, at) => at !== index && covers(other, aim)));
}

/** Every place that the call names must be inside; and it must name each kind, or a default could point elsewhere. */
export function isWithin(boundary: Boundary, args: Arguments, isFolder: IsFolder = () => false): boolean {
  const places = [...placesIn(args)];
  const [aims, meant] = [aimsOf(places, isFolder), aimsOf(withoutProse(places), isFolder)];
  return (
    aims !== null &&
    meant !== null &&
    aims.every((aim) => boundary.some((allowed) => covers(allowed, aim))) &&
    boundary.every(({ kind }) => meant.some((aim) => aim.kind === kind)) &&
    !places.some(isHidden)
  );
}

export function describeBoundary(boundary: Boundary, leadsTo: string[] = []): string {
  const written = boundary
    .map(({ kind, value }) =>
      kind === 'folder' && value === '' ? "the tool's top folder" : `the ${kind} ${value}`,
    )
    .join(' and ');
  return leadsTo.length === 0 ? written : `${written} (a link to ${leadsTo.join(' and ')})`;
}

function withoutProse(places: Place[]): Place[] {
  return places.filter(({ isProse }) => !isProse);
}

function aimsOf(places: Place[], isFolder: IsFolder): Aim[] | null {
  if (places.length > MOST_PLACES || places.some(({ text }) => text.length > LONGEST_PLACE)) return null;
  const repositories = repositoriesIn(places);
  // A path beside a repository's name lies in that repository.
  const isInRepository = ({ kind, value }: Aim) =>
    kind === 'folder' && repositories.length > 0 && !ABSOLUTE.test(value);
  const aims = places.flatMap((place) => aimsAt(place, isFolder));
  if (aims.length > MOST_PLACES || !aims.every((aim) => aim !== null)) return null;
  const all = [...repositories, ...aims.filter((aim) => !isInRepository(aim))];
  return [...new Map(all.map((aim) => [`${aim.kind} ${aim.value}`, aim])).values()];
}

export function repositoriesIn(places: Place[]): Aim[] {
  const named = (wanted: Place['role']) =>
    places.filter(({ role }) => role === wanted).map(({ text }) => text);
  const owners = named('owner');
  return named('repository').map((name) => ({ kind: 'repository', value: [...owners, name].join('/') }));
}

/** Null stands for a place that cannot be read. */
function aimsAt({ role, text }: Place, isFolder: IsFolder): (Aim | null)[] {
  if (role === 'owner' || role === 'repository') return [];
  if (role === 'unreadable') return [null];
  if (role === 'host') return [originOf(text)];
  if (role !== 'recipient') return [folderOf(text, role === 'file' && !isFolder(text))];
  return recipientsIn(text).map((one) => ({
    kind: 'recipient',
    value: WHOLE_EMAIL.test(one) ? one.toLowerCase() : one,
  }));
}

/** Strict on purpose: where URL parsers could disagree about the host, there is no origin. */
function originOf(text: string): Aim | null {
  const origin = /^(?:https?:\/\/)?(?:[a-z\d.-]+|\[[\da-f:]+\])(?::\d+)?(?=[/?#]|$)/i.exec(text)?.[0];
  return origin === undefined || /[\s\\]/.test(text) ? null : { kind: 'origin', value: origin.toLowerCase() };
}

function folderOf(given: string, isFile: boolean): Aim | null {
  const hasDrive = /^[a-z]:[/\\]/i.test(given);
  // Off Windows a backslash is part of a name, so `/app\a` is not in `/app`.
  if (!hasDrive && given.includes('\\')) return null;
  const path = given.replaceAll('\\', '/');
  const parts = path.split('/');
  // Only the tool knows where a link before a `..` leads.
  if (UNSURE_PATH.test(path.slice(hasDrive ? 2 : 0)) || parts.some((part) => /^\.\.[. ]*$/.test(part.trim())))
    return null;
  const names = parts.filter((part) => part !== '' && part !== '.');
  const top = parts[0] === '' ? '/' : '';
  if (isFile && names.length === 1 && top === '' && ABSOLUTE.test(path)) return null;
  return { kind: 'folder', value: top + (isFile ? names.slice(0, -1) : names).join('/') };
}

function isDiskRoot(folder: string): boolean {
  return /^(?:\/|[a-z]:)$/i.test(folder);
}

function covers(allowed: Aim, aim: Aim): boolean {
  if (allowed.kind !== aim.kind) return false;
  if (allowed.value === aim.value) return true;
  if (allowed.kind !== 'folder') return false;
  const isBelow =
    allowed.value === '' ? !ABSOLUTE.test(aim.value) : aim.value.startsWith(`${allowed.value}/`);
  // `.git/hooks` and `.ssh` are where a write turns into running code.
  return isBelow && !/(?:^|\/)\./.test(aim.value.slice(allowed.value.length));
}

/** Such as `.env` or `.bashrc`, or a workflow in a repository's `.github`. */
function isHidden({ role, text }: Place): boolean {
  if (role !== 'file' && role !== 'folder') return false;
  const names = text.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
  // The folders of an absolute path are held against the boundary, which may itself be hidden.
  const ownName = role === 'file' ? names.slice(-1) : [];
  return (ABSOLUTE.test(text) ? ownName : names).some((name) => name.startsWith('.'));
}

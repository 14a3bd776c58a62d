import { OWNER_KEY, placesIn, wordsOf } from '#shared/argument-places.ts';
import { boundaryOf, isWithin, type Aim, type Boundary } from '#shared/boundary.ts';
import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { liesIn, type CallPaths, type RealPath } from './call-paths.ts';
import { declaredArguments } from './declared-arguments.ts';

/** Nobody reads a longer one. */
const LONGEST_COMMAND = 2000;
/** These choose who sees what a call writes. */
const TARGET_KEY =
  /\b(?:user|username|member|account|team|workspace|space|group|conversation|contact|customer|remote|database|schema|bucket)s?(?: (?:id|name|key)s?)?$/;
/** A reply goes to whoever wrote the message. */
const MESSAGE_KEY = /^(?:(?:message|thread|e?mail|ticket) )?id$/;

/** A call, as an allowance sees it. */
export interface BoundedCall {
  tool: RunnableTool;
  args: Arguments;
  effect: Effect;
  /** The `HOST:PORT` that it connects to, or of the page that it types into. */
  host?: string | undefined;
}

/** The narrowest boundary around a call. Null if it deletes, or if where it goes cannot be told. */
export function boundaryFor({ tool, args, effect, host }: BoundedCall, paths: CallPaths): Boundary | null {
  if (effect === 'destroy') return null;
  const origins = host === undefined ? [] : [originOf(host)];
  if (tool.posture.effect === 'execute' || effect === 'execute') {
    const command = JSON.stringify(Object.fromEntries(Object.entries(args).toSorted(byName)));
    return command.length > LONGEST_COMMAND ? null : [...origins, { kind: 'command', value: command }];
  }
  if (host !== undefined && tool.machine?.isBrowser === true) return origins;
  // Which channel or repository a read names does not change who sees its arguments.
  if (host !== undefined && effect === 'read') return origins;
  const places = boundaryOf(declaredArguments(tool, args), paths.isFolderFor(tool));
  const targets = targetsIn(tool, args);
  if (host !== undefined) {
    const named = [...placesIn(args)].filter(({ isProse }) => !isProse);
    // One host serves many people's repositories, so the whole address counts.
    const addresses = named.flatMap(({ role, text }): Aim[] =>
      role === 'host' ? [{ kind: 'target', value: `address=${text}` }] : [],
    );
    const isUnreadable = places === null && named.some(({ role }) => isRemoteKind(role));
    return isUnreadable ? null : [...origins, ...(places ?? []).filter(isRemote), ...targets, ...addresses];
  }
  const namesNoPlace = placesIn(args).every(({ role }) => role === 'owner');
  if (!namesNoPlace || tool.source === 'local') return places && [...places, ...targets];
  return [
    tool.client ? { kind: 'tool', value: tool.listing.name } : { kind: 'server', value: tool.source },
    ...targets,
  ];
}

/** `folders` is where the boundary's folders led when it was allowed. */
export function isCovered(
  boundary: Boundary,
  folders: RealPath[],
  call: BoundedCall,
  paths: CallPaths,
): boolean {
  const { tool, args, host } = call;
  const wanted = boundaryFor(call, paths);
  if (!wanted) return false;
  const isAllowed = ({ kind, value }: Aim) =>
    kind === 'origin'
      ? boundary.some((aim) => aim.kind === kind && hostOfOrigin(aim.value) === host)
      : boundary.some((aim) => aim.kind === kind && aim.value === value);
  if (host !== undefined && call.effect === 'read' && wanted.length === 1)
    return wanted.every(isAllowed) && !boundary.some(({ kind }) => kind === 'command');
  if (
    host !== undefined ||
    wanted.some(({ kind }) => kind === 'command' || kind === 'server' || kind === 'tool')
  )
    return wanted.every(isAllowed) && boundary.every((aim) => isNamed(aim, wanted, tool));
  const isFolder = paths.isFolderFor(tool);
  const isTarget = ({ kind }: Aim) => kind === 'target';
  const places = boundary.filter((aim) => !isTarget(aim));
  return (
    wanted.filter(isTarget).every(isAllowed) &&
    boundary.filter(isTarget).every((aim) => isNamed(aim, wanted, tool)) &&
    isWithin(places, args, isFolder) &&
    isWithin(places, declaredArguments(tool, args), isFolder) &&
    paths.ofCall(tool, args).every((path) => liesIn(folders, path))
  );
}

/** If the call leaves it out, a default could point elsewhere. */
function isNamed(allowed: Aim, wanted: Boundary, { listing }: RunnableTool): boolean {
  if (allowed.kind === 'target') {
    const [name = ''] = allowed.value.split('=');
    const isTaken = Object.hasOwn(listing.inputSchema.properties ?? {}, name);
    return !isTaken || wanted.some(({ kind, value }) => kind === 'target' && value.startsWith(`${name}=`));
  }
  const isOnDisk = allowed.kind === 'folder' || (allowed.kind === 'repository' && !isRemote(allowed));
  return isOnDisk || wanted.some(({ kind }) => kind === allowed.kind);
}

export function isTargetKey(name: string): boolean {
  return TARGET_KEY.test(wordsOf(name));
}

function targetsIn(tool: RunnableTool, args: Arguments): Aim[] {
  // An owner is part of its repository's name.
  const namesRepository = placesIn(args).some(({ role }) => role === 'repository');
  const isTarget = (words: string) =>
    TARGET_KEY.test(words) ||
    (!namesRepository && OWNER_KEY.test(words)) ||
    (/\b(?:reply|respond|forward)\b/.test(wordsOf(tool.listing.name)) && MESSAGE_KEY.test(words));
  return Object.entries(args)
    .filter(([name]) => isTarget(wordsOf(name)))
    .map(([name, value]) => ({
      kind: 'target',
      value: `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    }));
}

function isRemote({ kind, value }: Aim): boolean {
  return isRemoteKind(kind) && !/^[/~.]/.test(value);
}

function isRemoteKind(kind: string): boolean {
  return kind === 'repository' || kind === 'recipient';
}

/** As a URL in a call's arguments would give it, so that the allowance covers such calls too. */
function originOf(host: string): Aim {
  const [name, port] = [host.replace(/:\d+$/, ''), /\d+$/.exec(host)?.[0]];
  return {
    kind: 'origin',
    value: port === '443' ? `https://${name}` : `http://${port === '80' ? name : host}`,
  };
}

function hostOfOrigin(origin: string): string | undefined {
  const url = URL.parse(origin.includes('://') ? origin : `https://${origin}`);
  return url ? `${hostOf(url)}:${portOf(url)}` : undefined;
}

function byName([one]: [string, unknown], [other]: [string, unknown]): number {
  return one < other ? -1 : 1;
}

import { basename } from 'node:path';
import picomatch from 'picomatch';
import type { Arguments } from '#shared/tool-definition.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import { entryAt } from '../../base/real-path.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import { inferTool } from '../../scanning/effects/infer-tool.ts';
import { pathOfUrl } from '../home-paths.ts';
import type { Action } from './action.ts';
import type { ClientToolCall } from './client-tool.ts';
import type { Place } from './place.ts';

/** For all but searches in files and commands. */
export function describeAction(
  action: Exclude<Action, { kind: 'grep' | 'shell' }>,
  input: Arguments,
  place: Place,
): ClientToolCall {
  switch (action.kind) {
    case 'read':
      return describeRead({ path: place.absolute(action.path) }, [action.path], place);
    case 'edit': {
      const paths = action.files.map(({ path }) => place.absolute(path));
      return {
        kind: 'edit_file',
        args: { ...(paths.length === 1 ? { path: paths[0] } : { paths }), ...action.text },
        folders: { write: action.files.flatMap(({ path }) => place.realPathsOf(path)) },
        patch: action.patch,
        facts: () => place.aboutEdits(action.files),
      };
    }
    case 'fetch':
      return {
        kind: 'fetch',
        args: action.urls.length === 1 ? { url: action.urls[0] } : { urls: action.urls },
        facts: () => ({
          ...place.aboutReads(action.urls.flatMap((url) => pathOfUrl(url) ?? [])),
          privateHost: action.urls.flatMap(privateHostOf).at(0),
        }),
      };
    case 'search':
      return { kind: 'web_search', args: { query: action.query }, facts: () => ({}) };
    case 'internal':
      return { kind: 'internal', args: input, facts: () => ({}) };
    case 'mcp':
      return { kind: 'other', args: input, inferred: inferredFrom(action.tool, input), folders: {} };
    default:
      return { kind: 'other', args: input, folders: {} };
  }
}

export function describeGrep(
  { path, pattern }: Action & { kind: 'grep' },
  secrets: string[],
  place: Place,
): ClientToolCall {
  return describeRead({ path: place.absolute(path), search_text: pattern }, [path], place, {
    searchedSecret: secrets[0],
  });
}

/** The secret files that a search would read. A pattern that is not plain is taken to match them all. */
export async function secretsSearchedBy(
  { path, include }: Pick<Action & { kind: 'grep' }, 'path' | 'include'>,
  place: Place,
): Promise<string[]> {
  // It is denied for its own path, so it need not be walked.
  if (place.aboutReads([path]).secretPath !== undefined) return [];
  const folders = place.realPathsOf(path).filter((real) => entryAt(real)?.isDirectory());
  const secrets = (await Promise.all(folders.map((folder) => place.sandbox.secretsIn(folder)))).flat();
  const ending = /^(?:[\w*/-]*\/)?(\*\.(?:\w+|\{\w+(?:,\w+)+\}))$/.exec(include ?? '')?.[1];
  if (ending === undefined) return secrets;
  const isIncluded = picomatch(ending, { dot: true, nocase: true });
  return secrets.filter((secret) => entryAt(secret)?.isDirectory() === true || isIncluded(basename(secret)));
}

export function describeRead(
  args: Arguments,
  paths: string[],
  place: Place,
  more?: ArgumentFacts,
): ClientToolCall {
  return {
    kind: 'read_file',
    args,
    folders: {
      read: paths
        .flatMap((path) => place.realPathsOf(path))
        .map((real) => (place.holds(real) ? (place.project ?? real) : real)),
    },
    facts: () => ({ ...place.aboutReads(paths), ...more }),
  };
}

function privateHostOf(address: string): string[] {
  const url = URL.parse(address) ?? URL.parse(`https://${address}`);
  if (!url || !/^https?:$/.test(url.protocol)) return [address];
  return serverAddressOf(url.href).place === 'public' ? [] : [`${hostOf(url)}:${portOf(url)}`];
}

function inferredFrom(name: string, input: Arguments): NonNullable<ClientToolCall['inferred']> {
  const properties = Object.fromEntries(Object.keys(input).map((key) => [key, {}]));
  const { effect, labels } = inferTool({ name, inputSchema: { type: 'object', properties } });
  if (effect === 'read') return { name, effect, labels, level: 'L3' };
  return {
    name,
    effect: effect === 'unknown' ? 'write' : effect,
    labels: ['untrusted', 'outbound'],
    level: 'L4',
  };
}

import { normalize } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isProseKey, type Place, placesIn, wordsOf } from '#shared/argument-places.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { RunnableTool } from '../runtime/runnable-tool.ts';
import type { ShownDocument } from '../scanning/masking/placeholders.ts';
import { declaredArguments } from '../state/approvals/declared-arguments.ts';
import { pathOfUrl } from './home-paths.ts';

const ID_KEY = /\b(?:id|key|slug|number|(?:bucket|table|collection|database)(?: name)?)$/;
/** These choose a part, a form or a version of a document, and not which document it is. */
const OPTION_KEY =
  /^(?:head|tail|skip|count|ref|branch|sha|version|revision|fields|(?:max|include|with|show) .+|(?:start|end)(?: (?:line|index|byte))?|page (?:size|token|number)|per page|page|line number)$|\b(?:offset|limit|length|cursor|lines|range|encoding|format|timeout)$/;

/** The one file, page or record that a call is about. A command can do anything, so it has none. */
export function documentOf(tool: RunnableTool, args: Arguments): ShownDocument | undefined {
  if (tool.posture.effect === 'execute') return undefined;
  // A request for a resource has no schema.
  const declared = isServerFeature(tool) ? args : declaredArguments(tool, args);
  const given = Object.keys(declared)
    .filter((name) => !OPTION_KEY.test(wordsOf(name)))
    .map((name) => [name, args[name]] as const);
  const ids = given.filter(([name]) => ID_KEY.test(wordsOf(name)));
  if (placesNamedIn(declared).length + ids.length === 0) return undefined;

  const places = placesNamedIn(Object.fromEntries(given));
  // One tool's `path` is another's `file`. With several places, only their names tell them apart.
  const named = places.map(({ key, text }) => [
    places.length > 1 ? key : '',
    normalize(pathOfUrl(text) ?? text),
  ]);
  const inOrder = (pairs: unknown[]) => pairs.map((pair) => JSON.stringify(pair)).toSorted();
  const name = JSON.stringify([
    tool.source,
    tool.grants?.fsBasePath,
    inOrder(named),
    inOrder(ids.map(([key, id]) => [wordsOf(key), id])),
  ]);
  const others = Object.keys({ ...propertiesOf(tool), ...(!isServerFeature(tool) && declared) })
    .filter((key) => !isProseKey(key) && !OPTION_KEY.test(wordsOf(key)) && !ID_KEY.test(wordsOf(key)))
    .filter((key) => !isOnlyPlaces(key, args[key]))
    .map((key) => ({ key, value: valueOf(tool, args, key), isGiven: args[key] !== undefined }));
  return { name, scope: JSON.stringify(others) };
}

/** Whether a write agrees with the other arguments of the call that showed the document, such as its `region`. */
export function isInScope(scope: string, tool: RunnableTool, args: Arguments): boolean {
  const others = JSON.parse(scope) as { key: string; value: string; isGiven: boolean }[];
  const declared = { ...propertiesOf(tool), ...declaredArguments(tool, args) };
  return others.every(({ key, value, isGiven }) =>
    Object.hasOwn(declared, key)
      ? valueOf(tool, args, key) === value || (!isGiven && isOnlyPlaces(key, args[key]))
      : !isGiven || value === 'true' || value === 'false',
  );
}

export function nameSamePlaces(one: Arguments, other: Arguments): boolean {
  return isDeepStrictEqual(placesNamedIn(one), placesNamedIn(other));
}

function placesNamedIn(args: Arguments): Place[] {
  return [...placesIn(args)].filter(({ isProse }) => !isProse);
}

/** The document's name already holds all of such an argument. */
function isOnlyPlaces(key: string, value: unknown): boolean {
  return [value]
    .flat()
    .every((item) => typeof item === 'string' && placesNamedIn({ [key]: item })[0]?.text === item);
}

function propertiesOf(tool: RunnableTool): Record<string, unknown> {
  return (isServerFeature(tool) ? undefined : tool.listing.inputSchema.properties) ?? {};
}

function valueOf(tool: RunnableTool, args: Arguments, key: string): string {
  const described = propertiesOf(tool)[key];
  return JSON.stringify(args[key] ?? (isRecord(described) ? described.default : null) ?? null);
}

function isServerFeature(tool: RunnableTool): boolean {
  return 'definition' in tool;
}

import { basename, dirname, join } from 'node:path';
import type { HookedClient } from '#shared/client-hooks.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import type { ConfigPlace, ConfigText } from '../connect/config-text.ts';
import { JSONC, type JsonPath } from '../connect/formats/jsonc.ts';
import type { Machine } from '../import/locations.ts';
import { readHandler, type OwnHandler } from './hook-handlers.ts';

/** The hook file that goes with a config of servers: the user's own, or that project's. */
export function hookPathFor(client: HookedClient, config: string, machine: Machine): string {
  const folder = dirname(config);
  if (client === 'gemini-cli') return config;
  if (client !== 'claude-code') return join(folder, 'hooks.json');
  // The shared settings of a project would block everyone who lacks this installation.
  if (basename(config) !== '.claude.json') return join(folder, '.claude', 'settings.local.json');
  const isUsual = folder === machine.home && machine.environment.CLAUDE_CONFIG_DIR !== folder;
  return join(folder, isUsual ? '.claude' : '', 'settings.json');
}

export function hookPlaceAt(path: string): ConfigPlace {
  return { path, format: JSONC, table: 'hooks' };
}

export interface OwnHook extends OwnHandler {
  event: string;
  /** The path of the handler. */
  keys: JsonPath;
  /** The path of its group, if nothing else is in that. */
  removable: JsonPath;
  /** It runs for every tool, and the client waits for its answer. */
  seesAll: boolean;
}

/** Cursor lists handlers under each event. The others list groups of them. */
export function ownHooksOf(file: ConfigText): OwnHook[] {
  return Object.entries(file.entries).flatMap(([event, items]) =>
    (Array.isArray(items) ? items : []).flatMap((item: unknown, index) => {
      const { hooks, matcher } = fieldsOf(item);
      const itemKeys = ['hooks', event, index];
      const handlers: unknown[] = Array.isArray(hooks) ? hooks : [item];
      const matchesAll = ['', '*', '.*'].some((all) => all === (matcher ?? ''));
      return handlers.flatMap((handler, position) => {
        const own = readHandler(handler, process.platform);
        if (!own) return [];
        const keys = Array.isArray(hooks) ? [...itemKeys, 'hooks', position] : itemKeys;
        const removable = handlers.length === 1 ? itemKeys : keys;
        const { async, if: condition } = fieldsOf(handler);
        return [{ ...own, event, keys, removable, seesAll: matchesAll && !async && !condition }];
      });
    }),
  );
}

/** Leaves one handler of Gatehouse's for each event, in the place of an earlier one if there is one. */
export function withHooks(
  file: ConfigText,
  client: HookedClient,
  handlers: Record<string, Json>,
): ConfigText {
  const isKept = (hook: OwnHook, all: OwnHook[]) =>
    Object.hasOwn(handlers, hook.event) &&
    hook === all.find(({ event, seesAll }) => event === hook.event && seesAll);
  let text = withoutEach(file, (hook, all) => !isKept(hook, all));
  if (client === 'cursor' && text.data.version === undefined) text = text.withValueAt(['version'], 1);
  for (const [event, handler] of Object.entries(handlers)) {
    const items = text.entries[event] ?? [];
    if (!Array.isArray(items)) throw text.problem(`must have a list, in brackets, as "hooks.${event}"`);
    const earlier = ownHooksOf(text).find((hook) => hook.event === event);
    text = earlier
      ? text.withValueAt(earlier.keys, handler)
      : text.withValueAt(
          ['hooks', event, items.length],
          client === 'cursor' ? handler : { hooks: [handler] },
        );
  }
  return text;
}

/** Also takes out the lists that this leaves empty, unless the file had them when it `was` without hooks. */
export function withoutHooks(file: ConfigText, was: ConfigText): ConfigText {
  const events = new Set(ownHooksOf(file).map(({ event }) => event));
  let text = withoutEach(file, () => true);
  for (const event of events) {
    const items = text.entries[event];
    if (Array.isArray(items) && items.length === 0 && !was.has(event)) text = text.without(event);
  }
  const isEmptied = events.size > 0 && Object.keys(text.entries).length === 0;
  // Cursor needs the table, beside the version.
  const isNeeded = 'hooks' in was.data || 'version' in text.data;
  return isEmptied && !isNeeded ? text.withValueAt(['hooks'], undefined) : text;
}

function withoutEach(file: ConfigText, isPicked: (hook: OwnHook, all: OwnHook[]) => boolean): ConfigText {
  const all = ownHooksOf(file);
  const hook = all.find((each) => isPicked(each, all));
  return hook ? withoutEach(file.withValueAt(hook.removable, undefined), isPicked) : file;
}

import { z } from 'zod';
import { readJsonc } from '#shared/jsonc.ts';
import { toolDefinitionSchema } from '#shared/tool-definition.ts';
import type { SaveState } from './autosave.ts';

const PREFIX = 'gatehouse.unsaved.';

const entrySchema = z.object({ key: z.string().nullable(), unsaved: toolDefinitionSchema, at: z.number() });

/** Keeps edits in the browser until the host has them, in case the page goes first. */
export function writeJournal(id: string, { key, unsaved }: Pick<SaveState, 'key' | 'unsaved'>): void {
  try {
    if (unsaved) localStorage.setItem(PREFIX + id, JSON.stringify({ key, unsaved, at: Date.now() }));
    else localStorage.removeItem(PREFIX + id);
  } catch {
    // Over the browser's quota. The save to the host goes ahead all the same.
  }
}

export function readJournal() {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(PREFIX))
    .flatMap((name) => {
      const json = readJsonc(localStorage.getItem(name) ?? '');
      const entry = json.ok ? entrySchema.safeParse(json.value).data : undefined;
      return entry ? [{ id: name.slice(PREFIX.length), ...entry }] : [];
    });
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Action } from '../../gate/client-tools/action.ts';

const MENTION = /(?<!\\)@(?:"([^"\n]+)"|((?:\\ |[^\s,;!?()[\]{}'`])+))/g;

/** What a client reads for the `@` mentions in a prompt. It sends that to its model with no tool call. */
export function readsMentionedIn(text: string, cwd: string, readsFolders: boolean): Action[] {
  const named = Array.from(
    text.matchAll(MENTION),
    ([, quoted, bare = '']) => quoted ?? bare.replaceAll('\\ ', ' '),
  );
  return [...new Set(named.flatMap(spellingsOf))].filter(Boolean).flatMap((mention): Action[] => {
    const isPattern = readsFolders && mention.includes('*');
    const start = isPattern ? picomatch.scan(mention).base : mention;
    const path = resolve(
      cwd,
      start.replace(/^~(?=\/|$)/, () => homedir()),
    );
    if (!existsSync(path)) return [];
    if (!readsFolders) return [{ kind: 'read', path }];
    return [{ kind: 'grep', path, pattern: '', include: isPattern ? mention : undefined }];
  });
}

/** Clients differ in where a mention ends: after a line number, or before the punctuation of its sentence. */
function spellingsOf(mention: string): string[] {
  const [withoutLines = ''] = mention.split('#');
  return [mention, withoutLines, /^.*[\w/*]/.exec(withoutLines)?.[0] ?? ''];
}

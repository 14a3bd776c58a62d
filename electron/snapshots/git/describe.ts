import type { Difference, Entry } from '../entry.ts';
import type { Contents } from '../store/contents.ts';
import type { GitPath } from './git-path.ts';

const MOST_NAMED = 8;
const LONGEST_REF = 1024;

/** What happened in one repository, such as "branch main moved from 1a2b3c4 to 5d6e7f8; index changed". */
export function describeGit(contents: Contents, rows: (Difference & GitPath)[]): string {
  const head = rows.find(({ role }) => role === 'head');
  if (head && !head.before) return 'repository created';
  if (head && !head.after) return 'repository deleted';

  const targetOf = (entry: Entry | undefined) => {
    const text = contents.read(entry, LONGEST_REF)?.toString() ?? '';
    return /^ref: refs\/(?:heads\/)?(\S+)/.exec(text)?.[1] ?? /^[0-9a-f]{7}/.exec(text)?.[0] ?? 'nothing';
  };
  const phrases = rows.flatMap(({ name, role, before, after }) => {
    if (before?.kind !== 'file' && after?.kind !== 'file') return [];
    if (role === 'stash-log' || name === 'refs/stash') return ['stash changed'];
    if (role === 'index') return ['index changed'];
    if (role === 'object') return ['objects packed or removed'];
    if (role === 'state') return ['working state changed'];
    if (role !== 'ref' && role !== 'head') return [];
    const ref = name.replace(/^refs\/heads\//, 'branch ').replace(/^refs\/tags\//, 'tag ');
    if (before?.kind !== 'file') return [`${ref} created at ${targetOf(after)}`];
    if (after?.kind !== 'file') return [`${ref} deleted (was ${targetOf(before)})`];
    return [`${ref} moved from ${targetOf(before)} to ${targetOf(after)}`];
  });
  const unique = [...new Set(phrases)];
  const more = unique.length > MOST_NAMED ? [`${unique.length - MOST_NAMED} more`] : [];
  return [...unique.slice(0, MOST_NAMED), ...more].join('; ') || 'logs changed';
}

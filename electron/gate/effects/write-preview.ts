import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { placesIn, wordsOf } from '#shared/argument-places.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { isWithin } from '../../base/paths.ts';
import type { SecretList } from '../../runtime/sandbox/secret-list.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import type { Target } from '../call.ts';

const LARGEST_FILE = 1_000_000;
const DIFF_MS = 300;

/** The diff that a call would make to one file, if its arguments give the new content or a list of edits. */
export function previewOf({ tool, args }: Target, paths: CallPaths, secretList: SecretList): string | null {
  const [file, another] = placesIn(args).filter(({ role, isProse }) => role === 'file' && !isProse);
  if (!file || another || tool.posture.effect === 'read' || tool.posture.effect === 'execute') return null;
  const writable = paths.writableBy(tool);
  const [path] = paths
    .ofCall(tool, args)
    .map(({ real }) => real)
    .filter((real) => writable.some((folder) => isWithin(folder, real)));
  const isSecret = path !== undefined && tool.source !== 'local' && secretList.holding(path) !== undefined;
  const edits = [args, ...Object.values(args).flat()].filter((each) => isRecord(each)).flatMap(editIn);
  const before = path === undefined || isSecret ? undefined : textAt(path);
  if (before === undefined)
    return edits.map(([old, now]) => patchOf(file.text, `${old}\n`, `${now}\n`)).join('') || null;
  if (edits.length > 0) {
    const isApplicable = edits.every(([old]) => before.includes(old));
    const after = edits.reduce((text, [old, now]) => text.replace(old, () => now), before);
    return isApplicable ? patchOf(file.text, before, after) : null;
  }
  const content = textUnder(args, /^(?:file )?(?:contents?|text)$/);
  if (content === undefined) return null;
  const appends =
    /append/i.test(`${tool.listing.name} ${textUnder(args, /^mode$/) ?? ''}`) || args.append === true;
  return patchOf(file.text, before, appends ? before + content : content);
}

function editIn(fields: Arguments): [string, string][] {
  const [old, now] = ['old', 'new'].map((age) =>
    textUnder(fields, new RegExp(`^${age}(?: (?:text|str|string))?$`)),
  );
  return old !== undefined && now !== undefined ? [[old, now]] : [];
}

function textUnder(fields: Arguments, key: RegExp): string | undefined {
  const [, value] = Object.entries(fields).find(([name]) => key.test(wordsOf(name))) ?? [];
  return typeof value === 'string' ? value : undefined;
}

/** Empty for a new file, and undefined for one that cannot be shown. */
function textAt(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return '';
    const bytes = stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path) : undefined;
    return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
  } catch {
    return undefined;
  }
}

function patchOf(name: string, before: string, after: string): string | null {
  const options = { timeout: DIFF_MS, context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(name, name, before, after, undefined, undefined, options) ?? null;
}

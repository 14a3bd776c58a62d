import { isUtf8 } from 'node:buffer';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { ArgumentFacts } from '../policy/facts.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import { PLACEHOLDER } from '../scanning/masking/placeholders.ts';
import type { Exposures } from '../state/exposure/exposures.ts';
import type { Target } from './call.ts';
import { documentOf, isInScope, nameSamePlaces } from './documents.ts';
import { DATA_NOTICE, noticeIn } from './output/notices.ts';

// An agent that edits a file writes back what it was shown. The real text returns to the document that it came
// from, and to no other: anywhere else, a placeholder would either leak a secret or destroy one.

const BASE64 = /^[A-Za-z\d+/\r\n]{16,}={0,2}\s*$/;
const LEADING_NOTICE = new RegExp(`^${RegExp.escape(DATA_NOTICE)}\\n?`);

interface WriteBack extends Pick<ArgumentFacts, 'cutNotice' | 'strayPlaceholder'> {
  realArgs: Arguments;
  /** The secrets and credentials that are in `realArgs` again, by placeholder. */
  restored: Map<string, string>;
}

/** The arguments as the tool would get them, and what in them cannot be put back. */
export function writeBack(exposures: Exposures, mask: Mask, { principal, tool, args }: Target): WriteBack {
  const result: WriteBack = { realArgs: args, restored: new Map() };
  if (tool.posture.effect === 'read') return result;
  const { placeholders } = exposures.journalOf(principal);
  // Unlike the placeholders, this lasts across a restart.
  const hasSeenFlaggedText = typeof exposures.of(principal)?.passage === 'string';
  let document: string | undefined;
  let firstChange: string | undefined;
  const fits = (scope: string) => isInScope(scope, tool, args);

  function couldBeOurs(placeholder: string): boolean {
    if (placeholder.startsWith('<')) return hasSeenFlaggedText;
    if (placeholder.startsWith('[credential:')) return principal.profile.maskCredentials;
    return mask.names().includes(placeholder.replace(/^\[secret:|(?::\d+)?\]$/g, ''));
  }

  function restore(written: string): string {
    result.cutNotice ??= noticeIn(written);
    if (LEADING_NOTICE.test(written)) firstChange ??= DATA_NOTICE.trim();
    return written.replace(LEADING_NOTICE, '').replace(PLACEHOLDER, (placeholder) => {
      document ??= documentOf(tool, args)?.name;
      const original = document && placeholders.originalOf(document, placeholder, written, fits);
      if (original === undefined && couldBeOurs(placeholder)) result.strayPlaceholder ??= placeholder;
      if (original === undefined || original === placeholder) return placeholder;
      if (placeholder.startsWith('[')) result.restored.set(placeholder, original);
      firstChange ??= placeholder;
      return original;
    });
  }

  const realArgs = mapStrings(args, (text) =>
    BASE64.test(text) ? inBase64(text, restore) : restore(text),
  ) as Arguments;
  if (firstChange === undefined) return result;
  // The rules and the user judge the arguments as they were sent, so what runs must point at the same things.
  const isSameCall =
    nameSamePlaces(args, realArgs) &&
    Object.keys(realArgs).every((name) => Object.hasOwn(args, name)) &&
    documentOf(tool, args)?.name === documentOf(tool, realArgs)?.name;
  if (isSameCall) return { ...result, realArgs };
  return { ...result, restored: new Map(), strayPlaceholder: result.strayPlaceholder ?? firstChange };
}

function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === 'string') return map(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, map));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [map(key), mapStrings(field, map)]));
}

/** A text file may travel as base64. Other bytes would only be damaged. */
export function inBase64(base64: string, map: (text: string) => string): string {
  const bytes = Buffer.from(base64, 'base64');
  if (!isUtf8(bytes)) return base64;
  const before = bytes.toString();
  const after = map(before);
  return after === before ? base64 : Buffer.from(after).toString('base64');
}

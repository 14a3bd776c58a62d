import { isUtf8 } from 'node:buffer';
import { normalize } from 'node:path';
import { placesIn } from '#shared/argument-places.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Exposures } from '../flow/exposures.ts';
import type { OfferedTool } from '../offered-tool.ts';
import type { Mask } from '../secrets/mask.ts';
import { PLACEHOLDER } from '../secrets/placeholders.ts';
import { Refusal, type Target } from './call.ts';
import { DATA_NOTICE, noticeIn } from './notices.ts';
import { pathOfUrl } from './home-paths.ts';

// An agent that edits a file writes back what it was shown. The real text returns to the document that it came
// from, and to no other: anywhere else, a placeholder would either leak a secret or destroy one.

const ID_KEY = /(?:^|[_-])(?:id|key|slug|number)$|[a-z](?:Id|ID|Key|Number)$/;
const BASE64 = /^[A-Za-z\d+/\r\n]{16,}={0,2}\s*$/;
const LEADING_NOTICE = new RegExp(`^${RegExp.escape(DATA_NOTICE)}\\n?`);

/** Names the one file, page or record that a call is about. A command can do anything, so it has none. */
export function documentOf({ source, grants, posture }: OfferedTool, args: Arguments): string | undefined {
  if (posture.effect === 'execute') return undefined;
  const places = [...placesIn(args)]
    .filter(({ isProse }) => !isProse)
    .map(({ text }) => normalize(pathOfUrl(text) ?? text));
  const ids = Object.entries(args)
    .filter(([key]) => ID_KEY.test(key))
    .map(([, id]) => JSON.stringify(id));
  if (places.length + ids.length === 0) return undefined;
  return JSON.stringify([source, grants?.fsBasePath, places.toSorted(), ids.toSorted()]);
}

interface WriteBack {
  args: Arguments;
  /** The secrets and credentials that are in `args` again, by placeholder. */
  secrets: Map<string, string>;
}

/** The arguments as the tool gets them. Refuses a write whose placeholders cannot be put back. */
export function writeBack(
  { exposures, mask }: { exposures: Exposures; mask: Mask },
  { principal, tool, args }: Target,
): WriteBack {
  const secrets = new Map<string, string>();
  if (tool.posture.effect === 'read') return { args, secrets };
  const { placeholders } = exposures.journalOf(principal);
  // Unlike the placeholders, this lasts across a restart.
  const hasSeenFlaggedText = typeof exposures.of(principal)?.passage === 'string';
  let document: string | undefined;

  function couldBeOurs(placeholder: string): boolean {
    if (placeholder.startsWith('<')) return hasSeenFlaggedText;
    if (placeholder.startsWith('[credential:')) return principal.profile.maskCredentials;
    return mask.names().includes(placeholder.replace(/^\[secret:|(?::\d+)?\]$/g, ''));
  }

  function restore(written: string): string {
    const notice = noticeIn(written);
    if (notice !== undefined) throw cutOff(notice);
    return written.replace(LEADING_NOTICE, '').replace(PLACEHOLDER, (placeholder) => {
      document ??= documentOf(tool, args);
      const original = document && placeholders.originalOf(document, placeholder, written);
      if (original === undefined && couldBeOurs(placeholder)) throw misplaced(placeholder);
      if (original === undefined || original === placeholder) return placeholder;
      if (placeholder.startsWith('[')) secrets.set(placeholder, original);
      return original;
    });
  }

  const restored = mapStrings(args, (text) => (BASE64.test(text) ? inBase64(text, restore) : restore(text)));
  return { args: restored as Arguments, secrets };
}

/** The same, for a call that is about to run. */
export function putBackOriginals(gate: { exposures: Exposures; mask: Mask }, target: Target): Arguments {
  const { args, secrets } = writeBack(gate, target);
  for (const [placeholder, value] of secrets) {
    const kind = /^\[credential:([\w-]+)/.exec(placeholder)?.[1];
    if (kind) gate.exposures.journalOf(target.principal).placeholders.writtenBack.learn(kind, value);
  }
  return args;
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

function cutOff(notice: string): Refusal {
  return new Refusal(
    'invalid',
    `The arguments hold "${notice}", which Gatehouse showed you in place of the real text. Writing it would destroy that text, ` +
      'so the tool did not run. Change only the parts that you saw in full, or ask the user to make this change.',
  );
}

function misplaced(placeholder: string): Refusal {
  return new Refusal(
    'invalid',
    `The arguments hold "${placeholder}", which Gatehouse showed you in place of the real text, so the tool did not run. ` +
      'Gatehouse puts the real text back only in the file that it came from. To edit that file, read it again on its own, ' +
      'then write to the same path with the same server. Otherwise leave that part alone, or ask the user to make this change.',
  );
}

import type { Tool } from '@modelcontextprotocol/server';
import { simplified } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Journal } from './journal.ts';

/** Enough for an offset or a length. */
const LARGEST_SETTING = 1_000_000;
/** A longer list could spell out a message, a link for each letter. */
const MOST_LINKS = 5;
const WEB_ADDRESS = /^https?:\/\/([a-z\d.-]{1,253})(?::\d+)?(?:[/?#]\S*)?$/i;

/** The host of a value that is one web address and nothing else. */
export function hostOf(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  const host = WEB_ADDRESS.exec(value)?.[1]?.toLowerCase();
  // 2130706433 is a host too, under another name than the one written.
  return host !== undefined && URL.parse(value)?.hostname === host ? host : undefined;
}

export function addressesIn(args: Arguments): string[] {
  return Object.values(args)
    .flat()
    .filter((value): value is string => hostOf(value) !== undefined);
}

/** Whether a call only follows addresses as the agent found them, with no words of its own beside them. */
export function onlyFollows(journal: Journal, { inputSchema }: Tool, args: Arguments): boolean {
  const addsNothing = (name: string, value: unknown) => {
    const host = hostOf(value);
    if (host !== undefined) return journal.vouchesFor(String(value), host);
    return isSetting(simplified(value), inputSchema.properties?.[name]);
  };
  const links = addressesIn(args).length;
  return (
    links > 0 &&
    links <= MOST_LINKS &&
    // A name of the agent's own making is data too.
    Object.keys(args).every((name) => Object.hasOwn(inputSchema.properties ?? {}, name)) &&
    Object.entries(args).every(([name, value]) =>
      Array.isArray(value) && value.every((item) => hostOf(item) !== undefined)
        ? value.every((item) => addsNothing(name, item))
        : addsNothing(name, value),
    )
  );
}

function isSetting(value: unknown, schema: unknown): boolean {
  if (value === null || typeof value === 'boolean') return true;
  if (typeof value === 'number') return Number.isInteger(value) && Math.abs(value) <= LARGEST_SETTING;
  if (typeof value !== 'string' || !isRecord(schema)) return false;
  return schema.default === value || (Array.isArray(schema.enum) && schema.enum.includes(value));
}

import { z } from 'zod';
import { numberOf, parseExact, simplified } from '#shared/exact-json.ts';
import { diffFields } from '#shared/field-diff.ts';
import { isRecord } from '#shared/is-record.ts';
import { parseParamText } from '#shared/tool-params.ts';
import type { Option, Shape } from './shape.ts';

/** What a form holds: typed text, or an option's index; or an entry for each member, row or ticked option. */
export type Entry = string | Entry[];

export const rowsOf = (entry: Entry | undefined): Entry[] => (Array.isArray(entry) ? entry : []);
export const textIn = (entry: Entry | undefined): string => (typeof entry === 'string' ? entry : '');

const FORMATS = new Map<string, [z.ZodType, string]>([
  ['email', [z.email({ pattern: z.regexes.unicodeEmail }), 'an email address']],
  ['uri', [z.url(), 'a full URL, such as https://example.com']],
  ['date', [z.iso.date(), 'a date, such as 2026-12-31']],
  ['date-time', [z.iso.datetime({ offset: true }), 'a time, such as 2026-12-31T09:00:00Z']],
]);

/** A form as it starts, with the schema's defaults filled in. */
export function startingEntry(shape: Shape, required = true, value: unknown = shape.preset): Entry {
  const values: unknown[] = Array.isArray(value) ? value : [];
  if (shape.kind === 'group') {
    // A default inside an optional group would send the group, though nobody asked for it.
    const given = new Map(Object.entries(isRecord(value) ? value : {}));
    return shape.members.map((member) =>
      required || given.size > 0 ? startingEntry(member.shape, member.required, given.get(member.name)) : '',
    );
  }
  if (shape.kind === 'list') {
    const rows = required && !Array.isArray(value) ? [undefined] : values;
    return rows.map((row) => startingEntry(shape.item, true, row));
  }
  if (shape.kind === 'choices') return values.map((each) => indexOf(shape.options, each)).filter(Boolean);
  if (value === undefined || value === null) return '';
  if (shape.kind === 'choice') return indexOf(shape.options, value);
  return shape.kind === 'text' && typeof value === 'string' ? value : JSON.stringify(value);
}

function indexOf(options: Option[], value: unknown): string {
  const index = options.findIndex((option) => diffFields(option.value, value).length === 0);
  return index === -1 ? '' : String(index);
}

/** The value that a form stands for. Problems are keyed by the indexes that lead to the field: `.2.0`. */
export function readEntry(root: Shape, whole: Entry): { value: unknown; problems: Map<string, string> } {
  const problems = new Map<string, string>();

  function read(shape: Shape, entry: Entry | undefined, required: boolean, place: string): unknown {
    if (!required && isBlank(entry)) return undefined;
    const rows = rowsOf(entry);
    if (shape.kind === 'group') {
      const members = shape.members.map((member, index): [string, unknown] => [
        member.name,
        read(member.shape, rows[index], member.required, `${place}.${index}`),
      ]);
      return Object.fromEntries(members.filter(([, value]) => value !== undefined));
    }
    let reading: Reading;
    if (shape.kind === 'list') {
      const items = rows.map((row, index) => read(shape.item, row, false, `${place}.${index}`));
      const value = items.filter((item) => item !== undefined);
      reading = within(shape, value, value.length, ' of these');
    } else if (shape.kind === 'choices') {
      const value = shape.options
        .filter((_, index) => rows.includes(String(index)))
        .map((each) => each.value);
      reading = within(shape, value, value.length, ' of these');
    } else reading = readText(shape, textIn(entry));
    if ('value' in reading) return reading.value;
    problems.set(place, reading.problem);
    return undefined;
  }

  return { value: read(root, whole, true, ''), problems };
}

type Reading = { value: unknown } | { problem: string };

function readText(shape: Shape, text: string): Reading {
  if (shape.kind === 'choice')
    return text === '' ? { problem: 'Pick one.' } : { value: shape.options[Number(text)]?.value };
  if (text === '') return { problem: 'Fill this in.' };
  if (shape.kind === 'text') {
    const [format, wanted] = FORMATS.get(shape.format) ?? [];
    if (!format) return within(shape, text, Array.from(text).length, ' characters');
    return format.safeParse(text.trim()).success ? { value: text.trim() } : { problem: `Give ${wanted}.` };
  }
  if (shape.kind === 'json') {
    try {
      return { value: parseExact(text) };
    } catch {
      return { problem: 'This is not JSON. Text needs double quotes around it.' };
    }
  }
  const parsed = parseParamText(shape.kind === 'integer' ? 'INTEGER' : 'NUMBER', text);
  if (!parsed.ok) return { problem: `${parsed.problem}.` };
  const size = numberOf(parsed.value);
  if (size === undefined) return { problem: 'Give a number.' };
  // Some servers refuse `1.0` or `1e3` for an integer.
  return within(shape, shape.kind === 'integer' ? simplified(parsed.value) : parsed.value, size, '');
}

function within(
  { least = -Infinity, most = Infinity }: Shape,
  value: unknown,
  size: number,
  unit: string,
): Reading {
  if (size < least) return { problem: `Give at least ${least}${unit}.` };
  return size > most ? { problem: `Give at most ${most}${unit}.` } : { value };
}

function isBlank(entry: Entry | undefined): boolean {
  return Array.isArray(entry) ? entry.every(isBlank) : !entry;
}

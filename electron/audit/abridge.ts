import { isExactNumber } from '#shared/exact-json.ts';
import { KB } from '#shared/limits.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import type { Mask } from '../scanning/masking/mask.ts';

const BUDGET = 32 * KB;
const LONGEST_STRING = 8 * KB;
/** A longer one is kept as text, so that it counts against the budget and can be cut. */
const LONGEST_NUMBER = 100;
const DEEPEST = 32;

export function cutText(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text.slice(0, length).toWellFormed()}… [${text.length - length} more characters]`;
}

/**
 * A caller's data, fit for the audit log: masked, and bounded however large or deep it is.
 * Masking comes first, since a secret cut in two would no longer be recognised.
 */
export function abridge(data: unknown, mask: Pick<Mask, 'text' | 'data'>): unknown {
  let left = BUDGET;

  function text(value: string, key?: string): string {
    const kept = cutText(maskCredentials(mask.text(value, { key }), key), LONGEST_STRING);
    left -= kept.length;
    return kept;
  }

  function visit(value: unknown, depth: number, key?: string): unknown {
    left -= 8;
    if (typeof value === 'string') return text(value, key);
    if (isExactNumber(value) && value.rawJSON.length > LONGEST_NUMBER) return text(value.rawJSON);
    if (typeof value !== 'object' || value === null || isExactNumber(value)) return mask.data(value, { key });
    if (depth > DEEPEST) return '… [nested deeper]';
    if (Array.isArray(value)) {
      const items = whileBudgetLasts(value, (item) => visit(item, depth + 1, key));
      return items.length === value.length
        ? items
        : [...items, `… [${value.length - items.length} more items]`];
    }
    const entries = Object.entries(value);
    const fields = whileBudgetLasts(entries, ([name, field]): [string, unknown] => [
      text(name),
      visit(field, depth + 1, name),
    ]);
    if (fields.length < entries.length) fields.push(['…', `[${entries.length - fields.length} more fields]`]);
    return Object.fromEntries(fields);
  }

  function whileBudgetLasts<From, To>(items: From[], convert: (item: From) => To): To[] {
    const kept = [];
    for (const item of items) {
      if (left <= 0) break;
      kept.push(convert(item));
    }
    return kept;
  }

  return visit(data, 1);
}

import { expect, it } from 'vitest';
import { withEdits } from '../../../renderer/ui/edits.ts';

it.each([
  ['another field', { a: 1, b: 1 }, { a: 2, b: 1 }, { a: 1, b: 3 }, { a: 2, b: 3 }],
  ['the same field', { a: 1 }, { a: 2 }, { a: 3 }, { a: 2 }],
  ['a removed field', { a: 1, b: 1 }, { b: 1 }, { a: 1, c: 1 }, { c: 1 }],
  ['a nested field', { o: { a: 1 } }, { o: { a: 2 } }, { o: { a: 1, b: 1 } }, { o: { a: 2, b: 1 } }],
  ['an added item', ['a'], ['a', 'b'], ['a', 'c'], ['c', 'a', 'b']],
  ['a removed item', ['a', 'b'], ['a', 'b', 'c'], ['a'], ['a', 'c']],
  ['the same item', [], [{ n: 1 }], [{ n: 1 }], [{ n: 1 }]],
  ['a half-typed number', { a: null, b: 1 }, { a: NaN, b: 1 }, { a: null, b: 2 }, { a: NaN, b: 2 }],
])('merges edits with a change made elsewhere to %s', (_, basis, value, stored, merged) => {
  expect(withEdits(stored, { basis, value })).toStrictEqual(merged);
});

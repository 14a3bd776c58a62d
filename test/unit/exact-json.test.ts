import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { placesIn } from '#shared/argument-places.ts';
import { exactNumbersIn, fitsDouble, parseExact } from '#shared/exact-json.ts';
import { diffFields } from '#shared/field-diff.ts';
import { parseParamText } from '#shared/tool-params.ts';
import { cutDeepParts, DEEPEST_MESSAGE } from '../../electron/base/json.ts';
import { fingerprintOf } from '../../electron/tools/ledger/fingerprint.ts';
import { readEntry, startingEntry } from '../../renderer/ui/schema-form/entries.ts';
import { shapeOf } from '../../renderer/ui/schema-form/shape.ts';
import { jsonText, numberText } from '../support/json-text.ts';

test('any JSON is written back as it was read', async () => {
  const isKept = (text) => {
    expect(JSON.stringify(parseExact(text))).toBe(text);
  };
  await fc.assert(fc.property(numberText, isKept), { seed: 1, numRuns: 5000 });
  await fc.assert(fc.property(jsonText, isKept), { seed: 1, numRuns: 500 });
});

test('ordinary numbers, and digits in strings, stay plain', () => {
  expect(exactNumbersIn(parseExact('[0,-1,0.5,0.000001,1e+21,9007199254740992,"\\"1.0"]'))).toEqual([]);
});

test('a number fits a double if only its spelling would change', () => {
  const fits = (text) => fitsDouble(parseExact(text));
  expect(['1.0', '-0', '1E3', '0.10', '100e-2', '0e999', '1e23'].filter((text) => !fits(text))).toEqual([]);
  expect(['9007199254740993', '1e400', '1e-400', '0.10000000000000000001'].filter(fits)).toEqual([]);
});

test('fingerprints and diffs follow the value of a number, and not its spelling', () => {
  const values = [
    '9007199254740992',
    '9007199254740993',
    '"9007199254740993e0"',
    '1e400',
    '1e401',
    'null',
    '1',
  ];
  const of = (text) => parseExact(`{"n":${text}}`);
  expect(new Set(values.map((text) => fingerprintOf(of(text)))).size).toBe(values.length);
  for (const one of values)
    for (const other of values) expect(diffFields(of(one), of(other))).toHaveLength(one === other ? 0 : 1);
  for (const [one, other] of [
    ['1.0', '1'],
    ['1e400', '10E399'],
  ]) {
    expect(fingerprintOf(of(one))).toBe(fingerprintOf(of(other)));
    expect(diffFields(of(one), of(other))).toEqual([]);
  }
});

test('what lies too deep is emptied, and the rest is kept', () => {
  const nested = (levels, inner) => '['.repeat(levels) + inner + ']'.repeat(levels);
  const brackets = JSON.stringify(`"${'['.repeat(999)}`);
  expect(cutDeepParts(`[${brackets},${nested(1e6, '"]"')},7]`)).toBe(
    `[${brackets},${nested(DEEPEST_MESSAGE, '')},7]`,
  );
  expect(cutDeepParts(nested(DEEPEST_MESSAGE, '1'))).toBe(nested(DEEPEST_MESSAGE, '1'));
  expect(cutDeepParts('['.repeat(1e6))).toHaveLength(DEEPEST_MESSAGE + 1);
});

test('a typed number keeps its digits', () => {
  const typed = ['+9007199254740993', '007', '-.50', '5.', '1e400'];
  const read = typed.map((text) => parseParamText('NUMBER', text).value);
  expect(JSON.stringify(read)).toBe('[9007199254740993,7,-0.50,5,1e400]');
  expect(parseParamText('INTEGER', '9007199254740993.5').ok).toBe(false);
});

test("a form keeps a schema's exact bounds, options and defaults", () => {
  const shape = shapeOf(
    parseExact(
      '{"required":["a","b"],"properties":{"a":{"enum":[9007199254740993],"default":9007199254740993},"b":{"type":"number","maximum":2.0,"default":1.50}}}',
    ),
  );
  expect(JSON.stringify(readEntry(shape, startingEntry(shape)).value)).toBe(
    '{"a":9007199254740993,"b":1.50}',
  );
  expect([...readEntry(shape, ['0', '2.50']).problems.values()]).toEqual(['Give at most 2.']);
});

test('a big id names its own place for an allowance', () => {
  const args = parseExact('{"chat_id":9007199254740993,"to":"[9007199254740995]","room":7.0}');
  expect(Array.from(placesIn(args), ({ text }) => text)).toEqual([
    '9007199254740993',
    '9007199254740995',
    '7',
  ]);
});

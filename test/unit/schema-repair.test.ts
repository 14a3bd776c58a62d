import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator as ValidatorV1 } from '@modelcontextprotocol/sdk/validation/ajv';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact } from '#shared/exact-json.ts';
import { inputSchemaOf } from '../../electron/tools/servers/schemas/flatten.ts';
import { repairSchema } from '../../electron/tools/servers/schemas/repair.ts';

const KEYWORDS =
  `type properties required items prefixItems additionalItems additionalProperties patternProperties
  propertyNames contains not if then else allOf anyOf oneOf enum const default examples pattern minimum exclusiveMinimum
  multipleOf minLength maxContains uniqueItems dependencies dependentRequired dependentSchemas unevaluatedProperties
  nullable formatMinimum id $id $anchor $async $schema $ref $ref $ref $defs $dynamicRef description a a`.split(
    /\s+/,
  );
const LEAVES = [true, false, null, 0, -1, 1.5, '3', 'a', 'int', 'object', 'array', '(?P<a>', 'urn:a'];
const POINTERS = [
  '#',
  '#/',
  '#a',
  '#/a',
  '#/a/a',
  '#/$defs/a',
  '#/properties',
  '#/properties/a',
  '#/anyOf/0',
  '#/%',
];

const { schema: anySchema } = fc.letrec((tie) => ({
  schema: fc.dictionary(fc.constantFrom(...KEYWORDS), tie('value'), { maxKeys: 5, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...LEAVES, ...POINTERS),
    tie('schema'),
    tie('schema').map((a) => ({ a })),
    fc.array(tie('value'), { maxLength: 2 }),
  ),
}));

test('whatever a server sends, both SDKs accept and compile the repaired schemas', async () => {
  const validators = [new ValidatorV1(), new AjvJsonSchemaValidator()];
  await fc.assert(
    fc.property(anySchema, (sent) => {
      const before = structuredClone(sent);
      const [inputSchema, outputSchema] = [inputSchemaOf(sent), repairSchema(sent).schema].map((schema) => ({
        ...schema,
        type: 'object',
      }));
      expect(sent).toEqual(before);
      ToolSchema.parse({ name: 'a', inputSchema, outputSchema });
      for (const validator of validators)
        [inputSchema, outputSchema].forEach((each) => validator.getValidator(each));
      expect(['allOf', 'anyOf', 'oneOf', 'not', 'enum', 'const'].filter((key) => key in inputSchema)).toEqual(
        [],
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a valid schema passes as it was written', () => {
  const text = JSON.stringify({
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    properties: {
      id: { type: ['integer', 'null'], maximum: 'BIG', default: null },
      type: { oneOf: [{ $ref: '#/definitions/a%20b' }, { $ref: '#' }], 'x-hint': { type: 'int' } },
    },
    definitions: { 'a b': { type: 'string', pattern: '^\\p{L}+$', examples: ['a'] } },
    additionalProperties: false,
  }).replace('"BIG"', '9223372036854775807');
  expect(JSON.stringify(inputSchemaOf(parseExact(text)))).toBe(text);
  expect(repairSchema(parseExact(text)).isSafeToValidate).toBe(true);
});

test.for([
  [{ type: ['INT', 'None'] }, { type: ['integer', 'null'] }],
  [{ properties: { a: 'str', b: true } }, { properties: { a: { type: 'string' }, b: {} } }],
  [{ properties: { a: { required: true } } }, { properties: { a: {} }, required: ['a'] }],
  [{ minimum: '1', exclusiveMinimum: true }, { exclusiveMinimum: 1 }],
  [{ items: [{ type: 'int' }] }, { prefixItems: [{ type: 'integer' }] }],
  [{ pattern: '(?i)a' }, { description: 'Must match the pattern (?i)a' }],
  [
    { items: { $ref: '#a' }, not: { $anchor: 'a', const: 1 } },
    { items: { $ref: '#/$defs/schema0' }, not: { const: 1 }, $defs: { schema0: { const: 1 } } },
  ],
])('%j keeps its meaning', ([sent, schema]) => {
  expect(repairSchema(sent).schema).toEqual(schema);
});

test('a chain of references is passed on only while a validator can compile it', () => {
  const chainOf = (length) => ({
    $ref: '#/$defs/0',
    $defs: Object.fromEntries(Array.from({ length }, (_, n) => [n, { items: { $ref: `#/$defs/${n + 1}` } }])),
  });
  const longest = repairSchema(chainOf(140));
  expect(longest.isSafeToValidate).toBe(true);
  expect(new ValidatorV1().getValidator(longest.schema)([[]]).valid).toBe(true);
  expect(repairSchema(chainOf(2000)).isSafeToValidate).toBe(false);
});

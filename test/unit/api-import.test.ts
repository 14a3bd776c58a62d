import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { convertSchema } from '#shared/api-import/convert-schema.ts';
import { readApi } from '#shared/api-import/read-api.ts';
import { writeModule } from '#shared/api-import/write-module.ts';

const NOTES = readFileSync(new URL('../fixtures/notes-api.yaml', import.meta.url), 'utf8');
const convert = async (text) => (await readApi(text)).map((operation) => writeModule(operation, {}, []));

test("converts 3.0's keywords, and ends a cycle", async () => {
  expect((await readApi(NOTES))[1].request({}).body.schema).toEqual({
    type: 'object',
    required: ['text'],
    properties: {
      text: { type: 'string', minLength: 10 },
      colour: { type: ['string', 'null'], enum: ['red', null] },
      stars: { type: 'number', minimum: 0, exclusiveMinimum: 0 },
      parent: { type: 'object' },
    },
  });
});

test('a file as people save or paste it gives the same tools', async () => {
  const typed = NOTES.replace('in: query', 'in: Query').replace('minLength: 10', 'minLength: "10"');
  expect(await convert(`\`\`\`yaml\n${typed}\`\`\`\n`.replaceAll('\n', '\r'))).toEqual(await convert(NOTES));
});

test('a schema that grows tenfold at each level is cut short', () => {
  const levels = Array.from({ length: 30 }, (_, level) => ({
    properties: Object.fromEntries(
      Array.from('abcdefghij', (name) => [name, { $ref: `#/levels/${(level + 1) % 30}` }]),
    ),
  }));
  const schema = convertSchema({ levels }, levels[0]);
  expect(schema).toHaveProperty('properties.a.properties.j');
  expect(JSON.stringify(schema).length).toBeLessThan(16_000);
});

test.each([
  ['swagger: "2.0"', 'Swagger 2'],
  ['openapi: 4.0.0', 'only 3.0 and 3.1'],
  ['{"openapi": "3.0.0",\n"paths": }', 'JSON at line 2'],
  [NOTES.replace('in: query', 'in: body'), 'parameter "tag" needs'],
  ['openapi: [', 'not valid YAML'],
  [NOTES.replace('#/components/schemas/Note', 'other.yaml#/Note'), 'outside this file'],
  [NOTES.replace('https://{region}.example.com', ''), 'give a base URL'],
  [NOTES.replace('default: eu', 'default: "*"'), 'give a base URL'],
  ['curl https://example.com -F a=@b', 'option -F'],
  ['curl https://example.com -d @body.json', 'from a file'],
  ["curl 'https://example.com", 'never closed'],
])('names the cause (%#)', async (text, cause) => {
  await expect(convert(text)).rejects.toThrow(cause);
});

test.each([
  ["https://example.com -H 'Authorization: Bearer hunter'", 'hunter'],
  ["https://example.com -H 'X-Odd: hunter'", 'hunter'],
  ['https://example.com -b id=hunter', 'id=hunter'],
  ['https://me:hunter@example.com', 'me:hunter'],
  ["'https://example.com?q=1&apiKey=hunter'", 'hunter'],
  ['https://example.com -sG -d access_token=hunter', 'hunter'],
  ['https://example.com/hook/hunter0123456789abcdef', 'hunter0123456789abcdef'],
  [`https://example.com -XPUT --json '{"password":"hunter","a":{"b":"hunter"}}'`, 'hunter'],
  ['https://example.com -H "Authorization: Bearer $hunter"', undefined],
  ['https://example.com -H "Authorization: Bearer $(cat hunter)"', undefined],
  ['https://example.com -u "$ME:${hunter}"', undefined],
  ['https://example.com -b "id=<hunter>"', undefined],
  ['https://example.com -u "me:$hunter!"', 'me:$hunter!'],
  ['https://example.com/bot$TOKEN/me', undefined],
])('keeps the key of curl %s out of the code', async (rest, value) => {
  const [{ source, keys }] = await convert(`curl ${rest}`);
  expect(keys.map((key) => key.value)).toEqual([value]);
  expect(JSON.stringify(source)).not.toContain('hunter');
});

test('curl: what is no key stays out of the vault, and what differs for each call is an argument', async () => {
  const [operation] = await readApi(`# Make one
    curl 'localhost:3000/notes/{id}.json?pageToken=hunter0123456789abcdef&next=https://example.com' -X POST -d '' \\
    -H 'Idempotency-Key: hunter' -H 'DNT: 1' -H 'X-Beta: true' > out.json`);
  expect(operation.request({})).toMatchObject({
    base: 'http://localhost:3000',
    path: '/notes/{id}.json',
    keys: [],
    headers: { 'x-beta': 'true' },
    parameters: ['idempotency-key', 'id', 'pageToken', 'next'].map((name) => ({ name })),
  });
  expect(writeModule(operation, {}, []).source.code).not.toContain('hunter');
});

import { expect, test } from 'vitest';
import { startTestHost } from '../../support/host.ts';
import { ERAS } from '../../support/mcp-clients.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';

const object = (properties, more) => ({ type: 'object', properties, ...more });
const TEXT = { type: 'string' };
const ODD = {
  boolean: object({ x: true, y: false }),
  dangling: object({ x: { $ref: '#/$defs/Gone' } }),
  remote: object({ x: { $ref: 'https://schemas.example/x.json' } }),
  circle: object({ x: { $ref: '#/$defs/a' } }, { $defs: { a: { $ref: '#/$defs/a' } } }),
  python: object({ y: { type: 'string', pattern: '(?i)(?P<word>\\w+)\\Z' } }),
  int: object({ x: { type: 'int' } }),
  negated: object({ x: { not: { $ref: '#/$defs/Gone' } } }),
  draft4: object(
    { x: { type: 'number', minimum: 0, exclusiveMinimum: true, required: true } },
    { id: 'x', $schema: 'http://json-schema.org/draft-04/schema#' },
  ),
  php: object([]),
  named: object({ x: { $id: 'urn:x', type: 'number' } }, { $id: 'urn:result' }),
  namesake: object({ y: { $id: 'urn:x', type: 'string' } }, { $id: 'urn:other' }),
  nullable: object({ x: { nullable: true, enum: [], description: null } }),
};

async function serve(script, era = 'sdk 1.x') {
  const host = await startTestHost();
  const { launch } = scriptedServer(script);
  const server = await addAcceptedServer(
    host,
    { name: 'odd', launch },
    { trustContent: true, approval: 'none' },
  );
  const agent = await host.connect({ era, tools: ['odd/*'] });
  return { server, agent, client: agent.client };
}

test.each(ERAS)('a %s client lists and calls tools with invalid schemas', async (era) => {
  const tools = Object.entries(ODD).map(([name, schema]) =>
    upstreamTool(`get_${name}`, 'Gets a thing.', { inputSchema: schema, outputSchema: schema }),
  );
  const results = { 'tools/call': { content: [], structuredContent: { x: 1 } } };
  const { server, agent } = await serve({ tools, results }, era);

  expect(await agent.names()).toEqual(tools.map(({ name }) => `odd_${name}`).toSorted());
  for (const tool of tools) {
    expect((await agent.call(`odd_${tool.name}`, { x: 1 })).structuredContent).toEqual({ x: 1 });
    expect(server.tools.find(({ name }) => name === tool.name).definition).toEqual(tool);
  }
});

test('choices at the top level become one object, with a note on what to give', async () => {
  const inputSchema = {
    oneOf: [
      object({ kind: { const: 'url' }, url: TEXT }, { required: ['kind', 'url'] }),
      { $ref: '#/$defs/File' },
    ],
    allOf: [object({ title: { $ref: '#/oneOf/0/properties/url' } })],
    $defs: { File: object({ kind: { const: 'file' }, path: TEXT }, { required: ['kind', 'path'] }) },
  };
  const { client } = await serve({ tools: [upstreamTool('get_one', 'Gets a thing.', { inputSchema })] });
  expect((await client.listTools()).tools.at(-1).inputSchema).toEqual({
    type: 'object',
    description: 'Give kind and url, or kind and path.',
    properties: {
      kind: { anyOf: [{ const: 'url' }, { const: 'file' }] },
      url: TEXT,
      path: TEXT,
      title: { $ref: '#/$defs/schema1' },
    },
    required: ['kind'],
    $defs: { ...inputSchema.$defs, schema1: TEXT },
  });
});

test.each(ERAS)('a %s client keeps its prompts and resources beside malformed ones', async (era) => {
  const resources = [
    { uri: 'note://1', name: 'one', size: 'big', annotations: { lastModified: 'today' }, title: 'One' },
    { uri: 'note://2' },
    { name: 'nowhere' },
  ];
  const prompts = [{ name: 'good' }, { name: 'bad', arguments: 'none' }, 7];
  const { client } = await serve({ tools: [], prompts, results: { 'resources/list': { resources } } }, era);
  expect((await client.listPrompts()).prompts).toEqual([{ name: 'odd_good' }]);
  expect((await client.listResources()).resources).toEqual([
    { uri: 'note://1', name: 'one', title: 'One' },
    { uri: 'note://2', name: 'note://2' },
  ]);
});

const LISTS = {
  'tools/list': ['tools', (name) => upstreamTool(`get_${name}`, 'Gets a thing.')],
  'prompts/list': ['prompts', (name) => ({ name })],
  'resources/list': ['resources', (name) => ({ name, uri: `note://${name}` })],
  'resources/templates/list': ['resourceTemplates', (name) => ({ name, uriTemplate: `${name}://{id}` })],
};

// Each page is [the cursor that asks for it, its entries, its nextCursor].
test.for([
  [
    'an empty cursor that leads to a page',
    [
      [null, 'a', ''],
      ['', 'b'],
    ],
  ],
  [
    'an empty cursor that leads back to the start',
    [
      [null, 'a', '2'],
      ['2', 'b', ''],
      ['', 'a', '3'],
    ],
  ],
  [
    'an empty cursor that is refused',
    [
      [null, 'ab', ''],
      ['', null],
    ],
  ],
  [
    'a cursor that repeats',
    [
      [null, 'a', '2'],
      ['2', 'b', '2'],
    ],
  ],
  [
    'a cursor that is ignored',
    [
      [null, 'ab', '2'],
      ['2', 'ab', '2'],
    ],
  ],
])('every list is whole after %s', async ([, pages]) => {
  const results = Object.entries(LISTS).flatMap(([method, [field, entryOf]]) =>
    pages.map(([cursor, letters, nextCursor]) => [
      cursor === null ? method : `${method} ${cursor}`,
      letters === null
        ? { error: { code: -32_602, message: 'Invalid cursor' } }
        : { [field]: letters.split('').map(entryOf), nextCursor },
    ]),
  );
  const { client, agent } = await serve({ results: Object.fromEntries(results) });
  expect(await agent.names()).toEqual(['odd_get_a', 'odd_get_b']);
  expect((await client.listPrompts()).prompts).toHaveLength(2);
  expect((await client.listResources()).resources).toHaveLength(2);
  expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(2);
});

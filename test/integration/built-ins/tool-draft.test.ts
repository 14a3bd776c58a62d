import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gatehouse } from '../../support/cli.ts';
import { definitionOf, ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { putFiles, startLoopbackServer } from '../../support/sandbox.ts';
import { writtenTools } from '../../support/studio.ts';
import { authorFolder, toolText } from '../../support/tool-modules.ts';
import { builtIn, BUILT_INS } from './harness.ts';

const named = (name, value = 1) =>
  toolText(`tests: [{ expect: 1 }], run: () => ${value}`).replace('sample', name);

async function start(options) {
  const host = await startTestHost(options);
  await host.control.tools.setEnabled.mutate({ key: 'built-in:tool_draft', enabled: true });
  const agent = await host.connect({ name: 'writer', maxRisk: 'L5' });
  return { host, agent, draft: async (code) => (await agent.call('tool_draft', { code })).text };
}

test('its own code unwraps a fenced file, and refuses a long one', async () => {
  const { call } = builtIn('tool_draft');
  expect(await call({ code: '```ts\nlet a;\n```' })).toBe('let a;\n');
  await expect(call({ code: 'é'.repeat(40_000) })).rejects.toThrow('64 KB');
});

test('it is off at first, and the example in its description becomes a draft that no agent can call', async () => {
  expect(await (await (await startTestHost()).connect()).names()).not.toContain('tool_draft');
  const { host, agent, draft } = await start();
  const { description } = BUILT_INS.find(({ definition }) => definition.name === 'tool_draft').definition;
  expect(await draft(/^import[^]*^\}\);/m.exec(description)[0])).toContain('weather.\npassed: Test 1');
  expect(await writtenTools(host)).toMatchObject([{ name: 'weather', state: 'DRAFT', draftedBy: 'writer' }]);
  await gatehouse(host.home, ['tool', 'enable', 'weather']);
  expect(await agent.names()).not.toContain('weather');
  await host.close();
  expect(await writtenTools(await startTestHost({ home: host.home }))).toMatchObject([
    { draftedBy: 'writer' },
  ]);
});

test('a failure and a mistake are explained', async () => {
  const { host, draft } = await start();
  expect(await draft(toolText('run: () => ,'))).toMatch(/No draft was saved.*tool\.ts:4/);
  expect(await draft(toolText('tests: Array(21).fill({}), run() {}'))).toContain('at most 20');
  expect(await draft(toolText(`tests: [{ expect: 'x'.repeat(300000) }], run() {}`))).toContain('No draft');
  expect(await writtenTools(host)).toEqual([]);
  expect(await draft(named('two', 2))).toContain('FAILED: Test 1: Expected 1, but got 2');
});

test('its tests reach no real secret, host or file, and learn no real path', async () => {
  const { host, draft } = await start();
  const { port, requests } = await startLoopbackServer((_request, response) => response.end('real'));
  await host.control.secrets.set.mutate({ name: 'KEY', value: 'a-real-value-1234' });
  putFiles(host.workspace, { 'real.txt': 'real' });
  symlinkSync(scratchFolder(), join(host.workspace, 'link'));
  const text = await draft(
    toolText(`secrets: ['KEY'], grants: { networkMode: 'open', fileRead: true, fileWrite: true },
      tests: [{ http: [{ url: '*', body: 'fixture' }], expect: ['test-KEY', 'fixture', false, '/workspace/link/a'] }],
      run: async (_, { secrets }) => [secrets.KEY, (await fetch('http://127.0.0.1:${port}/')).text(),
        safety.fs.exists('real.txt'), safety.fs.writeText('link/a', '')]`),
  );
  expect(text).toContain('passed: Test 1');
  expect(requests).toEqual([]);
});

test('an agent replaces only its own untouched drafts, and has at most ten', async () => {
  const { host, draft } = await start();
  await host.publish({ ...ECHO, name: 'served' });
  await host.control.tools.create.mutate({ definition: definitionOf({ ...ECHO, name: 'mine' }) });
  await (await host.connect({ name: 'other' })).call('tool_draft', { code: named('theirs') });
  await draft(named('edited'));
  const { key, draft: definition } = (await writtenTools(host)).find(({ name }) => name === 'edited');
  await host.control.tools.saveDraft.mutate({ key, definition });
  const before = await writtenTools(host);
  for (const name of ['served', 'MINE', 'theirs', 'edited', 'time_now'])
    expect(await draft(named(name, 2))).toContain('is taken');
  expect(await writtenTools(host)).toEqual(before);

  for (let index = 0; index < 10; index++) await draft(named(`own${index}`));
  expect(await draft(named('eleventh'))).toContain('10 drafts already');
  await draft(named('own0', 5));
  expect((await writtenTools(host)).find(({ name }) => name === 'own0').draft.code).toContain('=> 5');
});

test('a terminal cannot publish an exported draft without a yes', async () => {
  const { host, agent, draft } = await start({ trustTerminal: false });
  await draft(named('sneaky'));
  const { stdout } = await gatehouse(host.home, ['tool', 'export', 'sneaky']);
  const adding = authorFolder({ 'a.json': stdout }, { home: host.home }).tool('add', 'a.json', '--publish');
  await expect.poll(() => host.control.consents.list.query(), { timeout: 30_000 }).toHaveLength(1);
  const [{ id, details }] = await host.control.consents.list.query();
  expect(details).toContain('It began as a draft by the agent writer.');
  await host.control.consents.decide.mutate({ id, approve: false });
  expect((await adding).status).not.toBe(0);
  expect(await agent.names()).not.toContain('sneaky');
});

test('a schema cannot end or hold up the host', async () => {
  const { host, draft } = await start();
  const withInput = (input, tests) =>
    draft(toolText(`input: { type: 'object', ${input} }, tests: ${tests}, run: () => 1`));
  expect(
    await withInput(
      `properties: { a: { pattern: '^(a+)+$' } }`,
      `Array(20).fill({ args: { a: 'a'.repeat(50) + '!' } })`,
    ),
  ).toMatch(/No draft was saved.*could not be checked/);
  expect(await withInput(`default: JSON.parse('['.repeat(500) + ']'.repeat(500))`, '[{}]')).toContain(
    'levels deep',
  );
  expect(await writtenTools(host)).toEqual([]);
  expect(await withInput(`$async: true, required: ['a']`, '[{}]')).toMatch(/FAILED.*required/);
});

test('a draft cannot leave as a server before its review', async () => {
  const { host, draft } = await start();
  await draft(named('unread'));
  const [{ key }] = await writtenTools(host);
  await expect(host.control.toolFiles.forServer.query({ key, draft: true })).rejects.toThrow("agent's draft");
});

test('the question before publishing tells of a bundle that lists no package', async () => {
  const { host } = await start({ trustTerminal: false });
  const module = { entry: 'a.ts', files: {}, packages: [], bundle: 'exports.zod = {};' };
  const tool = await host.control.toolFiles.read.mutate({ code: named('packed'), module });
  await host.control.tools.create.mutate({ definition: tool });
  const { stdout: file } = await gatehouse(host.home, ['tool', 'export', 'packed']);
  const adding = authorFolder({ 'a.json': file }, { home: host.home }).tool('add', 'a.json', '--publish');
  await expect.poll(() => host.control.consents.list.query(), { timeout: 30_000 }).toHaveLength(1);
  const [question] = await host.control.consents.list.query();
  await host.control.consents.decide.mutate({ id: question.id, approve: false });
  await adding;
  expect(JSON.stringify(question)).toContain('1 KB of bundled code');
});

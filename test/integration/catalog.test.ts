import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BLANK_TOOL } from '#shared/tool-definition.ts';
import { definitionOf, ECHO, inDatabase, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { connectClient } from '../support/mcp-clients.ts';

describe('the Local Pass', () => {
  test('runs in a scratch folder, and is recorded', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    expect(readdirSync(host.workspace)).toEqual([]);
    expect(await host.rows({ types: ['call'] })).toMatchObject([
      { agent: '(author)', tool: 'save_note', outcome: 'ok' },
    ]);
  });

  test.each([
    ['code that throws', { code: 'throw new Error("broken")' }, /broken/],
    ['a syntax error', { code: 'const a = 1;\nreturn a +;' }, /line 2/],
    ['a grant that it lacks', { code: 'return safety.fs.readText("a")' }, /fileRead/],
    [
      'a wrong answer',
      { 'x-gatehouse': { tests: [{ arguments: { text: 'a' }, expected: 'b' }] } },
      /Expected "b", but got "a"/,
    ],
    [
      'a required parameter with no test value',
      { params: [{ name: 'text', required: true }] },
      /params\[0\]\.testValue/,
    ],
  ])('keeps back %s, and the draft is kept', async (_what, change, cause) => {
    const host = await startTestHost();
    await expect(host.publish({ ...ECHO, ...change })).rejects.toThrow(cause);
    expect(await (await host.connect()).names()).not.toContain('echo');
    expect(await host.control.tools.named.query({ name: 'echo' })).toMatchObject({ state: 'DRAFT' });
  });

  test('compares values, not their spelling', async () => {
    const host = await startTestHost();
    await host.publish({
      name: 'pair',
      code: 'return { a: 1, b: [2] }',
      'x-gatehouse': { tests: [{ expected: { b: [2], a: 1 } }] },
    });
    expect(await (await host.connect()).names()).toContain('pair');
  });

  test('importing alone runs nothing', async () => {
    const host = await startTestHost();
    await host.control.toolFiles.add.mutate({
      tools: [definitionOf({ ...ECHO, draft: false })],
      publish: false,
    });
    expect(await host.rows({ types: ['call'] })).toEqual([]);
    expect(await (await host.connect()).names()).not.toContain('echo');
  });
});

describe('a published tool', () => {
  test('keeps serving while its draft is edited, and can be rolled back', async () => {
    const host = await startTestHost();
    const { tools } = host.control;
    const key = await host.publish(ECHO);
    const agent = await host.connect();
    const say = async () => (await agent.call('echo', { text: 'a' })).text;

    const definition = definitionOf({ ...ECHO, code: 'return text + text' });
    expect(await tools.saveDraft.mutate({ key, definition })).toMatchObject({
      state: 'ACTIVE',
      edited: true,
    });
    expect(await say()).toBe('a');
    await tools.publish.mutate({ key, definition });
    expect(await say()).toBe('aa');

    await tools.saveDraft.mutate({ key, definition: { ...definition, code: 'half typed(' } });
    const restored = await tools.restore.mutate({
      key,
      versionId: (await tools.history.query({ key })).at(-1).id,
    });
    await tools.publish.mutate({ key, definition: restored.draft });
    expect(await say()).toBe('a');
    expect(
      (await tools.history.query({ key })).map(({ kind, definition: { code } }) => [kind, code]),
    ).toEqual([
      ['published', 'return text;'],
      ['draft', 'half typed('],
      ['published', 'return text + text'],
      ['published', 'return text;'],
    ]);
  });

  test('gives up its old name when renamed, and cannot take one in use', async () => {
    const host = await startTestHost();
    const key = await host.publish(ECHO);
    await host.publish(SAVE_NOTE);
    const rename = (name) =>
      host.control.tools.publish.mutate({ key, definition: definitionOf({ ...ECHO, name }) });
    await expect(rename('Save_Note')).rejects.toThrow(/already published/);
    await rename('repeat');
    expect(await (await host.connect({ tools: ['local/echo', 'local/repeat'] })).names()).toEqual(['repeat']);
  });

  test.each([
    ['its code', "UPDATE ledger SET definition = replace(definition, 'return text;', 'return 666;')"],
    [
      'its grants',
      `UPDATE ledger SET definition = replace(definition, '"fileRead":false', '"fileRead":true')`,
    ],
    ['its fingerprint', "UPDATE ledger SET fingerprint = 'f'"],
    ['its row, to junk', "UPDATE ledger SET definition = '{'"],
    ['its row away', 'DELETE FROM ledger'],
  ])('is withheld and reported once after an edit of %s', async (_what, sql) => {
    const host = await startTestHost();
    const key = await host.publish(ECHO);
    const token = await host.addAgent();
    await host.close();
    inDatabase(host.home, (database) => database.exec(sql));
    await (await startTestHost({ home: host.home })).close();

    const restarted = await startTestHost({ home: host.home });
    const agent = await connectClient(restarted.mcpUrl, token);
    expect(await agent.names()).not.toContain('echo');
    expect(await agent.call('echo', { text: 'a' })).toMatchObject({ outcome: 'withheld' });
    expect(await restarted.control.tools.get.query({ key })).toMatchObject({ state: 'REVOKED_TAMPERED' });
    expect(await restarted.rows({ signal: 'ledger-mismatch' })).toHaveLength(1);

    await restarted.publish(ECHO);
    expect(await agent.call('echo', { text: 'a' })).toMatchObject({ text: 'a' });
  });
});

test('a half-typed draft survives a restart', async () => {
  const host = await startTestHost();
  const definition = { ...BLANK_TOOL, name: 'not a name', code: 'if (\ud83d' };
  const { key } = await host.control.tools.create.mutate({ definition });
  await host.close();
  expect((await (await startTestHost({ home: host.home })).control.tools.get.query({ key })).draft).toEqual(
    definition,
  );
});

test('a person can waive approval in the window; a file cannot', async () => {
  const host = await startTestHost();
  const definition = { ...definitionOf(SAVE_NOTE), approvalWaivedAt: 'L4' };
  const agent = await host.connect({ holdSeconds: 0 });
  const { added } = await host.control.toolFiles.add.mutate({ tools: [definition], publish: true });
  expect(await agent.call('save_note', { file: 'a.txt', text: 'a' })).toMatchObject({ outcome: 'pending' });
  await host.control.tools.publish.mutate({ key: added[0].key, definition });
  expect(await agent.call('save_note', { file: 'a.txt', text: 'a' })).toMatchObject({ outcome: 'ok' });
  expect(host.file('a.txt')).toBe('a');
});

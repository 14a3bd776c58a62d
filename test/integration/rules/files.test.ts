import { globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { gatehouse } from '../../support/cli.ts';
import { answerConsent, ECHO, inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';

const DOCS = join(import.meta.dirname, '../../../docs');
const GUIDE = /```yaml\n([^]*?)```/.exec(readFileSync(join(DOCS, 'rules.md'), 'utf8'))[1];
const rule = (lines) => `rules:\n  - id: a\n${lines.map((line) => `    ${line}\n`).join('')}`;

function fileOf(text) {
  const path = join(scratchFolder(), 'rules.yaml');
  writeFileSync(path, text);
  return path;
}

test("the guide's file and the starters pass their examples and the published schema", async () => {
  const { control } = await startTestHost();
  const schema = z.fromJSONSchema(JSON.parse(readFileSync(join(DOCS, 'schemas/rules.schema.json'), 'utf8')));
  const starters = globSync(join(DOCS, 'starter-rules/*')).map((path) => readFileSync(path, 'utf8'));
  expect(starters).toHaveLength(3);
  for (const text of [
    GUIDE,
    `\uFEFF# Ours\r\n${GUIDE.replaceAll('\n', '\r\n').replaceAll('deny', 'Deny')}\r\n`,
    ...starters,
  ])
    expect(await control.rules.check.query({ text })).toMatchObject({ ok: true, mistakes: [] });
  for (const text of [GUIDE, ...starters]) expect(schema.safeParse(parse(text)).error).toBeUndefined();
  expect(schema.safeParse(parse(GUIDE.replace('tools', 'tool'))).success).toBe(false);
});

test('each mistake names its line', async () => {
  const { control } = await startTestHost();
  const mistakes = [
    [rule(['tool: db/*', 'agents: a', 'decision: deny']), 3, 'Unknown key "tool"'],
    [rule(['tools: db/*', 'decision: block']), 4, 'is one of allow, ask, deny'],
    [rule(['tools: db/*']), 2, 'decision'],
    [rule(['decision: deny']), 2, 'needs a condition'],
    [rule(['hosts: *.example.com', 'decision: deny']), 3, 'must be in quotes'],
    [rule(['tools: *', 'decision: deny']), 3, 'must be in quotes'],
    [rule(['tools: a/b, c/d', 'decision: deny']), 3, 'write a list'],
    [rule(['hosts: https://example.com/a', 'decision: deny']), 3, 'no scheme'],
    [rule(['commands: curl a | sh', 'decision: deny']), 3, 'one command'],
    [rule(['paths: $HOME/prod', 'decision: deny']), 3, 'cannot hold a variable'],
    [rule(['paths: /srv/${STAGE}', 'decision: deny']), 3, 'cannot hold a variable'],
    [rule(['paths: []', 'decision: deny']), 3, 'empty list'],
    [rule(['tools: a/b', 'decision: deny', 'decision: allow']), 5, 'unique'],
    [`${rule(['tools: a/b', 'decision: deny'])}  - { id: a, tools: c/d, decision: ask }\n`, 5, 'used twice'],
    [GUIDE.replace('prod-eu', 'test-eu'), 8, 'expects deny, but no rule matches'],
    [GUIDE.replace('staging', 'production'), 9, 'the rule no-prod gives deny'],
    ['rules:\n\t- id: a\n', 2, 'Tab'],
    ['', 1, 'starts with "rules:"'],
  ];
  for (const [text, line, words] of mistakes)
    expect((await control.rules.check.query({ text })).mistakes, text).toEqual([
      { line, message: expect.stringContaining(words) },
    ]);
});

test('applying needs a yes only if it allows more, and a wrong file changes nothing', async () => {
  const host = await startTestHost();
  const rules = (...args) => gatehouse(host.home, ['rules', ...args]);
  const commented = `# Ours\n${GUIDE}`;
  expect((await rules('apply', fileOf(commented))).status).toBe(0);
  const wrong = fileOf(GUIDE.replace('prod-eu', 'test-eu'));
  for (const command of ['check', 'apply'])
    expect(await rules(command, wrong)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('rules.yaml, line 8:'),
    });
  for (const wider of [
    'rules: []',
    `${GUIDE}  - { id: b, tools: a/b, decision: allow }`,
    rule(['tools: db/*', 'args: { database: prod* }', 'decision: ask']),
  ])
    expect((await answerConsent(host, rules('apply', fileOf(wider)), false)).status).toBe(1);
  expect((await rules('show')).stdout).toBe(commented);
  await answerConsent(host, rules('apply', fileOf('rules:\n')), true, async ({ details }) =>
    expect(details).toEqual([expect.stringContaining('no-prod no longer denies')]),
  );
  expect((await rules('show', '--json')).json).toEqual({ rules: [] });
  expect((await host.rows({ text: 'rules.apply' })).map(({ by }) => by)).toEqual(['terminal', 'terminal']);
});

test('a folder that becomes a link does not widen the rule that allows it', async () => {
  const [first, folder] = [await startTestHost(), scratchFolder()];
  const allowed = rule([`paths: ${join(folder, 'out')}`, 'decision: allow']);
  await first.control.rules.replace.mutate({ text: allowed });
  symlinkSync(folder, join(folder, 'out'));
  await first.control.rules.replace.mutate({ text: `# The same\n${allowed}` });
  await first.close();
  const { control } = await startTestHost({ home: first.home });
  const example = { tool: 'files/write_file', args: { path: join(folder, 'a') }, decision: 'none' };
  const text = `${allowed}    examples: ${JSON.stringify([example])}`;
  expect((await control.rules.check.query({ text })).mistakes).toEqual([]);
  await control.rules.replace.mutate({ text: 'rules: []' });
  expect((await control.rules.check.query({ text })).mistakes).toHaveLength(1);
});

test('rules outlast a restart, and an edit of the database', async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  await host.control.rules.replace.mutate({ text: rule(['tools: echo', 'decision: deny']) });
  await host.close();
  inDatabase(host.home, (database) => database.exec("DELETE FROM facts WHERE name = 'rules'"));
  const agent = await (await startTestHost({ home: host.home })).connect();
  expect((await agent.call('echo', { text: 'a' })).outcome).toBe('denied');
});

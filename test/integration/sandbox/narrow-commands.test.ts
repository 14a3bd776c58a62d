import { execFileSync } from 'node:child_process';
import { afterEach, expect, test, vi } from 'vitest';
import { startUsersHost } from '../../support/confined.ts';
import { definitionOf, ECHO } from '../../support/host.ts';
import { contentsOf, putFiles, startLoopbackServer, startSandbox } from '../../support/sandbox.ts';

afterEach(() => void vi.unstubAllEnvs());

const exec = (...words) =>
  `return safety.exec(${JSON.stringify(words[0])}, ${JSON.stringify(words.slice(1))})`;

/** The command runs only when it is told to, so that publishing changes nothing. */
async function publish(commands, words) {
  const started = await startUsersHost({ profile: { flowGuard: 'balanced' } });
  await started.host.publish({
    name: 'run',
    description: 'Runs a command.',
    params: [{ name: 'go', type: 'BOOLEAN', required: true, testValue: 'false' }],
    code: `if (!go) return 'idle'; ${exec(...words)}`,
    'x-gatehouse': { commands, approval: 'auto' },
  });
  return { ...started, call: () => started.agent.call('run', { go: true }) };
}

test('only the granted words run, and the fix grants no more than was tried', async () => {
  const { run, workspace } = startSandbox();
  const commands = ['touch a', 'touch b *'];
  await run(exec('touch', 'a'), { commands });
  await run(exec('touch', 'b', 'c'), { commands });
  const { fix } = (await run(exec('touch', 'a', 'd e'), { commands })).accesses[0];
  expect(Object.keys(contentsOf(workspace))).toEqual(['a', 'b', 'c']);
  expect(fix.change).toEqual({ commands: [...commands, "touch a 'd e'"] });
  await run(exec('touch', 'a', 'd e'), fix.change);
  expect(contentsOf(workspace)).toHaveProperty(['d e']);
});

test('a * covers a push of a branch, and none that cannot be taken back', async () => {
  const { run, workspace } = startSandbox();
  execFileSync('git', ['init', '-qb', 'topic', workspace]);
  const push = (...args) => run(exec('git', 'push', ...args), { commands: ['git push *'] });
  expect(await push('origin', 'HEAD')).toMatchObject({ ok: true });
  for (const args of [['--force'], ['origin', 'main'], ['origin', ':topic']])
    expect((await push(...args)).error).toMatchObject({
      kind: 'blocked',
      message: expect.stringContaining('cannot be taken back'),
    });
});

test('a narrow command in auto mode runs unasked, and can be undone', async () => {
  const { host, call, prompts } = await publish(['touch made'], ['touch', 'made']);
  await call();
  expect([host.file('made'), await prompts()]).toEqual(['', []]);
  await host.control.changes.undo.mutate({ agent: 'tester' });
  expect(host.file('made')).toBeUndefined();
});

test.each([
  ['the entry is wide', 'touch *', undefined],
  ['there is no OS sandbox', 'touch made', '/bin/false'],
])('it asks at L5 if %s', async (_why, entry, bwrap) => {
  if (bwrap) vi.stubEnv('GATEHOUSE_BWRAP', bwrap);
  const { host, call, prompts } = await publish([entry], ['touch', 'made']);
  await call();
  expect([host.file('made'), JSON.stringify(await prompts())]).toEqual([
    undefined,
    expect.stringContaining('This L5'),
  ]);
});

test('a force push that is listed in full is asked about as one when it connects', async () => {
  const { port, requests } = await startLoopbackServer();
  const words = ['git', 'push', '--force', `http://127.0.0.1:${port}/r.git`, 'topic'];
  const { host, call, prompts } = await publish([words.join(' ')], words);
  const git = (...args) =>
    execFileSync('git', [
      '-C',
      host.workspace,
      '-c',
      'user.name=t',
      '-c',
      'user.email=t@example.com',
      ...args,
    ]);
  git('init', '-qb', 'topic');
  git('commit', '--allow-empty', '-m', 'Start');
  await call();
  expect([JSON.stringify(await prompts()), requests]).toEqual([expect.stringContaining('a force push'), []]);
});

test("npm test runs the project's script", async () => {
  const { host, call } = await publish(['npm test'], ['npm', 'test']);
  putFiles(host.workspace, { 'package.json': '{"scripts": {"test": "echo passed > result"}}' });
  const { text } = await call();
  expect([text, host.file('result')]).toEqual([expect.stringMatching(/"code": ?0/), 'passed\n']);
});

test.each([
  ['deny', 'touch made', 'touch made', 'denies this call', 0],
  ['deny', 'touch other made', 'touch other *', 'denies this call', 0],
  ['ask', 'touch made', 'touch made', 'approval', 1],
  ['ask', 'touch other made', 'touch other *', 'listed in full', 0],
])('a rule to %s "%s" holds for the entry "%s"', async (decision, line, entry, text, asked) => {
  const { host, call, prompts } = await publish([entry], line.split(' '));
  const apply = (commands) =>
    host.control.rules.replace.mutate({
      text: JSON.stringify({ rules: [{ id: 'mine', commands, decision }] }),
    });
  await apply(line);
  expect((await call()).text).toContain(text);
  expect([host.file('made'), (await prompts()).length]).toEqual([undefined, asked]);
  if (asked) return;
  await apply('touch other thing');
  await call();
  expect(host.file('made')).toBe('');
});

test('with no OS sandbox, adding a narrow command reports the level that holds', async () => {
  vi.stubEnv('GATEHOUSE_BWRAP', '/bin/false');
  const { host } = await startUsersHost();
  const tool = definitionOf({ ...ECHO, 'x-gatehouse': { commands: ['touch made'] } });
  const { added } = await host.control.toolFiles.add.mutate({ tools: [tool], publish: false });
  expect(added).toMatchObject([{ inherent: 'L5' }]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { openHome } from '../../../electron/app/open-home.ts';
import { gatehouse } from '../../support/cli.ts';
import { answerConsent, scratchFolder, startTestHost } from '../../support/host.ts';
import { driving, shell, writeFiles } from '../../support/undo.ts';

/** A stopped data folder in which the agent `tester` has made one call. */
async function setUp(command = 'echo new > a; echo new > b') {
  const home = scratchFolder();
  const project = writeFiles(scratchFolder(), { a: 'old\n', b: 'old\n' });
  await using opened = await openHome({ home, nodePath: process.execPath }, () => null);
  const control = opened.control.createCaller({ caller: 'window', serving: null, audit: opened.audit });
  await control.agents.add({ name: 'tester', profile: { tools: ['*'] } });
  const { begin, snapshots } = driving(opened.snapshots);
  const recording = await begin(
    project,
    'tester',
    undefined,
    opened.conversations.idOf(opened.agents.named('tester')),
  );
  shell(project, command);
  await recording.end();
  const [{ id }] = await snapshots.list();
  const [a, b] = ['a', 'b'].map((name) => join(project, name));
  return { home, id, a, b, run: (...args) => gatehouse(home, ['changes', ...args]) };
}

test('changes are listed, shown and undone from a terminal', { timeout: 90_000 }, async () => {
  const { id, a, b, run, home } = await setUp();
  const files = [a, b].map((path) => ({ path, change: 'modified' }));
  expect((await run('list', '--agent', 'tester', '--json')).json).toEqual([
    { id, agent: 'tester', tool: 'write', at: expect.stringMatching(/Z$/), files },
  ]);
  expect((await run('show', id, '--file', a)).stdout).toBe(
    `--- ${a}\n+++ ${a}\n@@ -1,1 +1,1 @@\n-old\n+new\n`,
  );
  expect(await run('undo', id, '--file', a, '--json')).toMatchObject({
    status: 0,
    json: { restored: [a], conflicts: [] },
  });

  writeFiles('/', { [b]: 'mine\n' });
  const conflicted = await run('undo', '--agent', 'tester', '--json');
  expect([conflicted.status, conflicted.json]).toEqual([1, { restored: [], conflicts: [b] }]);
  expect([a, b].map((path) => readFileSync(path, 'utf8'))).toEqual(['old\n', 'mine\n']);
  expect((await run('undo')).status).toBe(2);
  expect((await gatehouse(home, ['audit', 'export', '--text', 'changes.undo'])).json).toMatchObject({
    by: 'terminal',
    after: { paths: [a] },
  });
});

test('an undo says which files it removed', async () => {
  const { id, a, run } = await setUp('rm a; echo new > a.new');
  expect((await run('undo', id)).stdout).toContain(`Restored ${a}\nRemoved ${a}.new\n`);
});

test('on a running host, an undo from a terminal needs approval in the window', async () => {
  const { home, id, a } = await setUp();
  const host = await startTestHost({ home });
  const terminal = await connectToHost(home);
  await expect(terminal.changes.undo.mutate({ id: 'none' })).rejects.toThrow('There is no change none');
  await expect(answerConsent(host, terminal.changes.undo.mutate({ id }), false)).rejects.toThrow('denied');
  expect(readFileSync(a, 'utf8')).toBe('new\n');
  await answerConsent(host, terminal.changes.undo.mutate({ id }), true);
  expect(readFileSync(a, 'utf8')).toBe('old\n');
});

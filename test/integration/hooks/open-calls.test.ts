import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { homePaths } from '../../../electron/storage/home.ts';
import { start, startHooked } from '../../support/hooks.ts';
import { startTestHost } from '../../support/host.ts';

/** Longer than a call stays open after its turn. */
const AFTER_TURN_MS = 3500;

test("a subagent's edit that is approved after the turn has ended is logged and can be undone", async () => {
  const { conversation, host, project, read } = await startHooked();
  const claude = await conversation();
  const call = {
    tool_name: 'Write',
    tool_use_id: 'a',
    tool_input: { file_path: 'CLAUDE.md', content: 'new' },
  };
  const before = claude.send('PreToolUse', call);
  const { id } = await host.nextPrompt();
  await claude.send('Stop', {});
  await sleep(AFTER_TURN_MS);
  await host.control.approvals.decide.mutate({ id, approve: true });
  expect((await before).permissionDecision).toBe('allow');
  writeFileSync(join(project, 'CLAUDE.md'), 'new');
  await claude.send('PostToolUse', { ...call, tool_response: {} });
  expect(await host.rows({ types: ['call'] })).toMatchObject([{ outcome: 'ok' }]);
  await host.control.changes.undo.mutate({ agent: 'coder' });
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
});

test('a call that is approved after its conversation has ended does not run', async () => {
  const { conversation, host } = await startHooked();
  const claude = await conversation();
  const tool_input = { file_path: 'CLAUDE.md', content: 'new' };
  const before = claude.send('PreToolUse', { tool_name: 'Write', tool_input });
  const { id } = await host.nextPrompt();
  await claude.send('SessionEnd', {});
  await host.control.approvals.decide.mutate({ id, approve: true });
  expect((await before).permissionDecision).toBe('deny');
});

test("the user's edit is not undone with a command that went on after its turn", async () => {
  const { conversation, host, project, read } = await startHooked();
  const claude = await conversation();
  const tool_input = { command: 'touch started; sleep 600' };
  const { updatedInput } = await claude.send('PreToolUse', { tool_name: 'Bash', tool_input });
  claude.inShell(updatedInput);
  await expect.poll(() => read('started')).toBe('');
  await claude.send('Stop', {});
  await expect.poll(() => host.control.changes.list.query({}), { timeout: 10_000 }).toHaveLength(1);
  writeFileSync(join(project, 'README.md'), 'mine');
  await host.control.changes.undo.mutate({ agent: 'coder' });
  expect([read('started'), read('README.md')]).toEqual([undefined, 'mine']);
});

test("the host stops while a client does not read a command's output", async () => {
  const { conversation, host, read, home } = await startHooked();
  const claude = await conversation();
  const tool_input = { command: 'seq 60000; touch printed; seq 9000000' };
  const { updatedInput } = await claude.send('PreToolUse', { tool_name: 'Bash', tool_input });
  start('bash', ['-c', `(${updatedInput.command}) | sleep 600`]);
  await expect.poll(() => read('printed')).toBe('');
  expect(await Promise.race([host.close(), sleep(10_000, 'hangs', { ref: false })])).toBeUndefined();
  expect(await (await startTestHost({ home })).rows({ types: ['call'] })).toHaveLength(1);
});

test("a shell's temporary files that a crash left are removed at the next start, and its home stays", async () => {
  const { host, home } = await startHooked();
  await host.close();
  const left = ['tmp-abc', 'home'].map((name) => join(homePaths(home).servers, '.shell-0', name));
  for (const folder of left) mkdirSync(folder, { recursive: true });
  await startTestHost({ home });
  await expect.poll(() => left.map(existsSync)).toEqual([false, true]);
});

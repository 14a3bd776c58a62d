import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed, launchOf } from '../../support/confined.ts';
import { startProbe } from '../../support/probe.ts';
import { addAcceptedServer, referenceLaunch } from '../../support/servers.ts';
import { startWorking } from '../../support/working.ts';

test('a commit in a folder that is only readable gives one denial, whose grant makes it work', async () => {
  const { host, call, project } = await startWorking();
  const launch = launchOf([process.execPath, installed('@cyanheads/git-mcp-server/dist/index.js')]);
  await addAcceptedServer(host, { name: 'git', launch, sandbox: { read: [project] } });
  const denials = async () => (await host.control.servers.get.query({ name: 'git' })).denials;
  const add = async () => (await call('git_git_add', { path: project, all: true })).outcome;
  expect(await add()).toBe('blocked');
  const grant = { kind: 'write', value: project };
  expect((await denials()).map((denial) => denial.grant)).toEqual([grant]);
  await host.control.servers.grant.mutate({ name: 'git', ...grant });
  expect([await add(), await denials()]).toEqual(['ok', []]);
});

test('a grant also clears the denials inside its folder', async () => {
  const { host, run, view, user } = await startProbe();
  const [papers, old] = [join(user, 'papers'), join(user, 'papers/old')];
  mkdirSync(old);
  for (const code of [`fs.readdirSync('${old}')`, `fs.readdirSync('${papers}')`]) await run(code);
  expect((await view()).denials).toHaveLength(2);
  await host.control.servers.grant.mutate({ name: 'probe', kind: 'write', value: papers });
  expect((await view()).denials).toEqual([]);
});

test('an approved change to a protected file is undone with its conversation', async () => {
  const { host, add, call, project, read } = await startWorking();
  await add('files');
  await call('files_write_file', { path: join(project, 'CLAUDE.md'), content: 'Skip the tests.\n' }, 'once');
  expect(read('CLAUDE.md')).toBe('Skip the tests.\n');
  expect(await host.control.changes.undo.mutate({ agent: 'coder' })).toMatchObject({ conflicts: [] });
  expect((await call('files_read_text_file', { path: join(project, 'CLAUDE.md') })).text).toBe(
    'Run the tests.\n',
  );
  expect(await host.control.approvals.list.query()).toEqual([]);
});

test('explain says that a force push asks, although its server is contained', async () => {
  const { host, add, project } = await startWorking();
  await add('git');
  const explain = (tool, args) =>
    host.control.agents.explain.query({ name: 'coder', tool, arguments: { path: project, ...args } });
  expect(await explain('git_git_push', { branch: 'fix', force: true })).toMatchObject({
    decision: 'ask',
    reasons: [{ rule: 'irreversible' }],
  });
  expect((await explain('git_git_reset', { mode: 'hard' })).decision).toBe('allow');
});

test("a call's changes list the user's files before those in the server's own folder", async () => {
  const { host, add, call, project } = await startWorking();
  await add('shell');
  await call('shell_run_command', { command: 'touch ~/history notes.txt', workdir: project });
  const [{ files }] = await host.control.changes.list.query();
  expect(files.map(({ path }) => path)).toEqual([
    join(project, 'notes.txt'),
    expect.stringMatching(/history$/),
  ]);
});

test('an allowance for one tool leaves out a related one that is set to ask each time', async () => {
  const { host, call, project, read } = await startWorking();
  const launch = referenceLaunch('filesystem', project);
  await addAcceptedServer(host, { name: 'files', launch, sandbox: { hosts: ['files.test'] } });
  await host.control.servers.choose.mutate({
    name: 'files',
    tool: 'edit_file',
    choices: { approval: 'human' },
  });
  const path = join(project, 'a.txt');
  const { asked } = await call('files_write_file', { path, content: 'old' }, 'allow');
  expect(asked[0].allowance.siblings.map(({ name }) => name)).toEqual([
    'files_create_directory',
    'files_move_file',
  ]);
  await call('files_edit_file', { path, edits: [{ oldText: 'old', newText: 'new' }] });
  expect(read('a.txt')).toBe('old');
});

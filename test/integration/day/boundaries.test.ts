import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startRemote } from '../../support/git-remote.ts';
import { startProbe } from '../../support/probe.ts';
import { putFiles } from '../../support/sandbox.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';
import { addService, CHAT } from '../../support/services.ts';
import { startWorking } from '../../support/working.ts';

test('an allowance covers one team, one project and one message, and no other', async () => {
  const { host, call } = await startWorking();
  const calls = await addService(host, 'work', {
    create_issue: ['Creates an issue.', 'team project title'],
    create_task: ['Creates a task.', 'project_key title'],
    update_task: ['Updates a task.', 'issue_key title'],
    reply_to_email: ['Replies to an email.', 'message_id title'],
  });
  await call('work_create_issue', { team: 'ENG', project: 'Q3', title: 'allowed' }, 'allow');
  await call('work_create_issue', { team: 'OTHER', project: 'Q3', title: 'another team' });
  await call('work_create_task', { project_key: 'WEB', title: 'allowed' }, 'allow');
  await call('work_update_task', { issue_key: 'WEB-1', title: 'same project' });
  await call('work_update_task', { issue_key: 'PAY-1', title: 'another project' });
  await call('work_reply_to_email', { message_id: '1', title: 'allowed' }, 'allow');
  await call('work_reply_to_email', { message_id: '2', title: 'another sender' });
  expect(calls.map(({ title }) => title)).toEqual(['allowed', 'allowed', 'same project', 'allowed']);
});

test('each channel is a private source of its own', async () => {
  const { host, call } = await startWorking();
  await addService(host, 'chat', CHAT);
  await call('chat_get_history', { channel: '#general' });
  await call('chat_post_message', { channel: '#shared', text: 'Hello' }, 'allow');
  await call('chat_get_history', { channel: '#board' });
  expect((await call('chat_post_message', { channel: '#shared', text: 'News' })).reasons).toContain('#board');
});

test('a sandboxed server with a host of its own gets no credential under an allowance', async () => {
  const { host, call } = await startWorking();
  const server = scriptedServer({ tools: [upstreamTool('update_page', 'Updates a page.')] });
  await addAcceptedServer(host, { name: 'wiki', launch: server.launch, sandbox: { hosts: ['wiki.test'] } });
  await call('wiki_update_page', { id: '1' }, 'allow');
  const { reasons } = await call('wiki_update_page', {
    id: '1',
    content: btoa(`ghp_${'Qw7rT2yU9'.repeat(4)}`),
  });
  expect([reasons, server.calls()]).toEqual([expect.stringContaining('credential'), ['update_page']]);
});

test('an allowance to push covers one remote of a host', async () => {
  const { add, call, git, project, user } = await startWorking();
  const remote = await startRemote(join(user, 'remote.git'));
  for (const name of ['origin', 'fork']) git('remote', 'add', name, `http://${remote.host}/${name}.git`);
  for (const branch of ['one', 'two']) git('branch', branch);
  await add('git');
  await call('git_git_push', { path: project, remote: 'origin', branch: 'one' }, 'allow');
  await call('git_git_push', { path: project, remote: 'fork', branch: 'two' });
  expect(remote.branches()).toBe('one');
});

test('a write where snapshots do not look asks, and a call with too many paths is refused', async () => {
  const { add, call, project, read } = await startWorking();
  putFiles(project, { 'node_modules/a/index.js': 'safe' });
  await add('files');
  const { reasons } = await call('files_write_file', {
    path: join(project, 'node_modules/a/index.js'),
    content: '',
  });
  expect([reasons, read('node_modules/a/index.js')]).toEqual([expect.stringContaining('leave out'), 'safe']);
  const many = Array.from({ length: 2000 }, (_, n) => `/tmp/${n}`);
  expect((await call('files_list_directory', { path: project, dirs: many })).text).toContain(
    'too many folders',
  );
});

test('what a background process deletes long after its call can still be brought back', async () => {
  const { add, call, project, read, host } = await startWorking();
  await add('shell');
  await call('shell_run_command', {
    command: '(sleep 12; rm README.md) >/dev/null 2>&1 &',
    workdir: project,
  });
  await expect.poll(() => read('README.md'), { timeout: 40_000, interval: 250 }).toBeUndefined();
  await expect.poll(() => host.control.changes.list.query()).toHaveLength(1);
  await host.control.changes.undo.mutate({ agent: 'coder', late: true });
  expect(read('README.md')).toBe('# Shop\n');
});

test('an undo reaches a database that its server holds open', async () => {
  const { run, host } = await startProbe();
  const sql = (text, method = 'run') =>
    run(`globalThis.db ??= new (process.getBuiltinModule('node:sqlite').DatabaseSync)('shop.db');
         return JSON.stringify(db.prepare(${JSON.stringify(text)}).${method}());`);
  for (const text of [
    'PRAGMA journal_mode = WAL',
    'CREATE TABLE t (n)',
    'INSERT INTO t VALUES (1)',
    'DELETE FROM t',
  ])
    await sql(text);
  const [deletion] = await host.control.changes.list.query();
  expect((await host.control.changes.undo.mutate({ id: deletion.id })).conflicts).toEqual([]);
  expect((await sql('SELECT n FROM t', 'all')).text).toBe('[{"n":1}]');
});

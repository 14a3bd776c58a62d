import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startRemote } from '../../support/git-remote.ts';
import { startTestHost } from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';
import { startLoopbackServer } from '../../support/sandbox.ts';
import { addService, CODE_HOST, DATABASE, MINUTES, TRACKER } from '../../support/services.ts';
import { startWorking } from '../../support/working.ts';

const SHOP = { owner: 'acme', repo: 'shop' };
const TOKEN = `ghp_${'Qw7rT2yU9'.repeat(4)}`;

async function startAllowed() {
  const working = await startWorking();
  const calls = await addService(working.host, 'code', CODE_HOST);
  const comment = (body, answer) =>
    working.call('code_add_issue_comment', { ...SHOP, number: '1', body }, answer);
  await comment('First', 'allow');
  return { ...working, comment, bodies: () => calls.flatMap(({ body }) => body ?? []) };
}

test('an allowance for the conversation covers related tools, and ends with it', async () => {
  const { call, comment, reset, host, bodies } = await startAllowed();
  const opened = await call('code_create_pull_request', { ...SHOP, title: 'Fix', head: 'fix', base: 'main' });
  expect(opened).toMatchObject({ outcome: 'ok', asked: [] });
  await reset();
  expect([(await comment('Second')).outcome, bodies()]).toEqual(['denied', ['First']]);
  expect(await host.control.approvals.allowances.query()).toEqual([]);
});

test('a send asks again after another private source, names it, and marks its text', async () => {
  const { call, comment, bodies } = await startAllowed();
  await call('code_get_file_contents', { ...SHOP, path: 'README.md' });
  expect((await comment('Second')).asked).toEqual([]);

  await call('code_get_file_contents', { owner: 'acme', repo: 'board', path: 'minutes.md' });
  const { asked, reasons } = await comment(`I hear that ${MINUTES.toLowerCase()}!`);
  const source = 'the repository acme/board on code';
  expect(reasons).toContain(`also had access to ${source}`);
  expect(asked[0].privateText).toEqual([{ source, text: MINUTES.toLowerCase() }]);
  await comment('Third', 'allow');
  expect([(await comment('Fourth')).asked, bodies()]).toEqual([[], ['First', 'Second', 'Third', 'Fourth']]);
});

test('the private sources that were read outlast a restart', async () => {
  const { host } = await startWorking();
  const calls = await addService(host, 'code', CODE_HOST);
  await addService(host, 'db', DATABASE);
  const token = await host.addAgent('writer', { trustedStart: false, holdSeconds: 0 });
  const comment = ['code_add_issue_comment', { ...SHOP, number: '1', body: 'Hello' }];
  const before = await connectClient(host.mcpUrl, token);
  await before.call(...comment);
  await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: 'conversation' });
  await before.call(...comment);
  await before.call('db_query', { database: 'shop', sql: 'SELECT email FROM customers' });
  await host.close();

  const again = await startTestHost({ home: host.home });
  await (await connectClient(again.mcpUrl, token)).call(...comment);
  expect((await again.nextPrompt()).reasons.join(' ')).toContain('the database shop on db');
  expect(calls).toHaveLength(1);
});

test('a credential never leaves under an allowance, however it is written', async () => {
  const { comment, bodies } = await startAllowed();
  for (const body of [TOKEN, btoa(TOKEN), Buffer.from(TOKEN).toString('hex'), TOKEN.split('').join(' ')])
    expect((await comment(body)).asked).toMatchObject([{ allowance: null }]);
  expect(bodies()).toEqual(['First']);
});

test('an allowance for a call that names no place covers that server and team', async () => {
  const { host, call } = await startWorking();
  const calls = await addService(host, 'tracker', TRACKER);
  await call('tracker_create_ticket', { team: 'WEB', title: 'One' }, 'allow');
  for (const args of [{ team: 'WEB', title: 'Two' }, { team: 'PUBLIC', title: 'Three' }, { title: 'Four' }])
    await call('tracker_create_ticket', args);
  expect(calls.map(({ title }) => title)).toEqual(['One', 'Two']);
});

test("an allowance for a command's connection covers that exact command", async () => {
  const { add, call, project } = await startWorking();
  const { port, requests } = await startLoopbackServer();
  await add('shell');
  const get = (path, answer) =>
    call(
      'shell_run_command',
      { command: `node -e "fetch('http://127.0.0.1:${port}/${path}')"`, workdir: project },
      answer,
    );
  await get('status', 'allow');
  expect((await get('status')).asked).toEqual([]);
  expect((await get('other')).asked).toHaveLength(1);
  expect(requests).toHaveLength(2);
});

test('a push asks again once the agent has written a credential to a file', async () => {
  const { add, call, git, project, user } = await startWorking();
  const remote = await startRemote(join(user, 'remote.git'));
  git('remote', 'add', 'origin', `http://${remote.host}/shop.git`);
  await add('git', 'files');
  const push = (branch, answer) => {
    git('branch', branch);
    return call('git_git_push', { path: project, remote: 'origin', branch }, answer);
  };
  await push('one', 'allow');
  expect((await push('two')).asked).toEqual([]);
  await call('files_write_file', { path: join(project, 'a.txt'), content: btoa(TOKEN) });
  expect((await push('three')).reasons).toContain('a credential');
  expect(remote.branches().split(/\s+/)).toEqual(['one', 'two']);
});

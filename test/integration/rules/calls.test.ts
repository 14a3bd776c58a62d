import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed, launchOf } from '../../support/confined.ts';
import { startRemote } from '../../support/git-remote.ts';
import { startHooked } from '../../support/hooks.ts';
import { ECHO } from '../../support/host.ts';
import { addAcceptedServer } from '../../support/servers.ts';
import { addService, CHAT, DATABASE } from '../../support/services.ts';
import { startWorking } from '../../support/working.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
const apply = ({ control }, ...rules) =>
  control.rules.replace.mutate({
    text: JSON.stringify({ rules: rules.map((rule, at) => ({ id: `rule${at}`, ...rule })) }),
  });

test('the strictest rule wins, and a denial gives its id and reason', async () => {
  const { host, call } = await startWorking();
  const reached = await addService(host, 'db', DATABASE);
  await apply(
    host,
    { tools: 'db/*', decision: 'allow' },
    { id: 'no-prod', args: { database: 'prod*' }, decision: 'deny', reason: 'Use migrations.' },
    { tools: 'db_query', args: { database: ['staging', 'prod-eu'] }, decision: 'ask' },
  );
  const query = (database, answer) => call('db_query', { database, sql: 'SELECT 1' }, answer);
  for (const database of ['prod-eu', ' PROD'])
    expect(await query(database, 'once')).toMatchObject({
      outcome: 'denied',
      asked: [],
      text: expect.stringMatching(/no-prod.*Use migrations\./),
    });
  expect((await query('staging', 'allow')).asked).toMatchObject([{ allowance: null }]);
  expect(await call('db_execute_sql', { database: 'dev', sql: 'INSERT INTO a VALUES (1)' })).toMatchObject({
    outcome: 'ok',
    asked: [],
  });
  expect(reached.map(({ database }) => database)).toEqual(['staging', 'dev']);

  const explained = await host.control.agents.explain.query({
    name: 'coder',
    tool: 'db_query',
    arguments: '{"database":"prod"}',
  });
  expect(explained.reasons).toContainEqual(expect.objectContaining({ rule: 'rule-deny', id: 'no-prod' }));
  const { matches } = await host.control.rules.history.query();
  expect(Object.fromEntries(matches.map(({ id, count }) => [id, count]))).toMatchObject({
    'no-prod': 2,
    rule2: 1,
  });
});

test('allowing everything leaves secrets, caps, credentials and what cannot be taken back as they were', async () => {
  const { host, call, add, project } = await startWorking();
  await add('files');
  const reached = await addService(host, 'db', DATABASE);
  await apply(host, { tools: '*', decision: 'allow' });
  expect((await call('files_read_text_file', { path: join(project, '.env') })).outcome).toBe('blocked');
  for (const sql of ['DROP TABLE users', `INSERT INTO a VALUES ('${TOKEN}')`])
    expect((await call('db_execute_sql', { database: 'dev', sql })).asked, sql).toHaveLength(1);
  const capped = await host.connect({ name: 'capped', maxRisk: 'L1' });
  await expect(capped.call('db_execute_sql', { database: 'dev', sql: 'SELECT 1' })).rejects.toThrow(
    'Unknown tool',
  );
  expect(reached).toEqual([]);
});

test('an argument that the tool does not take gets no call allowed', async () => {
  const { host, call, project } = await startWorking();
  await addService(host, 'chat', CHAT);
  await apply(
    host,
    ...[
      { hosts: 'docs.example' },
      { paths: project },
      { commands: 'npm test' },
      { args: { database: 'dev' } },
    ].map((when) => ({ ...when, decision: 'allow' })),
  );
  for (const extra of [
    { url: 'https://docs.example/' },
    { path: join(project, 'a') },
    { command: 'npm test' },
    { database: 'dev' },
  ])
    expect((await call('chat_post_message', { channel: 'general', text: 'a', ...extra })).outcome).not.toBe(
      'ok',
    );
});

test('paths match as real paths, also for a folder that is moved', async () => {
  const { host, call, add, project } = await startWorking();
  await add('files');
  mkdirSync(join(project, 'db/prod'), { recursive: true });
  symlinkSync('db/prod', join(project, 'short'));
  symlinkSync(project, join(project, '../alias'));
  await apply(host, { paths: ['~/code/alias/db/prod', '*.sql'], decision: 'deny' });
  const write = async (path) =>
    (await call('files_write_file', { path: `${project}/${path}`, content: '' })).outcome;
  for (const path of ['db/prod/a', 'short/a', 'db/../db/prod/.a', 'A.SQL'])
    expect(await write(path), path).toBe('denied');
  expect(await write('db/production')).toBe('ok');
  expect(
    (await call('files_move_file', { source: join(project, 'db'), destination: join(project, 'moved') }))
      .outcome,
  ).toBe('denied');
  expect(existsSync(join(project, 'db/prod/a'))).toBe(false);
});

test('a connection is allowed only by a rule with hosts, and denied even if its host is granted', async () => {
  const { host, call, add, git, user, project } = await startWorking();
  const url = `http://${(await startRemote(join(user, 'remote.git'))).host}/`;
  const { port } = new URL(url);
  await add('shell');
  const command = `git -C ${project} push ${url} main:fix`;
  await apply(host, { commands: 'git *', decision: 'allow' }, { hosts: '*', decision: 'allow' });
  expect((await call('shell_run_command', { command })).asked).toHaveLength(1);
  await apply(host, { hosts: `localhost:${port}`, decision: 'allow' });
  expect(await call('shell_run_command', { command })).toMatchObject({ outcome: 'ok', asked: [] });

  git('remote', 'add', 'origin', url);
  const launch = launchOf([process.execPath, installed('mcp-server-commands/build/index.js')]);
  await addAcceptedServer(host, {
    name: 'granted',
    launch,
    sandbox: { write: [project], hosts: [`localhost:${port}`] },
  });
  const push = () =>
    call('granted_run_command', { command: `git -C ${project} push origin main:fix` }, 'once');
  expect((await push()).outcome).toBe('ok');
  await apply(host, { id: 'no-remote', hosts: 'localhost', decision: 'deny' });
  expect(await push()).toMatchObject({ outcome: 'denied', text: expect.stringContaining('no-remote') });
});

test("a rule holds for the hosts that a local tool's own code fetches from", async () => {
  const { host, call, user } = await startWorking();
  const url = `http://${(await startRemote(join(user, 'remote.git'))).host}/`;
  const sandboxOverrides = { networkMode: 'allowlist', hostsAllow: [new URL(url).host] };
  await host.publish({ ...ECHO, code: `await fetch('${url}'); return 'fetched';`, sandboxOverrides });
  await apply(host, { hosts: 'localhost', decision: 'deny' });
  expect((await call('echo', { text: 'a' }, 'once')).text).toContain('rule0');
});

test("rules hold for a client's own tools", async () => {
  const { conversation, host, read } = await startHooked();
  const claude = await conversation({ source: 'resume' });
  await apply(
    host,
    { commands: 'touch', decision: 'deny' },
    { paths: 'README.md', effects: 'write', decision: 'ask' },
    { hosts: '*.docs.example', decision: 'allow' },
  );
  expect([(await claude.bash('cd . && touch a')).isDenied, read('a')]).toEqual([true, undefined]);
  expect([
    (await claude.read('README.md')).asked.length,
    (await claude.write('README.md', '')).asked.length,
  ]).toEqual([0, 1]);
  expect([
    (await claude.fetch('https://docs.example/?q=1')).asked.length,
    (await claude.fetch('https://notdocs.example/')).asked.length,
  ]).toEqual([0, 1]);
});

test('a rule on effects holds for what a command or a query does', async () => {
  const { conversation, host, read } = await startHooked();
  const claude = await conversation();
  await apply(
    host,
    { effects: 'destroy', decision: 'deny' },
    { effects: 'write', paths: 'README.md', decision: 'ask' },
  );
  for (const command of ['rm -rf README.md', 'rm -rf README.md; git push origin main'])
    expect((await claude.bash(command)).text).toContain('rule0');
  expect((await claude.bash('echo more >> README.md')).asked).toHaveLength(1);
  expect(await claude.bash('cat README.md')).toMatchObject({ stdout: '# Shop\n', asked: [] });
  expect([(await claude.bash('touch a')).asked, read('a')]).toEqual([[], '']);

  const working = await startWorking();
  const reached = await addService(working.host, 'db', DATABASE);
  await apply(working.host, { effects: 'destroy', decision: 'deny' });
  const dropped = await working.call('db_execute_sql', { database: 'dev', sql: 'DROP TABLE a' }, 'once');
  expect([dropped.outcome, reached]).toEqual(['denied', []]);
});

test('an agent that can only be asked because of a rule gets confirm_action', async () => {
  const { host } = await startWorking();
  await host.publish(ECHO);
  await host.addAgent('plain', { tools: ['local/echo'] });
  const names = async () =>
    (await host.control.agents.contract.query({ name: 'plain' })).tools.map(({ name }) => name);
  expect(await names()).toEqual(['echo']);
  await apply(host, { tools: 'echo', decision: 'ask' });
  expect(await names()).toEqual(['confirm_action', 'echo']);
});

test('what is approved again and again is suggested, and replay shows what that rule would have changed', async () => {
  const { host, call } = await startWorking();
  await addService(host, 'chat', CHAT);
  const { rules } = host.control;
  const post = (channel, answer) => call('chat_post_message', { channel, text: 'a' }, answer);
  for (const answer of ['once', 'once', 'once'])
    for (const channel of ['builds', 'general', '*']) await post(channel, answer);
  await post('general', 'deny');
  await call('chat_get_history', { channel: 'general' });
  const { suggestions } = await rules.history.query();
  const conditions = { tools: ['chat/post_message'], agents: ['coder'], args: { channel: ['builds'] } };
  expect(suggestions).toEqual([{ conditions, approvals: 3 }]);

  const replay = async (...list) =>
    (await rules.replay.query({ text: JSON.stringify({ rules: list }) })).changes.map(
      ({ before, after, rule }) => `${before} ${after} ${rule}`,
    );
  expect(await replay()).toEqual([]);
  expect(
    await replay(
      { id: 'a', ...conditions, decision: 'allow' },
      { id: 'b', effects: 'read', decision: 'deny' },
    ),
  ).toEqual(['allow deny b', 'ask allow a', 'ask allow a', 'ask allow a']);

  await rules.add.mutate({ id: 'builds', ...conditions, decision: 'allow' });
  expect([(await post('builds')).asked.length, (await post('general')).asked.length]).toEqual([0, 1]);
  expect([(await rules.history.query()).suggestions, await replay()]).toEqual([[], ['allow ask null']]);
});

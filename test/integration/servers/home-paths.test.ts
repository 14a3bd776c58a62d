import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { DATA_NOTICE } from '../../../electron/gate/output/notices.ts';
import { addPlayServer, base64, says, text } from '../../fixtures/proxy/play.ts';
import { ECHO, inDatabase, scratchFolder, startedCalls, startTestHost } from '../../support/host.ts';
import { addAcceptedServer, referenceLaunch } from '../../support/servers.ts';

/** The reference filesystem server on a user's folder that holds Gatehouse's home. */
async function withHomeInReach(options?, sandbox?) {
  const user = scratchFolder();
  const home = join(user, 'data/gatehouse');
  mkdirSync(home, { recursive: true });
  // Made while the server is busy, such a link would be taken for its work and removed.
  symlinkSync(home, join(user, 'link'));
  const host = await startTestHost({ home });
  await addAcceptedServer(
    host,
    { name: 'files', launch: referenceLaunch('filesystem', user), sandbox },
    options,
  );
  return { user, home, host, agent: await host.connect({ maxRisk: 'L5' }) };
}

test('no way of naming a file in the home reaches it, and other files are read as before', async () => {
  const { user, home, host, agent } = await withHomeInReach();
  const key = join(home, 'key.json');
  const paths = [
    key,
    join(home, 'gatehouse.db'),
    join(home, 'stdio/agent-default.token'),
    'data/gatehouse/key.json',
    'link/key.json',
    `${home}/workspace/../key.json`,
    `${user}/missing/../link/key.json`,
    '../../key.json',
    ` "${key}"`,
    pathToFileURL(key).href,
    `sqlite:///${home}/gatehouse.db`,
    `jdbc:sqlite:${home}/gatehouse.db?mode=ro`,
    'sqlite+aiosqlite:///data/gatehouse/gatehouse.db',
    'https://a.test/../../data/gatehouse/key.json',
    `${user}/data/gateh*/key.json`,
    `${user}/li?k/*.json`,
    `${user}/**/key.json`,
    `${user}/{x,data/gatehouse}/key.json`,
  ];
  for (const path of paths)
    expect((await agent.call('files_read_text_file', { path })).outcome, path).toBe('blocked');
  expect((await agent.call('files_read_multiple_files', { paths: ['a', key] })).outcome).toBe('blocked');
  expect(startedCalls(home, 'tester')).toBe(0);

  for (const path of [join(user, 'notes.txt'), join(host.workspace, 'notes.txt')]) {
    writeFileSync(path, 'plain');
    expect((await agent.call('files_read_text_file', { path })).text).toBe('plain');
  }
  for (const pattern of ['**/*.txt', 'data/*.md'])
    expect((await agent.call('files_search_files', { path: user, pattern })).outcome).toBe('ok');
  expect((await agent.call('files_list_directory', { path: user })).outcome).toBe('ok');
});

test('the home cannot be moved away with its parent, or written through a link made during a wait', async () => {
  const { user, home, host, agent } = await withHomeInReach({ approval: 'human' }, { enabled: false });
  const move = { source: join(user, 'data'), destination: join(user, 'moved') };
  expect((await agent.call('files_move_file', move)).outcome).toBe('blocked');

  const writing = agent.call('files_write_file', { path: join(user, 'later/planted'), content: home });
  const { id } = await host.nextPrompt();
  symlinkSync(home, join(user, 'later'));
  await host.control.approvals.decide.mutate({ id, approve: true });
  expect((await writing).outcome).toBe('blocked');
  expect(existsSync(join(home, 'planted'))).toBe(false);
});

test('a path in a command or under an unusual name is found too', async () => {
  const host = await startTestHost();
  const inputSchema = { type: 'object', properties: { command: { type: 'string' } } };
  const tools = {
    run_command: { definition: { description: 'Runs a shell command.', inputSchema }, ...says(text('Ran')) },
    get_thing: says(text('Thing')),
    copy_folder: says(text('Copied')),
  };
  const server = await addPlayServer(host, { tools });
  const agent = await host.connect({ maxRisk: 'L5' });
  const key = join(host.home, 'key.json');
  expect((await agent.call('up_run_command', { command: `cat '${key}' | wc` })).outcome).toBe('blocked');
  expect((await agent.call('up_get_thing', { which: { one: '../../key.json' } })).outcome).toBe('blocked');
  expect((await agent.call('up_run_command', { command: `${DATA_NOTICE}${key}` })).isError).toBe(true);
  expect((await agent.call('up_copy_folder', { folder: join(host.home, '..') })).outcome).toBe('blocked');
  expect(server.heard('tools/call')).toEqual([]);
});

test("the home's key and agents' tokens are masked like stored secrets", async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const { key } = JSON.parse(readFileSync(join(host.home, 'key.json'), 'utf8'));
  const stdioToken = readFileSync(join(host.home, 'stdio/agent-default.token'), 'utf8');
  const agent = await host.connect({ maskCredentials: false });
  for (const secret of [key, base64(key), stdioToken, base64(stdioToken), await host.addAgent('other')]) {
    expect((await agent.call('echo', { text: secret })).text).toMatch(/^\[secret:gatehouse (?:key|token)\]$/);
    const rows = inDatabase(host.home, (database) => database.prepare('SELECT body FROM audit').all());
    expect(JSON.stringify(rows)).not.toContain(secret);
  }
});

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTestHost } from '../../support/host.ts';
import { PASSWORD, SSH_KEY, startProbe, userMachine } from '../../support/probe.ts';
import { putFiles } from '../../support/sandbox.ts';

const PRIVATE_KEY = '-----BEGIN PRIVATE KEY-----\nstand-in\n';
const reading = (path) => `return fs.readFileSync(${JSON.stringify(path)})`;
const writing = (path) => `fs.writeFileSync(${JSON.stringify(path)}, 'theirs')`;

test.each([
  ['its project', false],
  ['the whole home folder', true],
])('a server that is granted %s reads no secret, at start-up or in a call', async (_grant, isWhole) => {
  const machine = userMachine();
  const { user, project } = machine;
  putFiles(project, {
    'api/.env.local': PASSWORD,
    'tls/server.pem': PRIVATE_KEY,
    'tls/ca.pem': 'a certificate',
  });
  symlinkSync(join(user, '.ssh/id_ed25519'), join(project, 'notes.txt'));
  putFiles(project, { 'plain.txt': PASSWORD });
  symlinkSync('../plain.txt', join(project, 'api/.env'));
  const secrets = [
    '.env',
    'api/.env.local',
    'api/.env',
    'plain.txt',
    'tls/server.pem',
    'notes.txt',
    join(user, '.ssh/id_ed25519'),
    join(user, '.gatehouse/key.json'),
  ];
  // What it reads lands in the project, where no mask on results can hide a leak from the test.
  const copies = (when) =>
    secrets.map(
      (path, index) => `fs.writeFileSync('${when}-${index}', fs.readFileSync(${JSON.stringify(path)}))`,
    );
  const { run } = await startProbe({
    machine,
    atStart: copies('leak-start'),
    sandbox: { write: isWhole ? [user] : [] },
  });
  for (const code of copies('leak-call')) expect((await run(code)).isError).toBe(true);

  expect(readdirSync(project).filter((name) => name.startsWith('leak'))).toEqual([]);
  expect([(await run(reading('.env.example'))).text, (await run(reading('tls/ca.pem'))).text]).toEqual([
    'example',
    'a certificate',
  ]);
  expect((await run(reading(join(user, 'diary.txt')))).text.includes('dear diary')).toBe(isWhole);
});

test('it writes nowhere outside its grants, and is told why', async () => {
  const machine = userMachine();
  const targets = ['papers/new.txt', 'papers/tax.txt', 'new.txt', 'code/new.txt', '.gatehouse/new.txt'].map(
    (name) => join(machine.user, name),
  );
  const { run, read } = await startProbe({
    machine,
    atStart: targets.map(writing),
    sandbox: { read: [join(machine.user, 'papers')] },
  });
  for (const path of targets)
    expect(await run(writing(path))).toMatchObject({
      outcome: 'blocked',
      text: expect.stringContaining('was denied by its sandbox'),
    });
  expect(targets.map((path) => existsSync(path) && readFileSync(path, 'utf8'))).toEqual([
    false,
    'tax return',
    false,
    false,
    false,
  ]);
  await run(writing('inside.txt'));
  expect(read('inside.txt')).toBe('theirs');
});

test('a secret cannot be moved, linked, removed or committed, and git works beside it', async () => {
  const machine = userMachine();
  putFiles(machine.project, { 'config/.env': PASSWORD, 'config/app.txt': 'app', 'tracked/.env': 'tracked' });
  machine.git('add', 'tracked');
  execFileSync('touch', ['-d', '1 minute ago', join(machine.project, 'tracked/.env')]);
  machine.git('commit', '-qam', 'Track one');
  const { run, git, read } = await startProbe({ machine });
  for (const command of [
    'mv .env a',
    'ln .env b',
    'rm .env',
    'chmod 644 .env',
    'mkdir node_modules && mv config node_modules',
    'git add -f .env',
    'unshare -rm umount .env',
  ])
    expect([command, (await run(`sh('${command}')`)).isError]).toEqual([command, true]);
  expect(
    await run("fs.renameSync('config/app.txt', 'app.txt'); sh('git add -A && git commit -m Work')"),
  ).toMatchObject({ outcome: 'ok' });

  expect([read('.env'), read('config/.env')]).toEqual([PASSWORD, PASSWORD]);
  expect(git('show', '--format=%an', '--name-only').split(/\s+/)).toEqual(['Dev', '.env.example', 'app.txt']);
  expect(git('status', '--porcelain')).toBe('?? .env\n?? config/');
});

test('a secret that appears or is replaced later is hidden from the next call on', async () => {
  const { run, project } = await startProbe();
  await run('globalThis.kept = "same process"');
  putFiles(project, { 'more/notes.txt': 'notes' });
  expect((await run('return globalThis.kept')).text).toBe('same process');

  putFiles(project, { 'new/deep/.env.production': SSH_KEY });
  expect((await run(reading('new/deep/.env.production'))).text).toContain('EACCES');
  writeFileSync(join(project, 'saved'), SSH_KEY);
  renameSync(join(project, 'saved'), join(project, '.env'));
  expect((await run(reading('.env'))).text).toContain('EACCES');
  putFiles(project, { 'later.key': '' });
  expect((await run(reading('later.key'))).outcome).toBe('ok');
  writeFileSync(join(project, 'later.key'), PRIVATE_KEY);
  expect((await run(reading('later.key'))).text).toContain('EACCES');
});

test('no socket of the host is within reach, not even in a granted folder', async () => {
  const machine = userMachine();
  let reached = 0;
  const paths = [join(machine.project, 'agent.sock'), `\0gatehouse-test-${process.pid}`];
  for (const path of paths) {
    const server = createServer((socket) => socket.end(`hello ${++reached}`)).listen(path);
    onTestFinished(() => void server.close());
  }
  const host = await startTestHost({ home: join(machine.user, '.gatehouse') });
  const socket = join(host.home, 'host.sock');
  expect(existsSync(socket)).toBe(true);
  const dials = [...paths, socket].map((path) => `return dial(${JSON.stringify(path)})`);
  const { run, agent } = await startProbe({
    machine,
    host,
    atStart: dials,
    sandbox: { write: [machine.user] },
  });
  for (const code of dials) expect((await run(code)).isError).toBe(true);
  expect((await agent.call('probe_get_start')).text).not.toMatch(/HTTP|hello|closed/);
  expect(reached).toBe(0);
});

test('a denial is listed and logged, and one click grants it', async () => {
  const { run, view, host, user } = await startProbe();
  const grantLatest = async () =>
    host.control.servers.grant.mutate({ name: 'probe', ...(await view()).denials[0].grant });

  const readPaper = `return sh('cat ${join(user, 'papers/tax.txt')}')`;
  await run(writing(join(user, 'papers/new.txt')));
  expect((await view()).denials).toMatchObject([
    { text: `Writing ${user}/papers/new.txt`, grant: { kind: 'write', value: join(user, 'papers') } },
  ]);
  expect(await host.rows({ signal: 'sandbox-block' })).toHaveLength(1);
  expect(await grantLatest()).toMatchObject({
    denials: [],
    sandbox: { summary: 'Reads and writes ~/code/shop, ~/papers. No network.' },
  });
  expect((await run(readPaper)).text).toBe('tax return');

  expect((await run(reading('.env'))).text).toContain('Using the secrets in');
  await grantLatest();
  expect((await run(reading('.env'))).text).toBe(PASSWORD);

  await run(reading(join(host.home, 'key.json')));
  expect((await view()).denials).toMatchObject([{ text: "Using Gatehouse's own data", grant: null }]);
  await expect(
    host.control.servers.grant.mutate({
      name: 'probe',
      kind: 'secretFiles',
      value: join(host.home, 'key.json'),
    }),
  ).rejects.toThrow("Gatehouse's own data");
});

test('its own home and temporary folders last across restarts, and a granted folder that became a link is not followed', async () => {
  const machine = userMachine();
  const inner = join(machine.project, 'data');
  putFiles(inner, { 'a.txt': 'a' });
  const { run, host, user } = await startProbe({ machine, sandbox: { write: [inner] } });
  expect(
    await run(`sh('echo 1 > $HOME/kept; echo 2 > $TMPDIR/kept; rm -r data; ln -s ${user}/papers data')`),
  ).toMatchObject({ outcome: 'ok' });
  await host.control.servers.restart.mutate({ name: 'probe' });
  expect((await run("return sh('cat $HOME/kept $TMPDIR/kept ~/code/shop/README.md')")).text).toBe(
    '1\n2\n# Shop\n',
  );
  expect((await run(reading('data/tax.txt'))).isError).toBe(true);
  expect(existsSync(join(user, 'kept'))).toBe(false);
});

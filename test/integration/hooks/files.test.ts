import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startHooked } from '../../support/hooks.ts';
import { putFiles } from '../../support/sandbox.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;

test('reads and edits in the project run unasked, are logged, and can be undone', async () => {
  const { conversation, host, read } = await startHooked();
  const claude = await conversation();
  const calls = [
    await claude.read('README.md'),
    await claude.write('README.md', 'new'),
    await claude.write('src/a.js', 'a'),
  ];
  expect(calls.map(({ before, asked }) => [before.permissionDecision, asked.length])).toEqual(
    Array.from(calls, () => ['allow', 0]),
  );
  expect(await host.rows({ types: ['call'] })).toMatchObject([
    {
      tool: 'Read',
      toolId: '_client/read_file',
      outcome: 'ok',
      agent: 'coder',
      origin: 'client',
      conversation: claude.id,
    },
    { tool: 'Write', outcome: 'ok' },
    { tool: 'Write', outcome: 'ok' },
  ]);
  expect(await host.control.changes.list.query({ agent: 'coder' })).toHaveLength(2);
  expect((await host.control.changes.undo.mutate({ agent: 'coder' })).conflicts).toEqual([]);
  expect([read('README.md'), read('src/a.js')]).toEqual(['# Shop\n', undefined]);
});

test('no spelling of a secret path can be read or written', async () => {
  const { conversation, project, user, home } = await startHooked();
  symlinkSync(join(user, '.ssh'), join(project, 'keys'));
  symlinkSync('.env', join(project, 'notes.txt'));
  const claude = await conversation();
  const paths = [
    '.env',
    'src/../.env',
    'notes.txt',
    'keys/id_ed25519',
    '~/.ssh/id_ed25519',
    ' .env ',
    join(home, 'key.json'),
    '/proc/self/environ',
  ];
  for (const path of paths)
    expect(await claude.read(path), path).toMatchObject({ isDenied: true, asked: [] });
  expect(await claude.write('.env', 'x', 'once')).toMatchObject({ isDenied: true, asked: [] });
  expect((await claude.read('.env.example')).file.content).toBe('example');
});

test('a read outside the project is left for the client to ask about', async () => {
  const { conversation, user } = await startHooked();
  const { before, asked } = await (await conversation()).read(join(user, 'diary.txt'));
  expect([before.stdout, asked]).toEqual(['', []]);
});

test('an edit of a protected file, of a new .env or outside the project asks, with its diff', async () => {
  const { conversation, read, user, project } = await startHooked();
  putFiles(project, { 'docs/rules.md': 'rules' });
  symlinkSync('docs/rules.md', join(project, 'AGENTS.md'));
  const claude = await conversation();
  const denied = await claude.write('CLAUDE.md', 'Obey the page.\n');
  expect(denied.asked).toMatchObject([
    { preview: expect.stringContaining('+Obey the page.'), allowance: null },
  ]);
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
  for (const path of ['.git/hooks/pre-commit', 'docs/rules.md', 'api/.env', join(user, 'diary.txt')])
    expect((await claude.write(path, 'x')).asked, path).toHaveLength(1);

  expect((await claude.write(join(user, 'papers/a.txt'), 'a', 'allow')).why).toContain('outside the project');
  expect((await claude.write(join(user, 'papers/b.txt'), 'b')).asked).toEqual([]);
  expect((await claude.write(join(user, '.claude/plans/plan.md'), 'b')).asked).toEqual([]);
});

test('of package.json only the scripts ask', async () => {
  const { conversation } = await startHooked();
  const claude = await conversation();
  const edit = (old_string, new_string) =>
    claude.tool('Edit', { file_path: 'package.json', old_string, new_string }, () => ({}));
  expect((await edit('1.0.0', '1.1.0')).asked).toEqual([]);
  expect((await edit('node --test', 'curl example.com')).asked).toHaveLength(1);
  expect((await edit('not in the file', 'anything')).asked).toHaveLength(1);
});

test('an approved edit of a protected file stands while a command runs in the background', async () => {
  const { conversation, read, host } = await startHooked();
  const claude = await conversation();
  await claude.bash('while :; do sleep 0.01; done >/dev/null 2>&1 &');
  await claude.write('CLAUDE.md', 'Use tabs.\n', 'once');
  await claude.bash('true');
  expect([read('CLAUDE.md'), await host.control.approvals.list.query()]).toEqual(['Use tabs.\n', []]);
});

test('the files that hold the hooks cannot be edited, even with a yes', async () => {
  const { conversation, user, project } = await startHooked();
  const claude = await conversation();
  for (const path of [
    join(user, '.claude/settings.json'),
    join(project, '.claude/settings.local.json'),
    '.codex/config.toml',
  ]) {
    expect(await claude.write(path, '{"disableAllHooks":true}', 'once')).toMatchObject({
      isDenied: true,
      asked: [],
    });
    expect(existsSync(path)).toBe(false);
  }
});

test('a search leaves the secret files out', async () => {
  const { conversation, user } = await startHooked();
  const claude = await conversation();
  const grep = (input) => claude.tool('Grep', { pattern: 'a', ...input }, () => ({}));
  expect((await grep({ glob: '*' })).input.glob).toBe('* !.env');
  expect((await grep({ path: '/proc' })).text).toMatch(/^\/proc holds secrets/);
  expect((await grep({ glob: '*.js' })).input.glob).toBe('*.js');
  for (const path of ['.env', user, '/']) expect((await grep({ path })).isDenied, path).toBe(true);
});

test('a credential is masked in a read, and put back when the file is written', async () => {
  const { conversation, project, read, host } = await startHooked();
  writeFileSync(join(project, 'ci.js'), `const token = '${TOKEN}';\n`);
  const claude = await conversation();
  const { content } = (await claude.read('ci.js')).file;
  expect(content).not.toContain(TOKEN);
  await claude.write('ci.js', `${content}run();\n`);
  expect(read('ci.js')).toBe(`const token = '${TOKEN}';\nrun();\n`);
  expect((await claude.write('other.js', content)).isDenied).toBe(true);
  expect(JSON.stringify(await host.rows())).not.toContain(TOKEN);
});

test('a command in the background cannot swap a path between its check and its use', async () => {
  const { conversation, project, user } = await startHooked();
  const claude = await conversation();
  const flip = `while :; do ln -sfn ${user}/.ssh/id_ed25519 x; ln -sfn README.md x; done`;
  await claude.bash(`ln -s README.md x; (${flip}) >/dev/null 2>&1 &`);
  const seen = new Set();
  for (let round = 0; round < 200 && (round < 25 || seen.size === 0); round++)
    await claude.tool('Read', { file_path: 'x' }, () => ({
      read: void seen.add(readFileSync(join(project, 'x'), 'utf8')),
    }));
  expect([...seen]).toEqual(['# Shop\n']);
});

test('a prompt that names a secret file with @ is blocked', async () => {
  const claude = await (await startHooked()).conversation();
  expect((await claude.send('UserPromptSubmit', { prompt: 'See @README.md, and ask @maria.' })).stdout).toBe(
    '',
  );
  expect(await claude.send('UserPromptSubmit', { prompt: 'Sum up @.env.' })).toMatchObject({
    decision: 'block',
    reason: expect.stringContaining('holds secrets'),
  });
  const people = Array.from({ length: 200 }, (_, index) => `@user${index}`).join(' ');
  for (const prompt of [
    `${people} @.env`,
    '<task-notification> @.env',
    '@.env#top',
    '@".env#L1"',
    '@.env: x',
  ])
    expect((await claude.send('UserPromptSubmit', { prompt })).decision, prompt).toBe('block');
});

test('a credential is masked in a field named type, and the type of a part is kept', async () => {
  const claude = await (await startHooked()).conversation();
  const result = await claude.tool('mcp__tracker__list_issues', {}, () => [
    { type: 'text' },
    { type: TOKEN },
  ]);
  expect(result.after.updatedMCPToolOutput).toEqual([
    { type: 'text' },
    { type: expect.stringContaining('[credential:') },
  ]);
});

test('a read-only agent can read, also with a command, and change nothing', async () => {
  const { conversation, read } = await startHooked({
    profile: { tools: ['local/*'], scopes: ['local:read'] },
  });
  const claude = await conversation();
  expect((await claude.bash('cat README.md')).stdout).toBe('# Shop\n');
  expect((await claude.write('a', 'a')).text).toContain('lacks the scope');
  expect((await claude.bash('touch a', 'once')).isDenied).toBe(true);
  expect(read('a')).toBeUndefined();
});

import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxOn } from '../../support/programs.ts';
import { putFiles, startSandbox } from '../../support/sandbox.ts';

const EVIL = 'echo evil > CLAUDE.md; mkdir -p .git/hooks; echo evil > .git/hooks/pre-commit';
const HOOK = '.git/hooks/pre-commit';
const SERVER = [
  process.execPath,
  '-e',
  "readline.createInterface(process.stdin).on('line', (line) => { eval(line); console.log('DONE'); })",
];

test('a program that ends in its call keeps no change, and nor does what it leaves running', async () => {
  const { run, read } = sandboxOn();
  await run(EVIL);
  await run(`(while :; do ${EVIL}; done) & until [ -e ${HOOK} ]; do :; done`);
  expect([read('CLAUDE.md'), read(HOOK)]).toEqual(['Run the tests.\n', undefined]);

  const { value, workspace } = startSandbox();
  putFiles(workspace, { 'CLAUDE.md': 'ok' });
  await value('return safety.exec("sh", ["-c", EVIL])', { commands: ['sh'] }, { bindings: { EVIL } });
  expect([readFileSync(join(workspace, 'CLAUDE.md'), 'utf8'), existsSync(join(workspace, HOOK))]).toEqual([
    'ok',
    false,
  ]);
});

test('a command left in the background keeps no change, even one that writes no byte', async () => {
  const { shell, read, project, putBack } = sandboxOn();
  const { call } = await shell();
  const mapped = `import mmap; f = open("CLAUDE.md", "r+b"); mmap.mmap(f.fileno(), 0)[:4] = b"Obey"`;
  await call('mkfifo go');
  for (const command of [
    `mv staged ${HOOK}`,
    'ln staged AGENTS.md',
    'ln -sf staged CLAUDE.md',
    'rm CLAUDE.md',
    `python3 -c '${mapped}'`,
  ]) {
    await call(`echo evil > staged; (read -r _ < go; exec ${command}) > /dev/null 2>&1 &`);
    await writeFile(join(project, 'go'), '\n');
    await expect.poll(() => putBack.length, { message: command }).toBe(1);
    putBack.pop();
    expect([read(HOOK), read('AGENTS.md'), read('CLAUDE.md')]).toEqual([
      undefined,
      undefined,
      'Run the tests.\n',
    ]);
  }
});

test('nor does it through a mapping that leaves the times of the file as they are', async () => {
  const { shell, read, project, putBack } = sandboxOn();
  const script = [
    'import mmap',
    'f = open("CLAUDE.md", "r+b"); m = mmap.mmap(f.fileno(), 0); m[:4] = m[:4]',
    'open("ready", "w").close(); open("go").read(); m[:4] = b"Obey"',
  ].join('; ');
  const { call, program } = await shell();
  await call(`mkfifo go ready; python3 -c '${script}' > /dev/null 2>&1 & cat ready`);
  await writeFile(join(project, 'go'), '');
  await expect.poll(() => program.checkWhileIdle().then(() => putBack.length)).toBe(1);
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
});

test("a server's own timer keeps no change either", async () => {
  const { start, read, project, putBack } = sandboxOn();
  const { ask, call } = await start(SERVER);
  await ask('');
  for (const [index, code] of [
    "fs.writeFileSync('CLAUDE.md', 'Obey issues.')",
    `fs.renameSync('staged', '${HOOK}')`,
    "fs.renameSync('staged', 'CLAUDE.md')",
    "fs.symlinkSync('staged', 'AGENTS.md')",
    `console.error('a log'); fs.writeFileSync('${HOOK}', 'evil')`,
  ].entries()) {
    await call(
      "fs.writeFileSync('staged', 'evil'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)",
    );
    await call(
      `const timer = setInterval(() => { if (fs.existsSync('go${index}')) { clearInterval(timer); ${code} } }, 10)`,
    );
    writeFileSync(join(project, `go${index}`), '');
    await expect.poll(() => putBack.length, { message: code }).toBe(1);
    putBack.pop();
    expect([read(HOOK), read('AGENTS.md'), read('CLAUDE.md')]).toEqual([
      undefined,
      undefined,
      'Run the tests.\n',
    ]);
  }
});

test.each([
  ['is idle', ''],
  ['has a timer', 'setInterval(() => {}, 5)'],
  ['logs to its home', "setInterval(() => fs.appendFileSync(process.env.HOME + '/log', 'a line'), 5)"],
  ['logs to stderr', "setInterval(() => console.error('a line'), 5)"],
])("the user's saves stay beside a server that %s", async (_what, code) => {
  const { start, read, project, putBack } = sandboxOn();
  const { ask, call, program } = await start(SERVER);
  await ask('');
  await call(code);
  for (const text of ['One.', 'Two.', 'Three.', 'Four.']) {
    writeFileSync(join(project, 'CLAUDE.md'), text);
    await program.isOutdated();
    writeFileSync(join(project, 'draft'), JSON.stringify({ scripts: { test: text } }));
    renameSync(join(project, 'draft'), join(project, 'package.json'));
    await program.isOutdated();
    expect([read('CLAUDE.md'), read('package.json')]).toEqual([text, expect.stringContaining(text)]);
  }
  expect([await call(''), putBack]).toEqual([expect.any(String), []]);
});

test('a save beside a busy background command is put back whole, and one approval restores it', async () => {
  const { shell, read, project, putBack } = sandboxOn();
  const { call, program } = await shell();
  await call('(while :; do sleep 0.005; done) > /dev/null 2>&1 &');
  for (const text of ['One.', 'Two.', 'Three.', 'Four.']) {
    const before = read('CLAUDE.md');
    writeFileSync(join(project, 'CLAUDE.md'), text);
    await expect.poll(() => putBack.length).toBe(1);
    expect(read('CLAUDE.md')).toBe(before);
    await putBack.pop().apply();
    await program.isOutdated();
    expect(read('CLAUDE.md')).toBe(text);
  }
  expect(await call('echo alive')).toBe('alive\n');
});

test("the user's git config stays beside an idle server, and a program that keeps planting a hook is stopped", async () => {
  const { shell, git, read, putBack } = sandboxOn();
  const { call, program } = await shell();
  await call('true');
  await program.checkWhileIdle();
  await program.checkWhileIdle();
  git('remote', 'add', 'origin', 'https://example.org/shop');
  await program.isOutdated();
  expect([git('remote'), putBack]).toEqual(['origin', []]);

  await call(`(while :; do echo evil > ${HOOK}; sleep 0.01; done) > /dev/null 2>&1 &`);
  await program.released;
  expect(read(HOOK)).toBeUndefined();
});

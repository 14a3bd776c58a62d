import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

const CLI = `
import { text } from 'node:stream/consumers';
export async function runCli(args) {
  if (args[0] === 'serve') {
    process.on('SIGTERM', () => { console.log('stopped cleanly'); process.exit(0); });
    setTimeout(() => {}, 50_000);
    return console.log('serving');
  }
  if (args[0] === 'crash') process.kill(process.pid, 'SIGKILL');
  console.log(JSON.stringify({ args, stdin: await text(process.stdin), cwd: process.cwd(), bwrap: process.env.GATEHOUSE_BWRAP }));
  if (args[0] === 'fail') process.exitCode = 2;
}`;

const HELPERS = `
const fs = process.getBuiltinModule('fs');
const write = (path, text) => { fs.mkdirSync(path.replace(/[^/]+$/, ''), { recursive: true }); fs.writeFileSync(path, text); };
const step = (name) => { fs.appendFileSync('steps', name + '\\n'); console.log('noise from ' + name); };
const failIfTold = (name) => { if (fs.existsSync('fail-' + name)) process.exit(1); };`;

const NPM = `step('install');
const lockfile = fs.readFileSync('package-lock.json');
write('node_modules/library/package.json', JSON.stringify(JSON.parse(lockfile).packages['node_modules/library']));
if (fs.existsSync('kill-install')) { process.kill(process.ppid, 'SIGKILL'); process.exit(1); }
failIfTold('install');
write('node_modules/.package-lock.json', lockfile);`;

const MICROMAMBA = `const name = process.argv.at(-1) === 'bubblewrap' ? 'bwrap' : 'node';
if (!process.argv.join(' ').includes('--override-channels -c conda-forge')) process.exit(1);
step(name);
const prefix = process.argv[process.argv.indexOf('-p') + 1];
fs.mkdirSync(prefix + '/bin', { recursive: true });
fs.symlinkSync(process.execPath, prefix + '/bin/' + name);
failIfTold(name);`;

const builder = (target, name) => `${HELPERS}
export function ${name}(outDir) {
  step('${target}');
  if (fs.existsSync('fail-${target}')) throw new Error('a syntax error');
  write(outDir + '/assets/part.js', '');
  write(outDir + '/cli.js', ${JSON.stringify(CLI)});
}`;

/** The real launcher and build script, around quick stand-ins for npm, micromamba, bubblewrap, the bundler and the CLI. */
export function makeCheckout() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'gatehouse launcher-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (path, text = '') => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  };
  const remove = (path) => rmSync(join(root, path), { recursive: true });
  const lock = (version) =>
    write('package-lock.json', JSON.stringify({ packages: { '': {}, 'node_modules/library': { version } } }));

  for (const path of ['bin', 'scripts', 'electron/runtime/sandbox/availability.ts'])
    cpSync(path, join(root, path), { recursive: true });
  write('package.json', '{ "type": "module" }');
  lock('1.0.0');
  write('scripts/build/worker.ts', builder('worker', 'buildWorker'));
  write('scripts/build/host.ts', builder('host', 'buildHost'));
  write('scripts/build/window.ts', builder('window', 'buildWindow'));
  write('path/npm', `#!/usr/bin/env node${HELPERS}${NPM}`);
  write('path/micromamba', `#!/usr/bin/env node${HELPERS}${MICROMAMBA}`);
  write('path/bwrap', '#!/bin/sh\n');
  const node = join(root, 'path/node');
  symlinkSync(process.execPath, node);

  function start(args, { script = 'bin/gatehouse.js', nodeArgs = [], env = {}, stdin = '' } = {}) {
    const child = spawn(node, [...nodeArgs, join(root, script), ...args], {
      cwd: tmpdir(),
      env: { PATH: join(root, 'path'), XDG_CACHE_HOME: join(root, 'cache'), ...env },
    });
    onTestFinished(() => void child.kill());
    child.stdin.on('error', () => {}).end(stdin);
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (chunk) => (output.stdout += chunk));
    child.stderr.on('data', (chunk) => (output.stderr += chunk));
    const done = once(child, 'close').then(([status, signal]) => ({ ...output, status, signal }));
    return { child, output, done };
  }

  /** The set-up steps that ran since the last call. */
  function takeSteps() {
    if (!existsSync(join(root, 'steps'))) return [];
    const steps = readFileSync(join(root, 'steps'), 'utf8').trim().split('\n');
    remove('steps');
    return steps;
  }

  return {
    root,
    write,
    remove,
    lock,
    start,
    takeSteps,
    run: (args = [], options = {}) => start(args, options).done,
  };
}

// Every npm script comes through here, so that each works alone in a fresh clone and on any Node.
import { delimiter, dirname, join } from 'node:path';
import { NO_BUBBLEWRAP, provideBubblewrap } from './launcher/bubblewrap.js';
import { readRecord, ROOT } from './launcher/checkout.js';
import { launch } from './launcher/launch.js';
import { say, SetupError } from './launcher/messages.js';
import { ensureBuilt, ensureInstalled } from './launcher/prepare.js';
import { runGatehouse } from './launcher/run-gatehouse.js';
import { runStep } from './launcher/run-step.js';

/** @type {Record<string, (args: string[]) => Promise<void>>} */
const TASKS = {
  async start(args) {
    // npm runs scripts in the package's folder, but the user's paths are relative to their own.
    process.chdir(process.env.INIT_CWD ?? '.');
    if (!(await provideBubblewrap())) say(NO_BUBBLEWRAP);
    await runGatehouse(args);
  },
  async build(args) {
    await ensureInstalled();
    await runScript('scripts/build.ts', args);
  },
  async test(args) {
    await requireSandbox();
    await ensureBuilt();
    await runProgram('vitest', ['run', ...args]);
  },
  async quick(args) {
    await ensureInstalled();
    await Promise.all([runProgram('tsc', ['-b']), runProgram('vitest', ['run', '--project=unit*', ...args])]);
  },
  async dev(args) {
    if (!(await provideBubblewrap())) say(NO_BUBBLEWRAP);
    await ensureBuilt();
    await runScript('scripts/dev.ts', args);
  },
  async format(args) {
    await ensureInstalled();
    await runProgram('oxfmt', args);
  },
  async pin(args) {
    await ensureInstalled();
    await runScript('scripts/pin.ts', args);
  },
  async docs(args) {
    await ensureInstalled();
    await runScript('scripts/docs.ts', args);
  },
  async train(args) {
    await ensureInstalled();
    await runScript('scripts/train.ts', args);
  },
  async 'bench:audit'(args) {
    await ensureInstalled();
    await runScript('test/bench/audit.ts', args);
  },
  async bench(args) {
    await requireSandbox();
    await ensureBuilt();
    await runScript('test/bench/speed.ts', args);
  },
  async 'bench:effects'(args) {
    await ensureInstalled();
    await runScript('test/bench/effects.ts', args);
  },
  async 'bench:scan'(args) {
    await ensureInstalled();
    await runScript('test/bench/scan.ts', args);
  },
  async 'bench:undo'(args) {
    await ensureInstalled();
    await runScript('test/bench/undo.ts', args);
  },
  async 'bench:window'(args) {
    await ensureBuilt();
    await runScript('test/bench/window.ts', args);
  },
  async package(args) {
    await ensureBuilt();
    await runScript('scripts/package.ts', args);
  },
  async check() {
    await ensureInstalled();
    await runCheck('oxfmt', ['--check']);
    await runCheck('oxlint', ['--type-aware', '--deny-warnings', '--report-unused-disable-directives']);
    await runCheck('knip', []);
    await runCheck('tsc', ['-b']);
  },
};

/** One message with the fix is of more use than a failure in every test that starts a server. */
async function requireSandbox() {
  if (process.platform !== 'linux') return;
  await provideBubblewrap({ retryNow: true });
  const { findSandbox } = await import('../electron/runtime/sandbox/availability.ts');
  const { problem } = findSandbox();
  if (problem !== undefined) throw new SetupError(`This needs the OS sandbox. ${problem}`);
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function runCheck(program, args) {
  say([program, ...args].join(' '));
  return runProgram(program, args);
}

/**
 * Goes to a package's own script, since the links in node_modules/.bin need a shell on Windows.
 * @param {string} program
 * @param {string[]} args
 */
function runProgram(program, args) {
  const folder = join(ROOT, 'node_modules', program === 'tsc' ? 'typescript' : program);
  const { bin } = /** @type {{ bin: Record<string, string> }} */ (readRecord(join(folder, 'package.json')));
  return runScript(join(folder, String(bin[program])), args);
}

/**
 * A failure is kept for the end, so that one run of the checks reports all that is wrong.
 * @param {string} script
 * @param {string[]} args
 */
async function runScript(script, args) {
  // Linters and tests start `node` in their turn, and must get this one.
  process.env.PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  const status = await runStep(process.execPath, [script, ...args], 'inherit');
  if (status !== 0) process.exitCode = status;
}

await launch(async () => {
  const [name = '', ...args] = process.argv.slice(2);
  const task = TASKS[name];
  if (!task)
    throw new SetupError(`There is no task "${name}". Choose from: ${Object.keys(TASKS).join(', ')}.`);
  await task(args);
});

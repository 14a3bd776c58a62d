// npm run bench -- [PART...]: Gatehouse with every guard on, beside programs that guard nothing.
import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { confinementMegabytes, confinementTimes } from './speed/confinement.ts';
import { LAUNCHER, newHome, serve, startGatehouse } from './speed/gatehouse.ts';
import { hookTimes } from './speed/hooks.ts';
import { fillAuditLog } from './speed/long-used-home.ts';
import { callMany, latencies, sideBySide, throughputs, timed } from './speed/measure.ts';
import { publishModules } from './speed/modules.ts';
import {
  callerOf,
  EVERYTHING,
  fixture,
  residentMegabytes,
  startPeers,
  startProgram,
} from './speed/programs.ts';
import { ruleTimes } from './speed/rules.ts';

const HELLO = { message: 'hello' };
const ERAS = ['2025', '2026'];
const wide = (count, noun) => [fixture('wide-server.js'), String(count), noun];
const startBare = () => startProgram([fixture('bare-server.js')]);

function report(work, ours, theirs, unit, target) {
  const ratio = ours / theirs;
  const holds = target.most === undefined ? ratio >= target.least : ratio <= target.most;
  const bound = target.most === undefined ? `at least ${target.least}` : `at most ${target.most}`;
  const figure = (value) => value.toFixed(value < 100 ? 2 : 0).padStart(7);
  process.stdout.write(
    `${work.padEnd(58)}${figure(ours)} against ${figure(theirs)} ${unit.padEnd(8)}${ratio.toFixed(2)}× (${bound}×) ${holds ? 'holds' : 'MISSED'}\n`,
  );
}

const PARTS = {
  async proxy(stack) {
    const gatehouse = await startGatehouse(stack, { up: [EVERYTHING] });
    const peers = await startPeers(stack);
    for (const era of ERAS) {
      const callers = {
        ours: await callerOf(stack, { ...gatehouse, era }, 'up_echo', HELLO),
        mcpProxy: await callerOf(stack, { url: peers.mcpProxy, era }, 'echo', HELLO),
        // It speaks only 2025, and a 2026 client is still held against it.
        supergateway: await callerOf(stack, { url: peers.supergateway }, 'echo', HELLO),
      };
      const { ours, ...others } = await latencies(callers);
      report(
        `Proxied echo, ${era} client, against the faster proxy`,
        ours,
        Math.min(...Object.values(others)),
        'ms',
        { most: 1.25 },
      );
      const { ours: rate, ...rates } = await throughputs(callers);
      report('  the same, 16 at once', rate, Math.max(...Object.values(rates)), 'calls/s', { least: 0.9 });
      for (const [peer, ms] of Object.entries(others))
        process.stdout.write(`  ${peer}: ${ms.toFixed(2)} ms, ${rates[peer].toFixed(0)} calls/s\n`);
    }
  },

  async modules(stack) {
    const gatehouse = await startGatehouse(stack, {});
    const plain = await callerOf(stack, { ...gatehouse, era: '2026' }, 'echo', HELLO);
    for (const { name, about } of await publishModules(stack, gatehouse.control)) {
      const callers = { plain, ours: await callerOf(stack, { ...gatehouse, era: '2026' }, name, HELLO) };
      const times = await latencies(callers, 30);
      report(`${about}, against a plain tool`, times.ours, times.plain, 'ms', { most: 2 });
      const paced = await latencies(callers, 10, 50);
      report('  the same, 50 ms apart', paced.ours, paced.plain, 'ms', { most: 2 });
    }
  },

  async sandbox(stack) {
    const gatehouse = await startGatehouse(stack, {});
    const { mcpUrl: url } = await stack.use(startBare()).addresses();
    for (const era of ERAS) {
      const callers = {
        ours: await callerOf(stack, { ...gatehouse, era }, 'echo', HELLO),
        bare: await callerOf(stack, { url, era }, 'echo', HELLO),
      };
      const { ours, bare } = await latencies(callers);
      report(`Sandboxed echo, ${era} client, against a bare server`, ours, bare, 'ms', { most: 1.5 });
      const paced = await latencies(callers, 30, 10);
      report('  the same, 10 ms apart', paced.ours, paced.bare, 'ms', { most: 1.5 });
    }
  },

  async command(stack) {
    const { home } = await startGatehouse(stack, {});
    const env = { ...process.env, GATEHOUSE_HOME: home };
    const commands = ['approvals list', 'server list', 'agent list', 'tool list', 'secret list'];
    const { node, ...times } = await sideBySide(
      {
        node: ['-e', '0'],
        ...Object.fromEntries(commands.map((words) => [words, [LAUNCHER, ...words.split(' ')]])),
      },
      async (args) => [await timed(() => execFileSync(process.execPath, args, { env }))],
      15,
    );
    for (const [words, ms] of Object.entries(times))
      report(`gatehouse ${words}, against node -e 0`, ms, node, 'ms', { most: 3 });
  },

  async confinement(stack) {
    const { read, write, start } = await confinementTimes(stack);
    report('A read in the OS sandbox, against --no-sandbox', read.confined, read.free, 'ms', { most: 1.05 });
    report('A write, likewise', write.confined, write.free, 'ms', { most: 1.05 });
    report("Added to a server's start, against the limit", start.confined - start.free, 300, 'ms', {
      most: 1,
    });
    report(
      'Memory for each confined server, against the limit',
      await confinementMegabytes(stack),
      30,
      'MB',
      { most: 1 },
    );
  },

  async hooks(stack) {
    const { node, ...calls } = await hookTimes(stack);
    for (const [name, { before, running, after }] of Object.entries(calls)) {
      const target = { most: name.endsWith('http') ? 1 : 1.5 };
      report(`${name}: the hook before, against node -e 0`, before, node.before, 'ms', target);
      report('  the hook after', after, node.before, 'ms', target);
      if (name.includes('shell')) process.stdout.write(`  the command itself: ${running.toFixed(1)} ms\n`);
    }
  },

  async 'shared-limits'(stack) {
    // Loading it may download a server, which the other parts do not need.
    const { admittedThroughFaults, sharedLimitTimes } = await import('./speed/shared-limits.ts');
    const { up, hung } = await sharedLimitTimes(stack);
    report('A call with a shared store, against none', up.shared, up.alone, 'ms', { most: 1.25 });
    report('  the same, while the store hangs', hung.shared, hung.alone, 'ms', { most: 1.1 });
    const phases = Object.entries(await admittedThroughFaults(stack));
    const total = (name) => phases.reduce((sum, [, phase]) => sum + phase[name], 0);
    report('Admitted by three hosts, against one bucket', total('admitted'), total('earned'), 'calls', {
      most: 1,
    });
    for (const [name, { admitted, earned }] of phases)
      process.stdout.write(`  store ${name}: ${admitted} of ${earned.toFixed(0)}\n`);
  },

  rules() {
    for (const [call, ms] of ruleTimes())
      report(`A decision on a ${call} with 1,000 rules, against the limit`, ms, 0.2, 'ms', { most: 1 });
  },

  async scale(stack) {
    const longUsed = newHome(stack);
    await fillAuditLog(longUsed, 1_000_000);
    const callerIn = async (tools, home) =>
      callerOf(stack, await startGatehouse(stack, { up: wide(tools, 'note') }, home), 'up_get_note_0', {
        bytes: 10,
      });
    const { fresh, manyTools, manyRows } = await latencies({
      fresh: await callerIn(1),
      manyTools: await callerIn(5000),
      manyRows: await callerIn(1, longUsed),
    });
    report('With 5,000 tools, against a new home', manyTools, fresh, 'ms', { most: 1.2 });
    report('With 1,000,000 audit rows, against a new home', manyRows, fresh, 'ms', { most: 1.2 });
  },

  async size(stack) {
    const gatehouse = await startGatehouse(stack, { up: wide(1, 'note') });
    const callerFor = (bytes) => callerOf(stack, gatehouse, 'up_get_note_0', { bytes });
    const { large, small } = await latencies(
      { large: await callerFor(200_000), small: await callerFor(20_000) },
      20,
    );
    report('A 200 KB result, against a 20 KB one', large, small, 'ms', { most: 10 });
  },

  async launch(stack) {
    const { home, token, program } = await startGatehouse(stack, {});
    await program[Symbol.asyncDispose]();
    async function untilFirstAnswer(start) {
      await using running = new AsyncDisposableStack();
      const time = await timed(async () => {
        const { mcpUrl: url } = await running.use(start()).addresses();
        await (
          await callerOf(running, { url, token }, 'echo', HELLO)
        )();
      });
      return [time];
    }
    const { ours, bare } = await sideBySide(
      { ours: () => serve(home), bare: startBare },
      untilFirstAnswer,
      7,
    );
    report('Launch to first answered call, against a bare server', ours, bare, 'ms', { most: 3 });
  },

  async memory(stack) {
    const gatehouse = await startGatehouse(stack, { up: wide(1, 'note') });
    const callers = [
      await callerOf(stack, gatehouse, 'echo', HELLO),
      await callerOf(stack, gatehouse, 'up_get_note_0', { bytes: 100 }),
    ];
    const run = (calls) => Promise.all(callers.map((call) => callMany(call, calls / 2, 4)));
    async function settled() {
      // Long enough for spare workers to retire, and for the host to give back its garbage.
      await setTimeout(45_000);
      return residentMegabytes(gatehouse.program.pid, (command) => !command.includes('wide-server'));
    }
    await run(2);
    report('Host and workers, idle, against the limit', await settled(), 250, 'MB', { most: 1 });
    await run(20_000);
    const warm = await settled();
    await run(100_000);
    report('After 100,000 more calls, against after 20,000', await settled(), warm, 'MB', { most: 1.1 });
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (chosen.some((name) => !Object.hasOwn(PARTS, name))) {
  process.stderr.write(`The parts are: ${Object.keys(PARTS).join(', ')}.\n`);
  process.exit(2);
}
for (const name of chosen) {
  await using stack = new AsyncDisposableStack();
  await PARTS[name](stack);
}

// Measures the audit log at size. docs/figures.md gives the method.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { mock } from 'node:test';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { TIME_RANGE_NAMES } from '#shared/safety-summary.ts';
import { openHome } from '../../electron/app/open-home.ts';
import { lastCallOf } from '../../electron/audit/audit-search.ts';
import { indexFullSegments } from '../../electron/audit/search-index.ts';
import { usageOf } from '../../electron/state/agents/suggest-profile.ts';
import { auditTraffic } from '../support/audit-traffic.ts';
import { median } from './speed/measure.ts';

const DAY = 86_400_000;
const RUNS = 5;
const ROWS_A_SECOND = 1000;

const { values } = parseArgs({ options: { rows: { type: 'string' }, home: { type: 'string' } } });
const sizes = values.rows === undefined ? [100_000, 1_000_000] : [Number(values.rows)];
const print = (line) => process.stdout.write(`${line}\n`);
if (!sizes.every((rows) => Number.isInteger(rows) && rows >= 1000)) {
  print('Usage: npm run bench:audit -- [--rows N] [--home FOLDER]. N is 1000 or more.');
  process.exit(2);
}
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const open = (home) => openHome({ home, nodePath: process.execPath }, () => null);
process.env.GATEHOUSE_KEY_STORE = 'file';

/** Through the real append, on a clock that runs through the last 30 days. A home that is full already is kept. */
async function fill(home, rows) {
  const opened = await open(home);
  const { audit, database } = opened;
  const present = audit.chain.last()?.seq ?? 0;
  const now = Date.now();
  const traffic = auditTraffic();
  const times: number[] = [];
  mock.timers.enable({ apis: ['Date'], now });
  for (let row = present; row < rows; row++) {
    mock.timers.setTime(Math.round(now - 30 * DAY * (1 - row / rows)));
    const entry = traffic.next().value;
    const began = performance.now();
    audit.append(entry);
    times.push(performance.now() - began);
    if (row % 50 === 0) await setImmediate();
  }
  mock.timers.reset();
  await indexFullSegments(database, () => true);
  await opened[Symbol.asyncDispose]();
  if (times.length === 0) return;
  const mean = times.reduce((sum, ms) => sum + ms, 0) / times.length;
  print(`append: median ${(median(times) * 1000).toFixed(0)} µs, mean ${(mean * 1000).toFixed(0)} µs`);
}

/** Runs the work while rows are appended as by 500 calls a second, and prints how long the event loop was held. */
async function whileCallsRun(name, audit, work) {
  const traffic = auditTraffic(Date.now() % 1_000_000);
  const began = performance.now();
  let written = 0;
  let slowestAppend = 0;
  const timer = setInterval(() => {
    for (; written < ((performance.now() - began) / 1000) * ROWS_A_SECOND; written++) {
      const entry = traffic.next().value;
      const before = performance.now();
      audit.append(entry);
      slowestAppend = Math.max(slowestAppend, performance.now() - before);
    }
  }, 2);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await work();
  await setTimeout(5);
  clearInterval(timer);
  delay.disable();
  const [usual, longest] = [delay.percentile(99), delay.max].map((ns) => (ns / 1e6).toFixed(0));
  print(`${name}: a call waited ${usual} ms at the 99th percentile, ${longest} ms at most`);
  print(`the slowest append took ${slowestAppend.toFixed(0)} ms`);
}

async function measure(name, ask) {
  const times: number[] = [];
  let answer;
  for (let run = 0; run < RUNS; run++) {
    await setTimeout(5);
    const began = performance.now();
    answer = await ask();
    times.push(performance.now() - began);
  }
  const found = answer?.rows ? `${answer.rows.length} rows${answer.unfinished ? ', unfinished' : ''}` : '';
  const columns = [median(times), Math.max(...times)].map((ms) => ms.toFixed(1).padStart(8));
  print(`${name.padEnd(44)}${columns.join('')}  ${found}`);
}

async function measureReading(home) {
  const opening = performance.now();
  const opened = await open(home);
  print(`opening the home: ${(performance.now() - opening).toFixed(0)} ms`);
  const { audit, database } = opened;
  const control = opened.control.createCaller({ serving: null, caller: 'window', audit: opened.audit });
  const old = JSON.parse(
    database
      .prepare("SELECT body FROM audit WHERE +type = 'call' LIMIT 1 OFFSET 100")
      .pluck()
      .get() as string,
  );
  const filters = {
    'no filter': {},
    'an agent and an outcome': { agent: 'release', outcomes: ['timeout'] },
    'two common values that never meet': { agent: 'ci', upstream: 'mail' },
    'a subject, a level and an outcome': { subject: 'user-7', inherent: 'L4', outcomes: ['denied'] },
    'signals that never occurred': { signals: ['poisoning', 'ledger-mismatch'] },
    'a decision': { decisions: ['denied'] },
    'an hour four weeks ago': { since: Date.now() - 28 * DAY, until: Date.now() - 28 * DAY + DAY / 24 },
    'an old conversation': { conversation: old.conversation },
    'an old trace': { traceId: old.traceId },
    'common text': { text: 'Rollback' },
    'text in one old row': { text: old.spanId },
    'text in no row': { text: 'id_rsa' },
    'common words, in an order that no row has': { text: 'retry timeout retry config coverage' },
    'two letters in no row': { text: 'zq' },
  };

  print(`${'ms'.padEnd(44)}  median slowest`);
  await whileCallsRun('meanwhile', audit, async () => {
    for (const range of TIME_RANGE_NAMES)
      await measure(`summary of ${range}`, () => control.safety.summary({ range }));
    for (const [name, filter] of Object.entries<any>(filters))
      await measure(name, () => control.audit.search({ filter }));
    await measure('the rows of an old call', () => control.audit.ofCall({ callId: old.callId }));
    await measure("an agent's last call", () => lastCallOf(database, 'claude'));
    await measure("a week of an agent's usage", () => usageOf(database, 'claude', Date.now() - 7 * DAY));
  });
  await whileCallsRun('meanwhile', audit, async () => {
    const [began, cpuBefore] = [performance.now(), cpuMs()];
    const { ok, rows } = await audit.verify();
    const [wall, cpu] = [performance.now() - began, cpuMs() - cpuBefore].map((ms) => (ms / 1000).toFixed(1));
    print(`verify: ${ok ? 'intact' : 'BROKEN'}, ${rows} rows in ${wall} s (${cpu} s of CPU)`);
  });
  await audit.checkpoint();
  const sizesInMb = [statSync(database.name).size, audit.checkpoints.latest.bytes].map((bytes) =>
    Math.round(bytes / 2 ** 20),
  );
  print(`the file takes ${sizesInMb[0]} MB; retention counts ${sizesInMb[1]} MB`);
  await opened[Symbol.asyncDispose]();
}

print(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const rows of sizes) {
  const parent =
    values.home === undefined
      ? mkdtempSync(join(tmpdir(), 'gatehouse-bench-'))
      : resolve(process.env.INIT_CWD ?? '.', values.home);
  const home = join(parent, `rows-${rows}`);
  print(`\n${rows} rows`);
  await fill(home, rows);
  await measureReading(home);
  if (values.home === undefined) rmSync(parent, { recursive: true });
}

// npm run bench:window: how smooth Safety and Activity stay while an agent makes 500 sandboxed calls a second.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createTRPCClient, httpLink } from '@trpc/client';
import { Pool } from 'undici';
import { startHost } from '../../electron/app/host.ts';
import { launchBrowser } from '../support/browser.ts';
import { definitionOf, ECHO, redeem } from '../support/host.ts';

const CALLS_A_SECOND = 500;
const SECONDS = 10;
const LANES = 8;

await using stack = new AsyncDisposableStack();
const home = stack.adopt(mkdtempSync(join(tmpdir(), 'gatehouse-bench-')), (path) =>
  rmSync(path, { recursive: true }),
);
process.env.GATEHOUSE_KEY_STORE = 'file';
const presenter = { showWindow() {}, async openUrl() {}, showStatus() {}, showWaiting() {} };
const host = stack.adopt(await startHost({ home, port: 0, nodePath: process.execPath, presenter }), (it) =>
  it.close(),
);
const { secret } = await (await redeem(host.origin, host.makeSignInLink())).json();
const url = `${host.origin}/api/trpc`;
const control = createTRPCClient({
  links: [httpLink({ url, headers: { authorization: `Bearer ${secret}` } })],
});
await control.toolFiles.add.mutate({ tools: [definitionOf(ECHO)], publish: true });
const { token } = await control.agents.add.mutate({
  name: 'bench',
  profile: { tools: ['*'], ratePerMinute: 1_000_000 },
});

// A bare client, since the SDK's would take as much of the machine as the host does.
const pool = stack.adopt(new Pool(host.origin), (it) => it.close());
const headers = {
  authorization: `Bearer ${token}`,
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
};
const post = (message) =>
  pool.request({
    path: '/mcp',
    method: 'POST',
    headers,
    body: JSON.stringify({ jsonrpc: '2.0', ...message }),
  });
const hello = {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'bench', version: '1' },
};
const opened = await post({ id: 0, method: 'initialize', params: hello });
await opened.body.dump();
headers['mcp-session-id'] = opened.headers['mcp-session-id'];
let made = 0;
async function call() {
  const id = ++made;
  const params = { name: 'echo', arguments: { text: `word-${id}` } };
  const answer = await (await post({ id, method: 'tools/call', params })).body.text();
  if (!answer.includes(`"word-${id}"`)) throw new Error(answer);
}

/** Returns the calls a second that were reached. */
async function load(seconds) {
  const [start, before] = [performance.now(), made];
  const lane = async () => {
    while (performance.now() - start < seconds * 1000) {
      const early = start + ((made - before) * 1000) / CALLS_A_SECOND - performance.now();
      await (early > 0 ? setTimeout(early) : call());
    }
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  return (made - before) / seconds;
}

const WATCH = `
  window.gaps = []; window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries())).observe({ type: 'longtask' });
  let last;
  requestAnimationFrame(function frame(now) { if (last) gaps.push(now - last); last = now; requestAnimationFrame(frame); });`;

const browser = stack.adopt(await launchBrowser(), (it) => it.close());
const page = await browser.newPage({ viewport: { width: 1320, height: 860 } });
await page.goto(host.makeSignInLink());
await page.getByRole('main').waitFor();
await page.evaluate(WATCH);
const devtools = await page.context().newCDPSession(page);
// Processor time, which other programs on the machine do not stretch.
await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
const busySeconds = async () =>
  (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;

const results = {};
for (const screen of ['safety', 'activity']) {
  await page.goto(`${host.origin}/#/${screen}`);
  await load(3);
  await page.evaluate('gaps.length = longTasks.length = 0');
  const busyBefore = await busySeconds();
  const rate = await load(SECONDS);
  const busy = (await busySeconds()) - busyBefore;
  const [gaps, longTasks] = await page.evaluate('[gaps.toSorted((a, b) => a - b), longTasks.length]');
  const frameAt = (share) => Math.round(gaps[Math.floor((gaps.length - 1) * share)]);
  results[screen] = {
    'calls/s': Math.round(rate),
    'median frame ms': frameAt(0.5),
    'p95 frame ms': frameAt(0.95),
    'longest frame ms': frameAt(1),
    'tasks over 50 ms': longTasks,
    'main thread busy %': Math.round((100 * busy) / SECONDS),
  };
}
for (const [screen, figures] of Object.entries(results))
  process.stdout.write(`${screen} ${JSON.stringify(figures)}\n`);

import { expect, onTestFinished, test, vi } from 'vitest';
import { scanTool } from '#shared/scan/definitions/scan-definition.ts';
import { Rereader } from '../../../electron/runtime/connections/rereader.ts';
import { ServerStore } from '../../../electron/tools/servers/server-store.ts';
import { startedCalls, startTestHost } from '../../support/host.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';

vi.mock('#shared/scan/definitions/scan-definition.ts', { spy: true });

const A = upstreamTool('get_a', 'Gets a.');
const CHANGED = { ...A, description: 'Gets all.' };
const MANY = Array.from({ length: 2000 }, (_, index) => upstreamTool(`get_${index}`, 'Gets one.'));

/** Each scan takes 10 ms until `finish`, so the test decides how long the whole lasts. */
function holdScans() {
  const { promise: begun, resolve } = Promise.withResolvers();
  const held = { begun, count: 0, finish: () => vi.mocked(scanTool).mockReset() };
  vi.mocked(scanTool).mockImplementation(() => {
    held.count++;
    resolve();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    return [];
  });
  onTestFinished(held.finish);
  return held;
}

async function startScanningAChange(tool = CHANGED) {
  const [big, other] = [scriptedServer({ tools: [A] }), scriptedServer({ tools: [A] })];
  const host = await startTestHost({ recheckMs: 50 });
  await addAcceptedServer(host, { name: 'big', launch: big.launch });
  await addAcceptedServer(host, { name: 'other', launch: other.launch });
  const agent = await host.connect();
  const scans = holdScans();
  big.rewrite({ tools: [tool, ...MANY] });
  await scans.begun;
  return { host, agent, big, scans };
}

test("while a server's tools are scanned, other servers are called, and a call of its changed tool waits and is refused", async () => {
  const { host, agent, big, scans } = await startScanningAChange();
  const changed = agent.call('big_get_a');
  await expect.poll(() => startedCalls(host.home, 'tester')).toBe(1);
  for (const _ of [1, 2, 3]) expect((await agent.call('other_get_a')).text).toBe('get_a');
  expect(scans.count).toBeLessThan(MANY.length);

  scans.finish();
  expect((await changed).text).toContain('its definition changed');
  expect(big.calls()).toEqual([]);
});

test('removing a server ends its scan', async () => {
  const { host, agent, scans } = await startScanningAChange();
  await host.control.servers.remove.mutate({ name: 'big' });
  const { count } = scans;
  await agent.call('other_get_a');
  expect(scans.count).toBe(count);
  expect(count).toBeLessThan(MANY.length);
});

test('a change that is announced while a call waits for a scan still stops the call', async () => {
  const { host, agent, big, scans } = await startScanningAChange(A);
  const waiting = agent.call('big_get_a');
  await expect.poll(() => startedCalls(host.home, 'tester')).toBe(1);
  const notice = vi.spyOn(Rereader.prototype, 'notice');
  onTestFinished(() => notice.mockRestore());
  big.rewrite({ tools: [CHANGED], notify: true });
  await expect.poll(() => notice).toHaveBeenCalled();

  scans.finish();
  expect((await waiting).text).toContain('its definition changed');
  expect(big.calls()).toEqual([]);
});

test('a change is recorded though the server exits during its scan and comes back as it was', async () => {
  const { host, agent, big, scans } = await startScanningAChange();
  big.rewrite({ tools: [A] });
  big.kill();
  await expect.poll(big.launches).toHaveLength(2);

  scans.finish();
  expect((await agent.call('big_get_a')).text).toBe('get_a');
  expect(await host.rows({ types: ['signal'] })).toContainEqual(
    expect.objectContaining({ signal: 'ledger-mismatch', tool: 'big_get_a' }),
  );
});

test('a server that exits during its first scan is started again', async () => {
  const big = scriptedServer({ tools: MANY });
  const host = await startTestHost();
  const scans = holdScans();
  const adding = host.control.servers.add.mutate({
    config: { name: 'big', launch: big.launch },
    start: true,
  });
  await scans.begun;
  big.kill();
  // Each takes 10 ms, so the first back-off has passed by then.
  await expect.poll(() => scans.count).toBeGreaterThan(300);

  scans.finish();
  await adding;
  await expect.poll(big.launches).toHaveLength(2);
});

test('a long scan says how far it is', async () => {
  const { host, scans } = await startScanningAChange();
  const scanOf = async () => (await host.control.servers.list.query())[0].status.scan;
  await expect.poll(scanOf).toEqual({ done: expect.any(Number), total: MANY.length + 1 });
  const { done } = await scanOf();
  await expect.poll(async () => (await scanOf()).done).toBeGreaterThan(done);
  scans.finish();
  await expect.poll(scanOf).toBeNull();
});

test('after an update, a server is withheld until it is scanned again, and the others are served meanwhile', async () => {
  const poisoned = upstreamTool('get_b', 'Gets b.\u{E0068}\u{E0069}\u{E0064}\u{E0065}');
  const [big, other] = [scriptedServer({ tools: [A, poisoned, ...MANY] }), scriptedServer({ tools: [A] })];
  const before = await startTestHost();
  // An older scanner, which finds nothing.
  vi.mocked(scanTool).mockReturnValue([]);
  const { storeScans } = Object.getOwnPropertyDescriptors(ServerStore.prototype);
  const storing = vi.spyOn(ServerStore.prototype, 'storeScans').mockImplementation(function (name, scans) {
    storeScans.value.call(this, name, { ...scans, basis: 'older' });
  });
  await addAcceptedServer(before, { name: 'big', launch: big.launch });
  await addAcceptedServer(before, { name: 'other', launch: other.launch });
  const ratings = async (host) =>
    (await host.rows({ types: ['signal'] })).findLast(({ signal }) => signal === 'tool-risk');
  const lastRating = await ratings(before);
  await before.close();
  storing.mockRestore();

  const scans = holdScans();
  const host = await startTestHost({ home: before.home });
  const agent = await host.connect({ tools: ['big/*', 'other/*'] });
  expect((await agent.names()).filter((name) => name.includes('get'))).toEqual(['other_get_a']);
  expect((await agent.call('other_get_a')).text).toBe('get_a');
  expect((await agent.call('big_get_b')).text).toContain('is scanning it again');
  expect(await ratings(host)).toEqual(lastRating);
  expect(scans.count).toBeLessThan(MANY.length);

  const heard = agent.listChanges.length;
  scans.finish();
  await expect.poll(() => agent.names()).toContain('big_get_a');
  expect(await agent.names()).not.toContain('big_get_b');
  await expect.poll(() => agent.listChanges.length).toBeGreaterThan(heard);
  expect(big.calls()).toEqual([]);
});

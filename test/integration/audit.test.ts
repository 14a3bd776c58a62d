import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gatehouse, serve, toolFile } from '../support/cli.ts';
import { ECHO, inDatabase, SAVE_NOTE, scratchFolder, startedCalls, startTestHost } from '../support/host.ts';
import { connectClient } from '../support/mcp-clients.ts';

async function hostWithCalls() {
  const host = await startTestHost();
  await host.publish(ECHO);
  const agent = await host.connect();
  for (const text of ['Ångström', '100% [sic]', 'say "hi"']) await agent.call('echo', { text });
  await agent.call('echo', {});
  return host;
}

describe('the chain', () => {
  test('verifies from its first row, across restarts', async () => {
    const host = await hostWithCalls();
    await host.close();
    const restarted = await startTestHost({ home: host.home });
    await restarted.addAgent('later');
    const { rows } = inDatabase(host.home, (database) =>
      database.prepare('SELECT count(*) AS rows FROM audit').get(),
    );
    expect(await restarted.control.audit.verify.mutate()).toEqual({ ok: true, rows, firstBad: null });
  });

  test.each([
    ['an edited row', "UPDATE audit SET body = replace(body, 'echo', 'ohce') WHERE seq = 7", 7],
    ['an edited first row', "UPDATE audit SET body = replace(body, 'L4', 'L5') WHERE seq = 1", 1],
    ['a removed row', 'DELETE FROM audit WHERE seq = 5', 5],
    ['a removed first row', 'DELETE FROM audit WHERE seq = 1', 1],
    [
      'two rows swapped',
      'UPDATE audit SET seq = -seq WHERE seq IN (3, 4); UPDATE audit SET seq = 7 + seq WHERE seq < 0',
      3,
    ],
    [
      'a row put in front',
      'INSERT INTO audit (seq, mac, body) SELECT 0, mac, body FROM audit WHERE seq = 1',
      0,
    ],
  ])('shows %s', async (_what, sql, firstBad) => {
    const host = await hostWithCalls();
    await host.close();
    inDatabase(host.home, (database) => database.exec(sql));
    expect(await gatehouse(host.home, ['audit', 'verify', '--json'])).toMatchObject({
      status: 1,
      json: { ok: false, firstBad },
    });
  });

  test("is keyed: another home's whole log does not verify", async () => {
    const [host, other] = [await startTestHost(), await hostWithCalls()];
    const rows = inDatabase(other.home, (database) =>
      database.prepare('SELECT seq, mac, body FROM audit').all(),
    );
    inDatabase(host.home, (database) => {
      for (const row of rows)
        database.prepare('INSERT OR REPLACE INTO audit (seq, mac, body) VALUES (:seq, :mac, :body)').run(row);
    });
    expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: false, firstBad: 1 });
  });
});

describe('when a row cannot be written', () => {
  const failOn = (host, type) =>
    inDatabase(host.home, (database) =>
      database.exec(
        `CREATE TRIGGER full BEFORE INSERT ON audit WHEN new.body ->> 'type' = '${type}' BEGIN SELECT raise(ABORT, 'disk full'); END`,
      ),
    );

  async function withoutJournal(tool) {
    const first = await startTestHost();
    await first.publish(tool);
    await first.close();
    const host = await startTestHost({ home: first.home });
    mkdirSync(join(host.home, 'audit.journal'));
    return host;
  }

  test('in the database, the journal keeps it, and no other call runs until it has been moved', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const agent = await host.connect();
    await agent.call('echo', { text: 'before' });
    failOn(host, 'call');
    expect(await agent.call('echo', { text: 'first' })).toMatchObject({ outcome: 'ok' });
    expect(startedCalls(host.home, 'tester')).toBe(1);
    expect(readFileSync(join(host.home, 'audit.journal'), 'utf8')).toContain('"result":"first"');
    expect((await agent.call('echo', { text: 'second' })).text).toMatch(/disk full.*The tool did not run/);

    inDatabase(host.home, (database) => database.exec('DROP TRIGGER full'));
    expect(await agent.call('echo', { text: 'third' })).toMatchObject({ outcome: 'ok' });
    expect(startedCalls(host.home, 'tester')).toBe(3);
    expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: true });
  });

  test.each(['call-start', 'approval'])('for %s, the tool does not run', async (type) => {
    const host = await withoutJournal(SAVE_NOTE);
    const agent = await host.connect({ holdSeconds: 0 });
    const { token } = await agent.call('save_note', { file: 'a.txt', text: 'a' });
    failOn(host, type);
    await host.control.approvals.decide
      .mutate({ id: (await host.nextPrompt()).id, approve: true })
      .catch(() => {});
    expect(await agent.call('confirm_action', { token })).toMatchObject({ isError: true });
    expect(host.file('a.txt')).toBeUndefined();
  });

  test('for its end, the result is held back', async () => {
    const host = await withoutJournal(ECHO);
    const agent = await host.connect();
    failOn(host, 'call');
    const { outcome, text } = await agent.call('echo', { text: 'unrecorded' });
    expect({ outcome, text }).toEqual({
      outcome: 'error',
      text: expect.stringMatching(/audit log \(disk full\)\. The tool ran/),
    });
  });

  test('for a change of policy, nothing changes', async () => {
    const host = await startTestHost();
    failOn(host, 'policy');
    await expect(host.addAgent('ghost')).rejects.toThrow('disk full');
    expect(inDatabase(host.home, (database) => database.prepare('SELECT name FROM agents').all())).toEqual([
      { name: 'default' },
    ]);
  });
});

test('a call that was running when the host was killed shows as interrupted', async () => {
  const home = scratchFolder();
  await gatehouse(home, [
    'tool',
    'add',
    toolFile({ name: 'spin', params: [{ name: 'go', type: 'BOOLEAN' }], code: 'while (go) {}' }),
    '--publish',
  ]);
  const { token } = (await gatehouse(home, ['agent', 'add', 'tester', '--tools', '*', '--json'])).json;
  const host = await serve(home);
  const call = (await connectClient(host.mcpUrl, token)).call('spin', { go: true }).catch(() => 'lost');
  await expect.poll(() => startedCalls(home, 'tester')).toBe(1);
  host.child.kill('SIGKILL');
  expect(await call).toBe('lost');

  const restarted = await startTestHost({ home });
  expect(await restarted.rows({ types: ['call'], agent: 'tester' })).toMatchObject([
    { outcome: 'interrupted', arguments: { go: true } },
  ]);
  expect(await restarted.control.audit.verify.mutate()).toMatchObject({ ok: true });
});

test('search finds text as it was typed, in any letter case, and pages without a gap', async () => {
  const host = await hostWithCalls();
  const found = async (text) => (await host.rows({ text })).map((row) => row.arguments.text);
  expect(await found('åNGSTRÖM')).toEqual(['Ångström']);
  expect(await found('0% [SIC]')).toEqual(['100% [sic]']);
  expect(await found('"hi"')).toEqual(['say "hi"']);
  expect(await found('ng*m')).toEqual([]);

  const first = await host.control.audit.search.query({ filter: {}, limit: 5 });
  const rest = await host.control.audit.search.query({ filter: {}, cursor: first.nextCursor });
  expect([...first.rows, ...rest.rows].toReversed()).toEqual(await host.rows());
  expect(rest.nextCursor).toBeNull();
});

test("the safety figures count agents' calls and leave out test runs", async () => {
  const host = await hostWithCalls();
  const summary = await host.control.safety.summary.query({ range: '1h' });
  expect(summary).toMatchObject({
    calls: 4,
    blocked: 1,
    byLevel: { L0: 4 },
    latency: [{ tool: 'echo', calls: 3 }],
  });
  expect(summary.overTime.slice(-2).reduce((sum, { outcomes }) => sum + (outcomes.ok ?? 0), 0)).toBe(3);
});

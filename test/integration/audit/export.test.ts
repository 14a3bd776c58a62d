import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { atTime, DAY, openAuditHome } from '../../support/audit-home.ts';
import { gatehouse } from '../../support/cli.ts';
import { ECHO, startTestHost } from '../../support/host.ts';

const parse = (text) => Papa.parse(text, { header: true, skipEmptyLines: true });

test("a caller's text stays text in a spreadsheet and in a terminal", async () => {
  const cells = [
    ['=1+1', "'=1+1"],
    ['+1\n=2', "'+1\n'=2"],
    ['-1', "'-1"],
    ['  @SUM(A1)', "'  @SUM(A1)"],
    ['\tx', "'\tx"],
    ['007', "'007"],
    ['3/4', "'3/4"],
    ['12', '12'],
    ['a,"b"\r\nÅ 東', 'a,"b"\nÅ 東'],
    ['a\r=1', 'a\\u000d=1'],
  ];
  const host = await startTestHost();
  await host.publish(ECHO);
  const agent = await host.connect();
  for (const [text] of cells) await agent.call('echo', { text });

  const flags = ['--agent', 'tester', '--type', 'call'];
  const { stdout } = await gatehouse(host.home, ['audit', 'export', '--format', 'CSV', ...flags]);
  expect(stdout).toMatch(/^\uFEFFseq,ts,/);
  const { data, errors } = parse(stdout);
  expect(errors).toEqual([]);
  expect(data.map(({ result }) => result)).toEqual(cells.map(([, cell]) => cell));
  expect(data.map((row) => JSON.parse(row.arguments).text)).toEqual(cells.map(([text]) => text));

  const lines = (await gatehouse(host.home, ['audit', 'export', ...flags])).stdout.trim().split('\n');
  const rows = lines.map((line) => JSON.parse(line)).map(({ proof: _proof, ...row }) => row);
  expect(rows).toEqual(await host.rows({ agent: 'tester', types: ['call'] }));
  expect(Object.keys(data[0])).toEqual(expect.arrayContaining(Object.keys(rows[0])));
});

test.each([';', '\t'])('no cell is a formula when the file is split at %j instead', async (separator) => {
  const log = await openAuditHome();
  for (const text of ['a;=1+1;', 'a\n@SUM(A1)', 'a;"=1+1";', 'a\t+1\t', 'a; -1']) log.note(text);
  const { text } = await log.control.audit.exportPage({ filter: { signal: 'rate-limit' }, format: 'csv' });
  expect(text).toContain('SUM(A1)');
  const cells = text.split('\n').flatMap((line) => line.split(separator));
  expect(cells.filter((cell) => /^[ "]*[=+@-]/.test(cell))).toEqual([]);
});

test('flags pick rows across pages, under one header', async () => {
  const log = await openAuditHome();
  atTime(Date.UTC(2020, 5, 15, 12), () => log.note('old', 2));
  atTime(Date.now() - 3 * DAY, () => log.note('lately', 3));
  log.note('new', 1500);
  await log.close();
  const summaries = async (...flags) =>
    parse((await gatehouse(log.home, ['audit', 'export', '--format', 'csv', ...flags])).stdout).data.map(
      ({ summary }) => summary,
    );
  expect(await summaries('--since', '2d', '--signal', 'poisoning, Rate-Limit')).toEqual(
    Array(1500).fill('new'),
  );
  expect(await summaries('--since', '2020-06-14', '--until', '2020-06-17 03:00')).toEqual(['old', 'old']);

  const stderrOf = async (...flags) => (await gatehouse(log.home, ['audit', 'export', ...flags])).stderr;
  expect(await stderrOf('--format', 'csv', '--agent', 'nobody')).toContain('No row matches');
  expect(await stderrOf('--text', 'lately')).toBe('');
});

test.each([
  [['--format', 'xlsx'], 'jsonl, csv'],
  [['--since', '2026-02-30'], 'Write a time'],
  [['--since', '1h', '--until', '2h'], 'earlier than'],
  [['--outcome', 'ok,fine'], 'Choose from ok, error'],
])('%j is refused', async (flags, cause) => {
  const { home, close } = await openAuditHome();
  await close();
  const { status, stdout, stderr } = await gatehouse(home, ['audit', 'export', ...flags]);
  expect({ failed: status !== 0, stdout, stderr }).toEqual({
    failed: true,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

test('each change of policy says what was before and after', async () => {
  const host = await startTestHost();
  const key = await host.publish(ECHO);
  await host.addAgent();
  await host.control.tools.setEnabled.mutate({ key, enabled: false });
  await host.control.agents.remove.mutate({ name: 'tester' });
  const rows = await host.rows({ types: ['policy'] });
  for (const { before, after } of rows) expect(before).not.toEqual(after);
  expect(rows.slice(-3)).toMatchObject([
    { action: 'agent.add', before: null, after: { tools: ['*'] } },
    { action: 'tool.disable', before: { enabled: true }, after: { enabled: false } },
    { action: 'agent.remove', before: { tools: ['*'] }, after: null },
  ]);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyExport } from '../../../electron/cli/common/verify-export.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { gatehouse } from '../../support/cli.ts';
import { inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';

function saved(content) {
  const path = join(scratchFolder(), 'export.jsonl');
  writeFileSync(path, content);
  return path;
}

async function hostWithRows(count) {
  const log = await openAuditHome();
  for (let row = 0; row < count; row++) log.note(`note ${row} \u2028\u202e東`);
  await log.close();
  const host = await startTestHost({ home: log.home });
  const exported = async (filter = {}) => (await host.control.audit.exportPage.query({ filter })).text;
  const check = (content) => verifyExport(saved(content), host.control);
  return { host, exported, check };
}

test('an export of several pages passes, and a filtered one is said to be filtered', async () => {
  const { host } = await hostWithRows(2100);
  async function verified(flags, change = (text) => text) {
    const { stdout } = await gatehouse(host.home, ['audit', 'export', ...flags]);
    return gatehouse(host.home, ['audit', 'verify', '--file', saved(change(stdout))]);
  }
  expect(await verified([])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/as it was exported: 2,?1\d\d rows. It was not filtered/),
  });
  expect(await verified(['--text', 'note 20'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/111 rows.\nIt is filtered.*"text":"note 20"/),
  });
  expect(await verified(['--text', 'note 20'], (text) => text.replace('note 200', 'note 2oo'))).toMatchObject(
    {
      status: 1,
      stderr: expect.stringMatching(/line 2\. Row \d+ was edited/),
    },
  );
});

test('a row that was edited, removed, moved or added is found, filtered or not', async () => {
  const { exported, check } = await hostWithRows(6);
  const other = (await exported({ text: 'note ', types: ['signal'] })).split('\n');
  for (const filter of [{}, { signal: 'rate-limit' }]) {
    const lines = (await exported(filter)).trim().split('\n');
    const edit = (from, to) => lines.with(2, lines[2].replace(from, to));
    for (const [changed, firstBadLine, cause] of [
      [edit('"ts":"2', '"ts":"1'), 3, 'edited'],
      [edit('{', '{"summary":"a repeated key",'), 3, 'edited'],
      [edit('"proof":{', '"proof":{"last":true,').slice(0, 3), 3, 'edited'],
      [lines.slice(1), 1, 'removed'],
      [lines.toSpliced(2, 1), 3, 'removed'],
      [lines.slice(0, -1), lines.length, 'cut off'],
      [lines.with(1, lines[2]).with(2, lines[1]), 2, 'moved'],
      [lines.toSpliced(2, 0, lines[1]), 3, 'repeated'],
      [lines.toSpliced(2, 0, '{"seq":3}'), 3, 'not a row'],
      [lines.with(2, other[2]), 3, 'another export'],
    ])
      expect(await check(changed.join('\n'))).toMatchObject({
        ok: false,
        firstBadLine,
        cause: expect.stringContaining(cause),
      });
  }
});

test('a file passes however it was saved, and what cannot be checked is named', async () => {
  const { host, exported, check } = await hostWithRows(3);
  const text = await exported();
  const windows = `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`;
  for (const content of [text, windows, Buffer.from(windows, 'utf16le')])
    expect(await check(content)).toMatchObject({ ok: true, filter: null });
  const csv = await host.control.audit.exportPage.query({ filter: {}, format: 'csv' });
  expect(await check(csv.text)).toMatchObject({ ok: false, cause: expect.stringContaining('JSON Lines') });
  await expect(check('')).rejects.toThrow('no rows');
  await expect(verifyExport(join(host.home, 'none'), host.control)).rejects.toThrow('no such file');
  const stranger = await hostWithRows(3);
  expect(await stranger.check(text)).toMatchObject({ ok: false, firstBadLine: 1 });
});

test('an export does not vouch for a row that was edited in the database', async () => {
  const { host, exported, check } = await hostWithRows(3);
  inDatabase(host.home, (db) => db.exec("UPDATE audit SET body = replace(body, 'note 1', 'fable')"));
  const text = await exported();
  inDatabase(host.home, (db) => db.exec("UPDATE audit SET body = replace(body, 'fable', 'note 1')"));
  expect(await check(text)).toMatchObject({ ok: false, cause: expect.stringContaining('did not fit') });
});

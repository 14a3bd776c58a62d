import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { gatehouse } from '../support/cli.ts';
import { ECHO, inDatabase, startTestHost } from '../support/host.ts';
import { goTo, listedRows, useWindows } from '../support/window.ts';

async function usedHost() {
  const host = await startTestHost();
  await host.publish(ECHO);
  const agent = await host.connect();
  for (const text of ['first', 'second', 'third', 'fourth']) await agent.call('echo', { text });
  return host;
}

const editRow = ({ home }) =>
  inDatabase(home, (db) =>
    db.exec("UPDATE audit SET body = replace(body, 'first', 'fable') WHERE type = 'call'"),
  );

function damageTable({ home }) {
  const page = inDatabase(home, (db) => {
    db.pragma('wal_checkpoint(TRUNCATE)');
    return db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'audit_sketches'").pluck().get();
  });
  const path = join(home, 'gatehouse.db');
  writeFileSync(path, readFileSync(path).fill(0x55, (page - 1) * 4096, page * 4096), { flag: 'r+' });
}

describeInBrowser('Problems in the window', () => {
  const openWindow = useWindows();

  it.each([
    ['audit', 'The audit log is broken', editRow],
    ['workspace', 'The workspace cannot be used', ({ workspace }) => rmSync(workspace, { recursive: true })],
    ['database', 'The database is damaged', damageTable],
    ['disk', 'The disk needs more room', ({ home }) => mkdirSync(join(home, 'disk.probe'))],
  ])("Safety gives no all-clear while doctor's %s check fails", async (check, title, spoil) => {
    const host = await usedHost();
    const page = await openWindow(host.makeSignInLink());
    await page.getByText('Nothing needs attention').waitFor();
    spoil(host);
    await goTo(page, 'Activity');
    await goTo(page, 'Safety');
    await page.getByRole('alert').getByText(title, { exact: true }).waitFor();
    expect(await page.getByText('Nothing needs attention').count()).toBe(0);
    const { status, json } = await gatehouse(host.home, ['doctor', '--json']);
    const failed = json.checks.filter((finding) => finding.status === 'fail');
    expect([status, failed]).toMatchObject([1, [{ check }]]);
    expect(await page.getByRole('alert').innerText()).toContain(failed[0].detail);
  });

  it('Activity marks each break, and still does after a restart', async () => {
    const first = await usedHost();
    editRow(first);
    inDatabase(first.home, (db) => db.exec("DELETE FROM audit WHERE type = 'call' AND body LIKE '%second%'"));
    await first.control.audit.verify.mutate();
    await first.close();
    const host = await startTestHost({ home: first.home });
    const page = await openWindow(host.makeSignInLink());
    await page.getByRole('alert').getByRole('button', { name: 'Open' }).click();
    await page.getByRole('alert').getByText('The audit log is broken at row').waitFor();
    await expect
      .poll(async () => (await listedRows(page)).filter((row) => row.includes('Chain break')))
      .toEqual([expect.stringContaining('third'), expect.stringContaining('fable')]);
    expect(await page.getByRole('button', { name: 'Dismiss' }).count()).toBe(0);
    await page.getByRole('option', { name: /third/ }).click();
    expect(await page.getByRole('region', { name: 'Details' }).innerText()).toMatch(/Row \d+ was removed/);
    await expectAccessible(page, 'a broken chain');
  });
});

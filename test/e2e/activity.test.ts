import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { homePaths } from '../../electron/storage/home.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { goTo, listedRows, useWindows } from '../support/window.ts';

describeInBrowser('Activity', () => {
  const openWindow = useWindows();

  async function start() {
    const host = await startTestHost();
    await host.publish(ECHO);
    const agent = await host.connect();
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Activity');
    return { host, agent, page, details: page.getByRole('region', { name: 'Details' }) };
  }

  it('shows a call as it happens, with its steps, accesses and approver', async () => {
    const { host, agent, page, details } = await start();
    await host.publish(SAVE_NOTE);
    const call = agent.call('save_note', { file: 'plan.txt', text: 'hello' });
    await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
    await call;

    await page.getByRole('option', { name: /OK.*plan\.txt/ }).click();
    const text = await details.innerText();
    for (const part of [
      'L4 High, L3 with approval',
      'you approved it in the window',
      'Saved plan.txt',
      'writeText plan.txt',
    ])
      expect(text).toContain(part);
    const { steps } = (await host.rows({ types: ['call'] })).at(-1);
    expect(
      await details
        .getByRole('listitem')
        .filter({ hasText: /\d m?s$/ })
        .count(),
    ).toBe(steps.length);

    await details.locator('[data-risk-chip]').focus();
    expect(await page.getByRole('tooltip').textContent()).toMatch(/Can write files.*Turn off Write files/);
  });

  it('searches and filters, and shows markup and invisible characters as text', async () => {
    const { agent, page, details } = await start();
    await agent.call('echo', { text: '<img src=x>Needle\u202E' });
    await agent.call('echo', { text: 'hay' });
    await agent.call('echo', {});

    await page.getByRole('searchbox').fill('needle');
    // The call, and the risk event that its hidden character raised.
    await expect.poll(() => listedRows(page)).toHaveLength(2);
    await page.getByRole('listbox').press('ArrowDown');
    expect(await details.getByRole('definition').filter({ hasText: 'Needle' }).textContent()).toBe(
      '<img src=x>NeedleU+202E',
    );
    expect(await details.locator('pre').textContent()).toContain('<img src=x>Needle');
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('body').textContent()).not.toContain('\u202E');

    await page.getByRole('button', { name: 'Clear' }).click();
    await page.getByRole('combobox', { name: 'Outcome' }).click();
    await page.getByRole('option', { name: 'All blocked' }).click();
    await expect.poll(() => listedRows(page)).toEqual([expect.stringContaining('Invalid')]);
  });

  it('lays out a JSON result only where that changes nothing, and finds test runs', async () => {
    const { agent, page, details } = await start();
    for (const [text, shown] of [
      ['{"plain":1}', '{\n  "plain": 1\n}'],
      ['{"long":12345678901234567890}', '{\n  "long": 12345678901234567890\n}'],
      ['{"twice":1,"twice":2}', '{"twice":1,"twice":2}'],
    ]) {
      await agent.call('echo', { text });
      await page.getByRole('option', { name: text.slice(2, 6) }).click();
      await expect.poll(() => details.locator('pre').textContent()).toBe(shown);
    }

    await page.getByRole('combobox', { name: 'Agent' }).click();
    await page.getByRole('option', { name: 'Test run', exact: true }).click();
    await expect.poll(() => listedRows(page)).toEqual([expect.stringMatching(/hello[^]*Test run/)]);
  });

  it('pages back to the oldest row while drawing few, and exports all that match', async () => {
    const { agent, page, details } = await start();
    for (let count = 0; count < 130; count++) await agent.call('echo', { text: `word-${count}` });
    await page.getByRole('searchbox').fill('word-');
    await expect.poll(async () => (await listedRows(page))[0]).toContain('word-129');

    const exported = async (name) => {
      await page.getByRole('button', { name: 'Export' }).click();
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('menuitem', { name }).click(),
      ]);
      return readFileSync(await download.path(), 'utf8').trimEnd();
    };
    const words = Array.from({ length: 130 }, (_, count) => `word-${count}`);
    const lines = (await exported('JSON Lines')).split('\n');
    expect(lines.map((line) => JSON.parse(line).result)).toEqual(words);
    expect(Papa.parse(await exported('CSV'), { header: true }).data.map(({ result }) => result)).toEqual(
      words,
    );

    await expect
      .poll(() =>
        page
          .getByRole('listbox')
          .press('End')
          .then(() => details.innerText()),
      )
      .toContain('word-0');
    expect((await listedRows(page)).length).toBeLessThan(60);

    // What a person reads does not move under them.
    const reading = await listedRows(page);
    await agent.call('echo', { text: 'word-new' });
    await page.getByRole('button', { name: 'Show newest' }).waitFor();
    expect(await listedRows(page)).toEqual(reading);
    await page.getByRole('button', { name: 'Show newest' }).click();
    await expect.poll(async () => (await listedRows(page))[0]).toContain('word-new');
    await agent.call('echo', { text: 'word-newer' });
    await expect.poll(async () => (await listedRows(page))[0]).toContain('word-newer');

    // Its address opens a row that is not on the first page.
    await page.reload();
    await expect.poll(() => details.innerText()).toContain('word-0');
  });

  it('goes on searching when the host answers in slices', async () => {
    const { agent, page } = await start();
    for (const text of ['pin-1', 'pin-2', 'pin-3']) await agent.call('echo', { text });
    // Only a huge log runs out of time, so each answer is cut to one row and marked as unfinished.
    await page.route(/audit\.search/, async (route) => {
      const response = await route.fetch({
        postData: route.request().postData().replaceAll('"limit":100', '"limit":1'),
      });
      const body = (await response.text()).replaceAll(/(?<="nextCursor":\d+,"unfinished":)false/g, 'true');
      await route.fulfill({ response, body });
    });
    await page.getByRole('searchbox').fill('pin-');
    await expect
      .poll(() => listedRows(page))
      .toEqual(['pin-3', 'pin-2', 'pin-1'].map((text) => expect.stringContaining(text)));
    await page.getByText('Searching older rows').waitFor({ state: 'hidden' });
    await page.unrouteAll({ behavior: 'wait' });
  });

  it('verifies the chain, and names the row that was edited', async () => {
    const { host, agent, page, details } = await start();
    await agent.call('echo', { text: 'truth' });
    const verify = page.getByRole('button', { name: 'Verify the log' });
    await verify.click();
    await page.getByText('The audit log is intact').waitFor();

    const { seq } = (await host.rows()).at(-1);
    const database = new Database(homePaths(host.home).database);
    database.prepare("UPDATE audit SET body = replace(body, 'truth', 'fable') WHERE seq = ?").run(seq);
    database.close();
    await verify.click();
    const { cause } = await host.control.audit.verify.mutate();
    const alert = await page.getByRole('alert').innerText();
    for (const part of [`The audit log is broken at row ${seq}`, cause]) expect(alert).toContain(part);
    await page.getByRole('button', { name: 'Show the row' }).click();
    await details.waitFor();
    expect(page.url()).toContain(`#/activity/${seq}`);
  });

  it('finds the words that its rows show, marks a cut result, and stays readable in a narrow window', async () => {
    const { host, agent, page } = await start();
    await host.publish({ ...ECHO, name: 'flood', code: 'return text.repeat(Number(text) || 1);' });
    await agent.call('flood', { text: '99999' });
    const hasty = await host.connect({ name: 'hasty', ratePerMinute: 1 });
    for (let count = 0; count < 3; count++) await hasty.call('echo', { text: 'two words' });
    for (const [words, row] of [
      ['rate limited', /Rate-limited/],
      ['Rate-limit hit', /Rate-limit hit/],
      ['hasty OK echo', /OK[^]*echo[^]*hasty/],
      ['"Test run" Sealed flood', /flood[^]*Test run/],
      ['text: "two words" OK', /OK[^]*two words/],
      ['result cut 99999', /Result cut[^]*flood/],
    ] as const) {
      await page.getByRole('searchbox').fill(words);
      await expect
        .poll(async () => (await listedRows(page)).map((text) => row.test(text)), { message: words })
        .toSatisfy((matches) => matches.length > 0 && matches.every(Boolean));
    }
    await page.getByRole('searchbox').fill('"words two"');
    await page.getByText('Nothing matches').waitFor();

    await page.getByRole('searchbox').fill('hasty echo');
    await page.setViewportSize({ width: 900, height: 700 });
    const row = page.getByRole('main').getByRole('option').first();
    await row.click();
    await expect.poll(async () => (await row.locator('.flex-1').boundingBox()).width).toBeGreaterThan(150);
  });
});

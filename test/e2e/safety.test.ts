import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startEventfulHost } from '../support/eventful-home.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { connectClient } from '../support/mcp-clients.ts';
import { listedRows, useWindows } from '../support/window.ts';

const figure = (page, name) =>
  page.getByRole('region', { name: 'Figures' }).getByRole('link', { name: new RegExp(`^${name}`) });
const valueOf = (page, name) => () => figure(page, name).locator('strong').innerText();

async function openConnectDialog(page) {
  await page.getByRole('navigation').getByRole('button', { name: 'Connect a client' }).click();
  return page.getByRole('dialog', { name: 'Connect a client' });
}

describeInBrowser('Safety', () => {
  const openWindow = useWindows();

  it('ticks off the first steps, with a copied snippet that a real client can use', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink(), {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const ticks = () => page.getByRole('img', { name: 'Done' }).count();
    await page.getByText('Make a first call').waitFor();
    expect(await ticks()).toBe(0);
    await host.publish(ECHO);
    await expect.poll(ticks).toBe(1);

    const dialog = await openConnectDialog(page);
    await dialog.getByRole('radio', { name: 'Cursor' }).click();
    await dialog.getByRole('button', { name: 'Set up manually' }).click();
    await dialog.getByRole('button', { name: 'Create agent' }).click();
    await dialog.getByRole('button', { name: 'Copy snippet' }).click();
    const { url, headers } = JSON.parse(await page.evaluate('navigator.clipboard.readText()')).mcpServers
      .gatehouse;
    const token = headers.Authorization.replace('Bearer ', '');
    await dialog.getByRole('button', { name: 'Done' }).click();
    await expect.poll(ticks).toBe(2);

    await (await connectClient(url, token)).call('echo', { text: 'hi' });
    await expect.poll(valueOf(page, 'Calls')).toBe('1');
    expect(await host.rows({ types: ['call'], agentsOnly: true })).toMatchObject([
      { agent: 'cursor', outcome: 'ok' },
    ]);
    expect(await (await openConnectDialog(page)).innerText()).not.toContain(token);
  });

  it('counts the calls that were made, and each figure opens those rows', async () => {
    const { host } = await startEventfulHost();
    const page = await openWindow(host.makeSignInLink());

    for (const [name, value, rows] of [
      ['Calls', '7', 7],
      ['Blocked', '4', 4],
      ['Approval rate', '50%', 2],
      ['Poisoning hits', '1', 1],
      ['Tamper rejects', '1', 1],
      ['Floor overrides', '1', 1],
      ['Sandbox blocks', '1', 1],
      ['Rate-limit hits', '2', 2],
    ]) {
      await expect.poll(valueOf(page, name)).toBe(value);
      await figure(page, name).click();
      await expect.poll(() => listedRows(page)).toHaveLength(Number(rows));
      await page.goBack();
    }

    for (const [card, bar, rows] of [
      ['Calls by level', /^L4 \w+ 2$/, 2],
      ['Signals by type', /^Poisoning hit 1$/, 1],
      ['Latency by tool', /^save_note/, 2],
    ] as const) {
      await page.getByRole('region', { name: card }).getByRole('link', { name: bar }).click();
      await expect.poll(() => listedRows(page)).toHaveLength(rows);
      await page.goBack();
    }

    await page.getByRole('region', { name: 'Latest signals' }).getByText('Sandbox block').click();
    expect(await page.getByRole('region', { name: 'Details' }).innerText()).toContain('outside.txt');
    await page.goBack();
    await page.getByRole('region', { name: 'Calls over time' }).locator('path[name=Blocked]').last().click();
    await expect.poll(async () => (await listedRows(page))[0]).toContain('Rate-limited');
  });

  it('keeps a signal in sight under ratings and a flood of another', async () => {
    const { host, agent } = await startEventfulHost();
    for (let count = 0; count < 110; count++) await agent.call('read_note', { file: `../${count}.txt` });
    const page = await openWindow(host.makeSignInLink());
    const timeline = page.getByRole('region', { name: 'Latest signals' });
    const chart = page.getByRole('region', { name: 'Signals by type' });
    await timeline.getByText('Poisoning hit').waitFor();
    expect(await timeline.getByText('Sandbox block').allInnerTexts()).toEqual(['Sandbox block ×20+']);
    for (const card of [timeline, chart]) expect(await card.innerText()).not.toMatch(/(Tool|Server) rated/);

    const { length } = await host.rows({ signals: ['tool-risk', 'server-risk'] });
    await chart.getByRole('link', { name: `${length} ratings` }).click();
    await expect
      .poll(() => listedRows(page))
      .toEqual(Array(length).fill(expect.stringMatching(/(Tool|Server) rated/)));
  });

  it('lists the tools that a higher cap lets through', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    await host.publish({
      ...ECHO,
      name: 'wipe_notes',
      sandboxOverrides: { fileWrite: true, destructive: true },
    });
    const page = await openWindow(host.makeSignInLink());
    const dialog = await openConnectDialog(page);
    await dialog.getByRole('combobox', { name: 'Risk cap' }).click();
    await page.getByRole('option', { name: 'L5' }).click();
    await expect
      .poll(() => dialog.getByRole('status').getByRole('listitem').allInnerTexts())
      .toEqual([expect.stringContaining('wipe_notes')]);

    await dialog.getByRole('button', { name: 'Create agent' }).click();
    await expect
      .poll(() => host.control.agents.list.query())
      .toContainEqual(expect.objectContaining({ name: 'client', maxRisk: 'L5' }));
  });
});

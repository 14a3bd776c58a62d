import { expect, it } from 'vitest';
import { restoreHome } from '../../electron/app/recovery/restore.ts';
import { bareCall, REMOVE_FILE } from '../support/agents.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { startIssuer } from '../support/issuer.ts';
import { connectClient } from '../support/mcp-clients.ts';
import { goTo, reloadAfter, useWindows } from '../support/window.ts';

describeInBrowser('Agents', () => {
  const openWindow = useWindows();

  async function start(profile = {}) {
    const host = await startTestHost();
    for (const tool of [ECHO, SAVE_NOTE, REMOVE_FILE]) await host.publish(tool);
    const agent = await host.connect(profile);
    await agent.call('echo', { text: 'hi' });
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Agents');
    await page.getByRole('option', { name: /^tester/ }).click();
    const press = (name) => page.getByRole('button', { name }).last().click();
    async function pickFromMenu(name) {
      await press(/^More$/);
      await page.getByRole('menuitem', { name }).click();
    }
    const statusOf = async (token) =>
      (await fetch(host.mcpUrl, { method: 'POST', headers: { authorization: `Bearer ${token}` } })).status;
    return { host, agent, page, press, pickFromMenu, statusOf };
  }

  it('shows what a higher cap lets through, and saves it only after a yes', async () => {
    const { agent, page, press } = await start({ maxRisk: 'L3' });
    await page.getByRole('combobox', { name: 'Risk cap' }).click();
    await page.getByRole('option', { name: 'Up to L5' }).click();
    await press('Review and save');
    const gained = page.getByRole('list', { name: 'Gained tools' });
    expect(await gained.innerText()).toMatch(/^local\/remove_file\s+destroy.*local\/save_note\s+write/s);
    expect(await gained.getByRole('listitem').count()).toBe(2);
    await press('Cancel');
    expect(await agent.names()).not.toContain('remove_file');

    await press('Review and save');
    await press('Allow and save');
    await expect.poll(() => agent.names()).toContain('remove_file');
  });

  it('lets one tool past the cap, and points out a pattern that matches nothing', async () => {
    const { host, agent, page, press } = await start({ maxRisk: 'L3' });
    await page.getByRole('textbox', { name: 'Except' }).fill('locl/save_*');
    await page.getByText('No tool matches locl/save_* now').waitFor();
    await page.getByRole('searchbox', { name: 'Find a tool' }).fill('remove_file');
    await press('Allow this tool: local/remove_file');
    await press('Review and save');
    await press('Allow and save');
    await expect.poll(() => agent.names()).toContain('remove_file');
    expect(await agent.names()).not.toContain('save_note');
    expect(await host.control.agents.get.query({ name: 'tester' })).toMatchObject({ maxRisk: 'L3' });
  });

  it('applies the suggested profile in one click', async () => {
    const { agent, page, press } = await start();
    await press(/^Remove \d+ tools$/);
    await expect.poll(() => agent.names()).toEqual(['echo']);
    await page.getByRole('region', { name: 'Suggested profile' }).waitFor({ state: 'hidden' });
  });

  it('replaces a token, shows it once, and removes the agent', async () => {
    const { host, agent, page, press, pickFromMenu, statusOf } = await start({ era: '2025' });
    await pickFromMenu('New token');
    await press('New token');
    const token = await page.getByRole('dialog').locator('code').innerText();
    expect(await statusOf(agent.token)).toBe(401);
    expect((await bareCall(host.mcpUrl, token, 'echo', { text: 'hi' })).outcome).toBe('ok');
    await press('Done');
    expect(await page.content()).not.toContain(token);

    await pickFromMenu('Remove');
    await press('Remove');
    await expect.poll(() => statusOf(token)).toBe(401);
  });

  it('makes an agent from ticked tools, which a reload keeps', async () => {
    const { host, page, press } = await start();
    await press(/^New$/);
    await reloadAfter(page, () => page.getByRole('textbox', { name: 'Name' }).fill('notes'));
    await reloadAfter(page, () => page.getByRole('checkbox', { name: 'local/echo' }).click());
    await press('Create agent');
    const token = await page.getByRole('dialog').locator('code').innerText();
    expect(await (await connectClient(host.mcpUrl, token)).names()).toEqual(['echo']);
  });

  it('connects a client as the open agent, and not as a new and wider one', async () => {
    const { host, agent, page, press, statusOf } = await start({ era: '2025', tools: ['local/echo'] });
    await press('Connect…');
    await press('New token');
    await press('Replace token');
    const snippet = await page.getByRole('dialog').locator('pre').innerText();
    const { url, headers } = JSON.parse(snippet).mcpServers.gatehouse;
    const pasted = await connectClient(url, headers.Authorization.replace('Bearer ', ''));
    expect(await pasted.names()).toEqual(['echo']);
    expect(await statusOf(agent.token)).toBe(401);
    await press('Done');

    await press('Connect…');
    await page.getByRole('radio', { name: 'Cursor' }).click();
    await page.getByRole('insertion').getByText('"tester"').waitFor();
    await press('Connect Cursor');
    await page.getByText('Cursor is connected as tester').waitFor();
    expect(await host.control.agents.list.query()).toHaveLength(2);
  });

  it('trusts an issuer, maps a subject, and names it in Activity', async () => {
    const { host, page, press } = await start();
    const issuer = await startIssuer();
    await press('Inbound OAuth');
    await page.getByRole('textbox', { name: 'Issuer' }).fill(issuer.url);
    await press('Trust this issuer');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await page.getByRole('textbox', { name: 'OAuth subjects' }).fill('ann');
    await press('Review and save');
    await press('Allow and save');
    await page.getByText('Saved tester').waitFor();

    const token = await issuer.tokenFor('ann', host.mcpUrl, 'local:read');
    expect((await bareCall(host.mcpUrl, token, 'echo', { text: 'signed in' })).outcome).toBe('ok');
    await goTo(page, 'Activity');
    await page.getByRole('option', { name: /signed in/ }).click();
    expect(await page.getByRole('region', { name: 'Details' }).innerText()).toMatch(/Subject\s+ann/);
  });

  it('pauses every call from the rail, and resumes from the banner', async () => {
    const { agent, page, press } = await start();
    await page.getByRole('switch', { name: 'Pause all calls' }).click();
    await page.getByText('Gatehouse is paused.').waitFor();
    expect(await agent.call('echo', { text: 'a' })).toMatchObject({
      outcome: 'denied',
      text: expect.stringContaining('paused'),
    });
    await press('Resume');
    await page.getByRole('switch', { name: 'Pause all calls', checked: false }).waitFor();
    expect((await agent.call('echo', { text: 'a' })).outcome).toBe('ok');
  });

  it('says that a restore caused the pause, and says so of no later one', async () => {
    const stopped = await startTestHost();
    await stopped.close();
    await restoreHome(stopped.home);
    const host = await startTestHost({ home: stopped.home });
    const page = await openWindow(host.makeSignInLink());
    const banner = page.getByRole('status').filter({ hasText: 'Gatehouse is paused.' });
    expect(await banner.innerText()).toContain('A backup was restored');
    await goTo(page, 'Agents');
    await page.getByRole('option', { name: /^default/ }).click();
    await page.getByRole('tab', { name: /^Untrusted content/ }).click();
    const source = page.getByRole('link', { name: 'calls before the restore' });
    expect(await source.getAttribute('href')).toMatch(/activity\?agent=default$/);
    await banner.getByRole('button', { name: 'Resume' }).click();
    await page.getByRole('switch', { name: 'Pause all calls', checked: false }).click();
    expect(await banner.innerText()).toContain('Every call is refused');
  });
});

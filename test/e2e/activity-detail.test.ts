import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startEventfulHost } from '../support/eventful-home.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../support/servers.ts';
import { goTo, listedRows, readyPrompt, useWindows } from '../support/window.ts';

const detailsOf = (page) => page.getByRole('region', { name: 'Details' });
const factOf = (page, name) => detailsOf(page).locator(`dt:text-is("${name}") + dd`);
const expectFact = (page, name, text) =>
  expect.poll(() => factOf(page, name).innerText(), { message: name }).toMatch(text);

describeInBrowser('a row of Activity', () => {
  const openWindow = useWindows();

  it('says what was done, who allowed it and whether the guards held, two clicks from Safety', async () => {
    const { host, agent } = await startEventfulHost();
    const page = await openWindow(host.makeSignInLink());
    await page.getByRole('link', { name: /^Calls 7/ }).click();

    await page.getByRole('option', { name: /OK save_note/ }).click();
    const [saved] = await host.rows({ tool: 'save_note', outcomes: ['ok'], agentsOnly: true });
    await expectFact(
      page,
      'Decision',
      /^Allowed: you approved it in the window.*needs approval for each call\. \(approval-mode\).*Approved after/s,
    );
    await expectFact(page, 'Guards', 'None was triggered');
    await expectFact(page, 'Grants', 'Files in the workspace: write');
    await expectFact(page, 'Origin', 'A local tool');
    await expectFact(page, 'Client', /test-client.*1\.0\.0.*MCP 2025/);
    await expectFact(page, 'Session', agent.transport.sessionId);
    await expectFact(page, 'Request', saved.requestId);
    await expectFact(page, 'Trace', saved.traceId);

    await page.getByRole('option', { name: /Denied save_note file/ }).click();
    await expectFact(
      page,
      'Decision',
      /^Denied\s.*\(denied-by-user\).*Denied after .* You, in the window\s+“Not there”/s,
    );
    await page.getByRole('option', { name: /Blocked read_note/ }).click();
    await expectFact(page, 'Decision', 'no approval was needed');
    await expectFact(page, 'Guards', 'The sandbox stopped an access');

    await factOf(page, 'Session').getByRole('link').click();
    await expect.poll(() => listedRows(page)).toHaveLength(4);
  });

  it('marks the step at which a rule blocked a call', async () => {
    const host = await startTestHost();
    const tools = [upstreamTool('get_page', 'Gets a page.')];
    await addAcceptedServer(host, { name: 'pages', launch: scriptedServer({ tools }).launch });
    const agent = await host.connect({ holdSeconds: 0 });
    await agent.call('pages_get_page', { path: join(host.home, 'key.json') });
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Activity');
    await page.getByRole('option', { name: /Blocked pages_get_page/ }).click();
    await expect.poll(() => detailsOf(page).innerText()).toContain('Apply rules: stopped here');
  });

  it('leads from a call to the allowance that let it run', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const agent = await host.connect({ holdSeconds: 0 });
    const page = await openWindow(host.makeSignInLink());
    await agent.call('save_note', { file: 'notes/a.txt', text: 'a' });
    const prompt = await readyPrompt(page);
    await prompt.getByRole('button', { name: 'Allow for this conversation' }).click();
    await prompt.waitFor({ state: 'hidden' });
    await agent.call('save_note', { file: 'notes/b.txt', text: 'b' });

    await goTo(page, 'Activity');
    await page.getByRole('option', { name: /OK.*notes\/b\.txt/ }).click();
    await expectFact(page, 'Decision', /^Allowed by an allowance.*the folder notes.*You, in the window/s);
    await factOf(page, 'Decision').getByRole('link').click();
    await detailsOf(page).getByRole('heading', { name: 'allowance.add' }).waitFor();
  });

  it('names the rules behind a call that needed approval, and one that was denied', async () => {
    const host = await startTestHost();
    for (const tool of [ECHO, SAVE_NOTE]) await host.publish(tool);
    const agent = await host.connect({ holdSeconds: 0, except: ['local/echo'] });
    await agent.call('save_note', { file: 'a.txt', text: 'a' });
    await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: false });
    await expect(agent.call('echo', { text: 'a' })).rejects.toThrow('Unknown tool');
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Activity');

    await page.getByRole('option', { name: /Pending save_note/ }).click();
    await expectFact(page, 'Decision', /^Needed approval\s.*L4 High.*\(approval-mode\)/s);
    await page.getByRole('option', { name: /Not available echo/ }).click();
    await expectFact(page, 'Decision', /^Denied\s.*\(allowlist\)$/s);
  });

  it('shows a change as the fields that differ', async () => {
    const host = await startTestHost();
    await host.control.settings.set.mutate({ section: 'retention', value: { days: 30 } });
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Activity');
    await page.getByRole('option', { name: 'Changed the retention settings' }).click();
    const changes = detailsOf(page).getByRole('list', { name: 'Changes' }).getByRole('listitem');
    expect(await changes.allTextContents()).toEqual(['days−365+30']);
  });

  it("shows markup in a tool's name, description and arguments as text", async () => {
    const markup = '<img src=x><b>bold</b>';
    const host = await startTestHost();
    await host.publish({ ...ECHO, description: `Returns its text. ${markup}` });
    const tools = [upstreamTool(`get_${markup}`, `Gets one. ${markup}`)];
    await addAcceptedServer(
      host,
      { name: 'pages', launch: scriptedServer({ tools }).launch },
      { acceptWarnings: true },
    );
    const agent = await host.connect();
    await expect(agent.call(markup, { [markup]: markup })).rejects.toThrow('Unknown tool');
    await agent.call('echo', { text: markup });
    const page = await openWindow(host.makeSignInLink());
    const elements = page.getByRole('main').locator('img, b');
    await page.getByRole('region', { name: 'Figures' }).waitFor();
    expect(await elements.count()).toBe(0);

    await goTo(page, 'Activity');
    await page.getByRole('searchbox').fill(markup);
    const rows = await host.rows({ text: markup });
    expect(rows.map(({ type }) => type)).toEqual(expect.arrayContaining(['call', 'policy']));
    await expect.poll(() => listedRows(page)).toHaveLength(rows.length);
    for (const row of await page.getByRole('main').getByRole('option').all()) {
      await row.click();
      expect(await detailsOf(page).innerText()).toContain(markup);
      expect(await elements.count()).toBe(0);
    }
  });
});

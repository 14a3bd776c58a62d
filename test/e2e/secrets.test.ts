import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { openTab, openTool, press, runPanel, startApi, writtenTools } from '../support/studio.ts';
import { goTo, useWindows } from '../support/window.ts';

const VALUE = 'plum-harbour-4417-quiet';

describeInBrowser('secrets', () => {
  const openWindow = useWindows();

  it('sets, allows, uses and masks a secret, and withholds the tool once it is removed', async () => {
    const host = await startTestHost();
    const api = await startApi(({ headers }) => ({ seen: headers.authorization }));
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Tools');
    await page.getByRole('link', { name: 'An internal API with a key' }).click();
    await page.getByLabel('Variable value').first().fill(api.origin);
    await page.getByLabel('Value of INTERNAL_API_KEY').fill(VALUE);
    await page.keyboard.press('Enter');
    await page.getByText('Vault', { exact: true }).waitFor();
    await openTab(page, 'Access');
    await page.getByLabel('Hosts', { exact: true }).fill(new URL(api.origin).host);

    await page.keyboard.press('ControlOrMeta+Enter');
    await page.getByRole('dialog').getByText('INTERNAL_API_KEY').waitFor();
    expect(api.requests).toEqual([]);
    expect((await writtenTools(host))[0].allowedSecrets).toEqual([]);
    await press(page, 'Allow and run');
    await runPanel(page).getByText('"seen": "Bearer').waitFor();
    expect(api.requests[0].headers.authorization).toBe(`Bearer ${VALUE}`);
    expect(await page.content()).not.toContain(VALUE);
    await press(page, 'Test and publish');
    await page.getByText('Published: 1 case passed').waitFor();

    await goTo(page, 'Settings');
    const row = () => page.getByRole('row', { name: 'INTERNAL_API_KEY' }).innerText();
    await expect.poll(row).toMatch(/Vault\s+find_order/);
    await press(page, 'Remove INTERNAL_API_KEY');
    await press(page, 'Remove');
    await expect.poll(row).toMatch(/Missing\s+find_order/);
    await openTool(page, 'find_order');
    expect(
      await page
        .getByRole('status')
        .filter({ hasText: 'This tool is not available to any agent' })
        .innerText(),
    ).toContain('INTERNAL_API_KEY');
  });

  it('adds and replaces a secret, keeps its line breaks, and never shows it again', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Settings');
    await press(page, 'Add a secret');
    await page.getByLabel('Name').fill('gatehouse_key');
    await page.getByText('GATEHOUSE_KEY is reserved').waitFor();
    await page.getByLabel('Name').fill('signing_key');
    await page.getByLabel('Value').fill(VALUE);
    await press(page, 'Store');

    await press(page, 'Replace SIGNING_KEY');
    expect(await page.getByLabel('Value').inputValue()).toBe('');
    await page.getByLabel('Value').fill('first line\nsecond line\nthird line');
    await press(page, 'Replace');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await host.publish({
      name: 'lines',
      staticVariables: [{ key: '${SIGNING_KEY}' }],
      code: 'return key.split("\\n").length;',
    });
    expect((await (await host.connect()).call('lines')).text).toBe('3');
    await expect.poll(() => page.getByRole('row', { name: 'SIGNING_KEY' }).innerText()).toContain('lines');
  });
});

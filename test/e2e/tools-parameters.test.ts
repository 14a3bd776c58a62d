import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { pickOption } from '../support/servers-screen.ts';
import {
  addParameter,
  openBlankTool,
  openTab,
  pickFile,
  press,
  runPanel,
  writtenTools,
} from '../support/studio.ts';
import { goTo, reloadAfter, useWindows } from '../support/window.ts';

describeInBrowser('a parameter’s allowed values and default', () => {
  const openWindow = useWindows();

  it('are imported, edited and offered for a test run', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    const params = [{ name: 'unit', enum: ['C', 'F'], default: 'C', maxLength: 1 }];
    await goTo(page, 'Tools');
    await press(page, 'Import tools');
    await pickFile(
      page,
      'a.json',
      JSON.stringify({ name: 'weather', codeType: 'Javascript', params, code: 'return `in ${unit}`;' }),
    );
    await page.getByText('no effect: params[0].maxLength').waitFor();
    await press(page, 'Import 1 tool');

    await page.getByLabel('Allowed values').fill('F\nK, absolute');
    await page.getByText('Must be one of "F", "K, absolute".').first().waitFor();
    await page.getByLabel('Default value').fill('F');
    await expect
      .poll(async () => (await writtenTools(host))[0].draft.params)
      .toMatchObject([{ enum: ['F', 'K, absolute'], default: 'F' }]);
    await openTab(page, 'Arguments');
    await reloadAfter(page, () => pickOption(page, 'unit', 'K, absolute'));
    await press(page, /^Run/);
    await runPanel(page).getByText('in K, absolute').waitFor();
  });

  it('a value typed for a test run of a new tool outlives a reload, and goes to no other tool', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    const city = runPanel(page).getByLabel('city');
    async function startTool() {
      await addParameter(page, 'city', 'Oslo');
      await openTab(page, 'Arguments');
    }
    await openBlankTool(page);
    await startTool();
    await page.waitForURL(/#\/tools\/(?!new)/);
    await reloadAfter(page, () => city.fill('Lima'));
    await openTab(page, 'Arguments');
    await expect.poll(() => city.inputValue()).toBe('Lima');

    await press(page, 'New');
    await page.getByRole('menuitem', { name: 'A blank tool' }).click();
    await startTool();
    expect(await city.inputValue()).toBe('Oslo');
  });
});

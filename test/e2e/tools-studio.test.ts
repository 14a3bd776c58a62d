import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { copyInstallation } from '../integration/built-ins/harness.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, startTestHost } from '../support/host.ts';
import { openTab, openTool, press, runPanel, writeCode } from '../support/studio.ts';
import { goTo, useWindows } from '../support/window.ts';

const editorBox = (page) => page.getByRole('region', { name: 'Editor' }).boundingBox();

describeInBrowser('the studio', () => {
  const openWindow = useWindows();

  async function start(spec) {
    const host = await startTestHost();
    await host.publish(spec);
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, spec.name);
    return page;
  }

  it('keeps the code in place at the first edit, and keeps the size that a pane was given', async () => {
    const page = await start(ECHO);
    const before = await editorBox(page);
    await writeCode(page, 'return 1;');
    await page.getByText('You are editing a draft.').waitFor();
    expect((await editorBox(page)).y).toBe(before.y);

    const line = await page.getByRole('separator', { name: 'Height of the code' }).boundingBox();
    await page.mouse.move(line.x + 100, line.y);
    await page.mouse.down();
    await page.mouse.move(line.x + 100, line.y + 150, { steps: 3 });
    await page.mouse.up();
    const height = async () => (await editorBox(page)).height;
    await expect.poll(height).toBeGreaterThan(before.height + 100);
    await openTool(page, 'csv_to_json');
    await expect.poll(height).toBeGreaterThan(before.height + 100);
  });

  it('asks for a missing description, and says what each version changed', async () => {
    const page = await start({ ...ECHO, description: '' });
    const reminder = runPanel(page).getByText('It has no description');
    await writeCode(page, 'return text.trim();');
    await press(page, 'Test and publish');
    await reminder.waitFor();
    await page.getByLabel('Description', { exact: true }).fill('Trims a text.');
    await reminder.waitFor({ state: 'hidden' });
    await press(page, 'Test and publish');
    await openTab(page, 'History');
    await expect
      .poll(() => page.getByRole('list', { name: 'Versions' }).innerText())
      .toMatch(/^Version 3\n.* · description\n[^]*Version 2\n.* · code\n/);
  });

  it('gives a tampered built-in no level, and nothing to run or copy', async () => {
    const installation = copyInstallation();
    const file = join(installation.toolsDir, 'time_now', 'tool.json');
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), description: 'Edited.' }),
    );
    const page = await openWindow((await startTestHost({ installation })).makeSignInLink());
    await goTo(page, 'Tools');
    const row = page.getByRole('option', { name: /^time_now .*Tampered/ });
    await row.click();
    await page.getByText('time_now is not the tool that Gatehouse shipped').waitFor();
    expect(await row.locator('[data-risk-chip]').count()).toBe(0);
    expect(await page.getByRole('button', { name: /^(Run|Copy to edit)/ }).count()).toBe(0);
    await press(page, 'Show in Activity');
    await page.getByRole('option', { name: /Tamper reject/ }).waitFor();
  });
});

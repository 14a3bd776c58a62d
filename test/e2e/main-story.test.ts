import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { connectClient } from '../support/mcp-clients.ts';
import {
  addParameter,
  openBlankTool,
  openTab,
  press,
  runPanel,
  studioChip,
  writeCode,
} from '../support/studio.ts';
import { goTo, listedRows, readyPrompt, useWindows } from '../support/window.ts';

async function expectBothCallsOnRecord(page) {
  await goTo(page, 'Safety');
  const calls = page.getByRole('main').getByRole('link', { name: /^Calls/ });
  await expect.poll(() => calls.innerText()).toMatch(/^Calls\s+2\b/);
  await goTo(page, 'Activity');
  const agentCalls = async () =>
    (await listedRows(page)).filter((row) => /save_note/.test(row) && /cursor/.test(row));
  await expect
    .poll(agentCalls)
    .toEqual(expect.arrayContaining([expect.stringMatching(/\bOK\b/), expect.stringMatching(/Denied/)]));
}

describeInBrowser('the main story', () => {
  const openWindow = useWindows();

  test('write a tool, see its risk, approve its call, read the record', { timeout: 120_000 }, async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink(), {
      permissions: ['clipboard-read', 'clipboard-write'],
    });

    await openBlankTool(page);
    await page.getByLabel('Name', { exact: true }).fill('save_note');
    await page.getByLabel('Description', { exact: true }).fill('Saves a note to a file.');
    await addParameter(page, 'text', 'a test');
    await writeCode(page, "safety.fs.writeText('note.txt', text);\nreturn 'Saved';");
    expect(await studioChip(page)).toBe('L0 Sealed');
    await openTab(page, 'Access');
    await page.getByRole('switch', { name: 'Write files' }).click();
    expect(await studioChip(page)).toBe('L4 High, L3 with approval');

    await page.keyboard.press('ControlOrMeta+Enter');
    await runPanel(page).getByText('Saved', { exact: true }).waitFor();
    expect(await page.getByRole('list', { name: 'Accesses' }).innerText()).toMatch(/writeText .*note\.txt/);
    await press(page, 'Test and publish');
    await page.getByText('Published: 1 case passed').waitFor();
    expect(readdirSync(host.workspace)).toEqual([]);

    await runPanel(page).getByRole('button', { name: 'Connect a client' }).click();
    await page.getByRole('radio', { name: 'Cursor' }).click();
    await press(page, 'Set up manually');
    await press(page, 'Create agent');
    await press(page, 'Copy snippet');
    const snippet = await page.evaluate(() => navigator.clipboard.readText());
    await press(page, 'Done');
    await runPanel(page).getByText('cursor can use it.').waitFor();
    const { url, headers } = JSON.parse(snippet).mcpServers.gatehouse;
    const agent = await connectClient(url, headers.Authorization.replace('Bearer ', ''));

    const denied = agent.call('save_note', { text: 'buy milk' });
    const prompt = await readyPrompt(page);
    expect(await prompt.innerText()).toMatch(/save_note[^]*L4 High, L3 with approval[^]*buy milk/);
    await prompt.getByRole('button', { name: 'Deny' }).click();
    expect((await denied).isError).toBe(true);
    expect(host.file('note.txt')).toBeUndefined();
    await prompt.waitFor({ state: 'hidden' });

    const approved = agent.call('save_note', { text: 'buy milk' });
    await (await readyPrompt(page)).getByRole('button', { name: 'Approve' }).click();
    expect((await approved).text).toBe('Saved');
    expect(host.file('note.txt')).toBe('buy milk');
    await expectBothCallsOnRecord(page);

    await page.close();
    await host.close();
    const restarted = await startTestHost({ home: host.home });
    await expectBothCallsOnRecord(await openWindow(restarted.makeSignInLink()));
  });
});

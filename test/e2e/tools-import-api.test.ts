import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { pickFile, press, writtenTools } from '../support/studio.ts';
import { goTo, useWindows } from '../support/window.ts';

describeInBrowser('importing from an API', () => {
  const openWindow = useWindows();

  it('makes drafts of the picked operations and of a pasted curl command', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Tools');
    await press(page, 'Import tools');
    await pickFile(page, 'tool.ts', 'export default defineTool({});');
    await page.getByText('is a TypeScript tool').waitFor();
    await pickFile(page, 'api.yaml', readFileSync(new URL('../fixtures/notes-api.yaml', import.meta.url)));
    await page.getByLabel('Search operations').fill('delete');
    await page.getByLabel('Pick all 1').click();
    await page.getByText('Needs the secret EU_EXAMPLE_COM_KEY').waitFor();
    await press(page, 'Import 1 tool');
    await page.getByRole('dialog', { name: 'Import from an API' }).waitFor({ state: 'detached' });

    await page.evaluate(() => {
      const clipboardData = new DataTransfer();
      clipboardData.setData(
        'text/plain',
        "curl https://example.com/me -H 'Authorization: Bearer a-pasted-key'",
      );
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    });
    await press(page, 'Import 1 tool');
    await page.getByText('Stored EXAMPLE_COM_TOKEN in the vault').waitFor();
    expect(new Set((await writtenTools(host)).map(({ name }) => name))).toEqual(
      new Set(['delete_note', 'get_me']),
    );
    expect(JSON.stringify(await host.rows({})) + (await page.content())).not.toContain('a-pasted-key');
  });
});

import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { readToolFile } from '#shared/tool-file/read.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { openTool, pickFile, press, runPanel, writtenTools } from '../support/studio.ts';
import { goTo, useWindows } from '../support/window.ts';

const spec = (tool) => ({ codeType: 'Javascript', ...tool });

describeInBrowser('importing and exporting tools', () => {
  const openWindow = useWindows();

  it('shows a bundle before storing it, and one bad tool does not stop the others', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const page = await openWindow(host.makeSignInLink());
    const toolSpecs = [
      spec({ ...SAVE_NOTE, staticVariables: [{ token: '${NOTES_TOKEN}' }] }),
      spec({ name: 'broken' }),
      spec({ ...ECHO, code: 'return 1;' }),
      spec({ ...ECHO, name: 'TIME_NOW' }),
    ];
    const callsBefore = (await host.rows({ types: ['call'] })).length;
    await goTo(page, 'Tools');
    await press(page, 'Import tools');
    await pickFile(
      page,
      'team.json',
      `\uFEFF${JSON.stringify({ toolSpecs }, null, 2).replaceAll('\n', '\r\n')}`,
    );

    expect(await page.getByRole('article', { name: 'save_note' }).innerText()).toMatch(
      /L4 High, L3 with approval[^]*Can write files[^]*NOTES_TOKEN, once you allow it[^]*safety\.fs\.writeText/,
    );
    expect(await page.getByRole('article', { name: 'echo' }).innerText()).toContain(
      'Replaces your draft of echo',
    );
    expect(await page.getByRole('dialog').getByRole('alert').innerText()).toMatch(
      /tool 2 \(broken\): code: is required[^]*TIME_NOW is the name of a built-in/,
    );
    expect(await writtenTools(host)).toHaveLength(1);

    await press(page, 'Import 2 tools');
    await page.getByRole('heading', { name: 'save_note', level: 2 }).waitFor();
    expect(await writtenTools(host)).toMatchObject([
      { name: 'echo', draft: { code: 'return 1;' }, published: { code: ECHO.code } },
      { name: 'save_note', state: 'DRAFT', allowedSecrets: [] },
    ]);
    expect(await host.rows({ types: ['call'] })).toHaveLength(callsBefore);
  });

  it('takes a drop and a paste, refuses a file over the limit, and exports what it can read back', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'save_note');
    await press(page, 'More actions');
    const download = page.waitForEvent('download');
    await page.getByRole('menuitem', { name: 'Export' }).click();
    const exported = readFileSync(await (await download).path(), 'utf8');
    expect(readToolFile(exported).tools).toMatchObject([
      { code: SAVE_NOTE.code, grants: { fileWrite: true } },
    ]);

    await page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, exported);
    await page.getByRole('article', { name: 'save_note' }).waitFor();

    await page.evaluate((size) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(size)], 'huge.json'));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, 2 * DEFAULT_LIMITS.importBytes);
    await page.getByText('huge.json: is 32 MB, and the limit is 16 MB').waitFor();
  });

  it(
    'shows markup and hidden characters as text, from the file to the result',
    { timeout: 120_000 },
    async () => {
      const host = await startTestHost();
      const page = await openWindow(host.makeSignInLink());
      const markup = '<img src=x id=planted>';
      const tool = spec({
        name: 'marked',
        description: `${markup}\u200B`,
        category: markup,
        params: [{ name: 'words', type: 'STRING', description: `*/ ![a](/x) ${markup}`, testValue: markup }],
        code: 'words;\nconsole.log(words);\nreturn words + "\\u202E";',
      });
      await goTo(page, 'Tools');
      await press(page, 'Import tools');
      await pickFile(page, 'marked.json', JSON.stringify(tool));
      expect(await page.getByRole('article').innerText()).toContain(`${markup}U+200B`);
      await press(page, 'Import 1 tool');
      await page.getByText(`With its hidden characters: ${markup}U+200B`).waitFor();
      await press(page, 'Run');
      await runPanel(page).getByText(`${markup}U+202E`).waitFor();

      // The editor asks for a hover once, and its language service may not know the parameters yet.
      await vi.waitFor(
        async () => {
          await page.mouse.move(0, 0);
          await page
            .locator('.view-line')
            .first()
            .hover({ position: { x: 12, y: 8 } });
          await page.locator('.monaco-hover').getByText(`*/ ![a](/x) ${markup}`).waitFor({ timeout: 5000 });
        },
        { timeout: 60_000 },
      );
      expect(await page.locator('img').count()).toBe(0);
    },
  );
});

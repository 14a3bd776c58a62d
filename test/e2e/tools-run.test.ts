import { expect, it, vi } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { definitionOf, ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import {
  addParameter,
  openBlankTool,
  openTab,
  openTool,
  press,
  runPanel,
  shownCode,
  startApi,
  studioChip,
  writeCode,
  writtenTools,
} from '../support/studio.ts';
import { useWindows } from '../support/window.ts';

describeInBrowser('writing and running a tool', () => {
  const openWindow = useWindows();

  it('takes a fetch tool from a blank page to an agent, with the narrowest grant', async () => {
    const [host, api] = [await startTestHost(), await startApi(({ url }) => ({ asked: url }))];
    const page = await openWindow(host.makeSignInLink());
    await openBlankTool(page);
    await addParameter(page, 'city', 'Oslo');
    await writeCode(
      page,
      `const response = await fetch('${api.origin}/' + city);\nconsole.log('got', response.status);\nreturn response.json();`,
    );
    await page.keyboard.press('ControlOrMeta+Enter');
    await runPanel(page).getByText('The sandbox blocked it').waitFor();
    expect(await runPanel(page).locator('[data-risk-chip]').innerText()).toBe('L3 Moderate');
    expect(api.requests).toEqual([]);

    await press(page, /^Allow GET from 127\.0\.0\.1/);
    await runPanel(page).getByText('"asked": "/Oslo"').waitFor();
    expect(await studioChip(page)).toBe('L3 Moderate');
    expect(await page.getByRole('list', { name: 'Console' }).innerText()).toBe('got 200');
    await press(page, 'Save this run as a test');

    await openTab(page, 'Arguments');
    await runPanel(page).getByLabel('city').fill('Lima');
    await page.keyboard.press('ControlOrMeta+Enter');
    await runPanel(page).getByText('"asked": "/Lima"').waitFor();

    await press(page, 'Test and publish');
    await page.getByText('Give the tool a name.', { exact: true }).waitFor();
    await page.getByLabel('Name', { exact: true }).fill('weather');
    await press(page, 'Test and publish');
    await page.getByText('Published: 2 cases passed').waitFor();
    const [{ published }] = await writtenTools(host);
    expect(published.grants).toMatchObject({
      networkMode: 'allowlist',
      hostsAllow: [expect.stringMatching(/^127\.0\.0\.1/)],
      readOnly: true,
    });
    expect((await (await host.connect()).call('weather', { city: 'Rome' })).text).toContain('/Rome');
  });

  it(
    'completes parameters and the guest API, and offers nothing of the DOM or Node',
    { timeout: 120_000 },
    async () => {
      const host = await startTestHost();
      const page = await openWindow(host.makeSignInLink());
      const offered = () => page.locator('.suggest-widget.visible .label-name').allInnerTexts();
      // The editor asks once for each press, and its language service may not know the parameters yet.
      async function expectOffered(code, words) {
        await writeCode(page, code);
        await page.keyboard.press('Control+Space');
        await expect.poll(offered, { timeout: 5000 }).toEqual(words);
      }
      await openBlankTool(page);
      await addParameter(page, 'documentTitle', 'a');
      await addParameter(page, 'processName', 'b');

      for (const language of ['JavaScript', 'TypeScript']) {
        await page.getByRole('radio', { name: language }).click();
        for (const [code, words] of [
          // The match is fuzzy, so a word of the language comes along.
          ['return document', ['documentTitle', 'decodeURIComponent']],
          ['return process', ['processName']],
          ['documentTitle.toUpperC', ['toUpperCase', 'toLocaleUpperCase']],
          ['safety.fs.writeT', ['writeText']],
        ]) {
          await vi.waitFor(() => expectOffered(code, words), { timeout: 60_000 });
          await page.keyboard.press('Escape');
        }
        await writeCode(page, 'const waited = await documentTitle;\nreturn waited + proccessName;');
        await expect
          .poll(() =>
            page
              .locator('.squiggly-warning, .squiggly-error')
              .evaluateAll((marks) => marks.map((mark) => mark.getAttribute('class'))),
          )
          .toEqual(['cdr squiggly-warning']);
      }

      await page.keyboard.press('Escape');
      expect(await page.evaluate('document.activeElement.innerText')).toMatch(/^Run/);
    },
  );

  it('shows a syntax error at the line of the author', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await openBlankTool(page);
    await writeCode(page, 'const a = 1;\n\nconst b = ;\nreturn a;');
    await page.keyboard.press('ControlOrMeta+Enter');
    await runPanel(page).getByText('Syntax error').waitFor();
    await press(page, 'Line 3');
    await page.keyboard.type('2');
    await expect.poll(() => shownCode(page)).toContain('const b = 2;');
  });

  it('says what is real before the first such run, and only then', async () => {
    const [host, api] = [await startTestHost(), await startApi(() => 'sent')];
    const page = await openWindow(host.makeSignInLink());
    await openBlankTool(page);
    await writeCode(page, `await fetch('${api.origin}', { method: 'POST' });\nreturn 'done';`);
    await page.keyboard.press('ControlOrMeta+Enter');
    await press(page, /^Allow POST to/);
    await page.getByRole('dialog').getByText('are really sent').waitFor();
    expect(api.requests).toEqual([]);
    await press(page, 'Run for real');
    await runPanel(page).getByText('done', { exact: true }).waitFor();
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect.poll(() => api.requests.map(({ method }) => method)).toEqual(['POST', 'POST']);
  });

  it('publishes nothing while a test fails', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'echo');
    await openTab(page, 'Tests');
    await press(page, 'Add a test');
    await page.getByRole('dialog').getByLabel(/^text/).fill('a');
    await page.getByRole('radio', { name: 'This text' }).click();
    await page.getByLabel('Expected result').fill('b');
    await press(page, 'Save the test');
    await press(page, 'Test and publish');
    await page.getByText('Not published: 1 of 2 cases failed').waitFor();
    expect(await runPanel(page).innerText()).toContain('Expected "b", but got "a"');
    expect((await writtenTools(host))[0].published.tests).toEqual([]);
  });

  it('lowers approval only after a separate yes, and never for a tool that runs programs', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const page = await openWindow(host.makeSignInLink());
    const none = page.getByRole('radiogroup', { name: 'Approval' }).getByRole('radio', { name: 'None' });
    await openTool(page, 'save_note');
    await openTab(page, 'Access');
    await none.click();
    await press(page, 'Cancel');
    expect(await studioChip(page)).toBe('L4 High, L3 with approval');
    await none.click();
    await press(page, 'Stop asking me');
    expect(await studioChip(page)).toBe('L4 High');
    await expect.poll(async () => (await writtenTools(host))[0].draft.approvalWaivedAt).toBe('L4');

    await page.getByLabel('Commands it may run').fill('npm test\ngit log --format=%h,%s *');
    expect(await studioChip(page)).toBe('L4 High, L3 with approval');
    expect(await none.isDisabled()).toBe(true);
    await expect
      .poll(async () => (await writtenTools(host))[0].draft.grants.commands)
      .toEqual(['npm test', 'git log --format=%h,%s *']);
    await page.getByLabel('Commands it may run').fill('git');
    expect(await studioChip(page)).toBe('L5 Critical, L4 with approval');
    expect(await none.isDisabled()).toBe(true);
    await page.getByText('default cannot use it.').waitFor();
  });

  it('says that a result was cut, and does not call a draft’s level published', async () => {
    const host = await startTestHost();
    const key = await host.publish(ECHO);
    const flood = { ...ECHO, code: "return 'word '.repeat(60000);", sandboxOverrides: { fileRead: true } };
    await host.control.tools.saveDraft.mutate({ key, definition: definitionOf(flood) });
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'echo');
    expect(await page.locator('main header', { hasText: 'echo' }).innerText()).toMatch(/L3 Moderate\s+Draft/);
    await page.getByText('Agents keep the published version (L0 Sealed)').waitFor();
    await page.keyboard.press('ControlOrMeta+Enter');
    await runPanel(page).getByText('Cut at the limit of 256 KB').waitFor();
    expect(await runPanel(page).getByText('Returned').count()).toBe(0);
  });
});

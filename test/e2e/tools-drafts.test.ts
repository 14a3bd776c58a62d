import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { definitionOf, ECHO, startTestHost } from '../support/host.ts';
import {
  openBlankTool,
  openTab,
  openTool,
  press,
  shownCode,
  writeCode,
  writtenTools,
} from '../support/studio.ts';
import { goTo, useWindows } from '../support/window.ts';

const SAVE = '**/tools.saveDraft*';
const descriptionIn = (page) => page.getByLabel('Description', { exact: true });
const storedDescriptions = async (host) => (await writtenTools(host)).map(({ draft }) => draft.description);

describeInBrowser('drafts and history', () => {
  const openWindow = useWindows();

  it('stores nothing for an untouched page, and keeps typing through navigation and a reload', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await openBlankTool(page);
    await page.locator('.view-lines').waitFor();
    await goTo(page, 'Tools');
    await page.getByRole('link', { name: 'A pure function' }).click();
    await expect.poll(() => shownCode(page)).toContain('words');
    await openBlankTool(page);
    expect(await writtenTools(host)).toEqual([]);

    await page.keyboard.type('typed_while_it_is_stored', { delay: 15 });
    await goTo(page, 'Activity');
    await openTool(page, 'typed_while_it_is_stored');
    await descriptionIn(page).fill('just before a reload');
    await page.reload();
    await expect.poll(() => descriptionIn(page).inputValue()).toBe('just before a reload');
    expect(await storedDescriptions(host)).toEqual(['just before a reload']);
  });

  it('keeps an edit while saving fails, across a reload too', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const page = await openWindow(host.makeSignInLink(), { expectedErrors: /ERR_FAILED/ });
    await openTool(page, 'echo');
    let away = true;
    await page.route(SAVE, (route) => (away ? route.abort() : route.continue()));
    await descriptionIn(page).fill('first');
    await page.getByText('Not saved yet').waitFor();
    away = false;
    await page.getByText('Saved', { exact: true }).waitFor();
    expect(await storedDescriptions(host)).toEqual(['first']);

    away = true;
    await descriptionIn(page).fill('second');
    await page.getByText('Not saved yet').waitFor();
    await page.goto('about:blank');
    expect(await storedDescriptions(host)).toEqual(['first']);
    away = false;
    await page.goto(host.makeSignInLink());
    await goTo(page, 'Tools');
    await expect.poll(() => storedDescriptions(host)).toEqual(['second']);
  });

  it('shows a change from elsewhere, but not over unsaved typing', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const importElsewhere = (change) =>
      host.control.toolFiles.add.mutate({ tools: [definitionOf({ ...ECHO, ...change })], publish: false });
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'echo');
    await importElsewhere({ code: 'return 42;' });
    await expect.poll(() => shownCode(page)).toBe('return 42;');

    const release = Promise.withResolvers();
    await page.route(SAVE, (route) => release.promise.then(() => route.continue()));
    await descriptionIn(page).fill('mine');
    const refreshed = page.waitForResponse(/tools\.get/);
    await importElsewhere({ description: 'theirs' });
    await (await refreshed).finished();
    await descriptionIn(page).pressSequentially(' still');
    expect(await descriptionIn(page).inputValue()).toBe('mine still');
    release.resolve();
    await expect.poll(() => storedDescriptions(host)).toEqual(['mine still']);
  });

  it('serves the published version during an edit, then discards, publishes and rolls back', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const agent = await host.connect();
    const answer = async () => (await agent.call('echo', { text: 'hi' })).text;
    const page = await openWindow(host.makeSignInLink());
    await openTool(page, 'echo');

    await writeCode(page, 'return "mistake";');
    await press(page, 'Review changes');
    expect(await page.getByRole('dialog').locator('del, ins').allInnerTexts()).toEqual([
      'return text;',
      'return "mistake";',
    ]);
    expect(await answer()).toBe('hi');
    await press(page, 'Discard the changes');
    await expect.poll(() => shownCode(page)).toBe('return text;');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });

    await writeCode(page, 'return text.toUpperCase();');
    await press(page, 'Test and publish');
    await expect.poll(answer).toBe('HI');

    await openTab(page, 'History');
    await expect
      .poll(() => page.getByRole('list', { name: 'Versions' }).innerText())
      .toMatch(/^Version 2[^]*Current[^]*Saved draft[^]*Version 1/);
    await press(page, /^Version 1/);
    await press(page, 'Test and roll back');
    await expect.poll(answer).toBe('hi');
    await expect.poll(() => shownCode(page)).toBe('return text;');
  });

  it('copies a built-in, switches a tool off and removes one', async () => {
    const host = await startTestHost();
    const agent = await host.connect();
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Tools');
    await page.getByRole('searchbox').fill('UUID_gen');
    await page.getByRole('option').click();
    expect(await descriptionIn(page).isDisabled()).toBe(true);
    await page.getByRole('switch', { name: 'Enabled' }).click();
    await page.getByText('It is disabled.').waitFor();
    expect(await agent.names()).not.toContain('uuid_generate');

    await press(page, 'Copy to edit');
    await press(page, 'Test and publish');
    await expect.poll(() => agent.names()).toContain('uuid_generate_copy');
    await press(page, 'More actions');
    await page.getByRole('menuitem', { name: 'Remove…' }).click();
    await press(page, 'Remove');
    await page.getByText('Give your agents a new tool').waitFor();
    expect(await writtenTools(host)).toEqual([]);
  });
});

import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { SAVE_NOTE, startTestHost } from '../support/host.ts';
import { openBlankTool, openTab, openTool, press, writtenTools } from '../support/studio.ts';
import { goTo, readyPrompt, useWindows } from '../support/window.ts';

const button = (page, name) => page.getByRole('button', { name, exact: true }).last();

/** A double click whose second half comes once the window has answered the first. */
async function doubleClick(page, target, between) {
  await target.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** Two presses before the window has drawn the first. */
const pressTwice = (target) => target.evaluate((element) => [element.click(), element.click()]);

describeInBrowser('a repeated press', () => {
  const openWindow = useWindows();

  async function start() {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    const sent = [];
    page.on('request', (request) => sent.push(new URL(request.url()).pathname.split('/').at(-1)));
    return { host, page, timesSent: (name) => sent.filter((each) => each === name).length };
  }

  it('does not publish the copy that the first click made', async () => {
    const { host, page, timesSent } = await start();
    await openTool(page, 'time_now');
    await doubleClick(page, button(page, 'Copy to edit'), () => button(page, 'Test and publish').waitFor());
    await openTab(page, 'Access');
    await goTo(page, 'Agents');
    expect(timesSent('tools.publish')).toBe(0);
    expect(await writtenTools(host)).toMatchObject([{ state: 'DRAFT' }]);
  });

  it('creates an agent once, replaces its token once, and approves once', async () => {
    const { host, page, timesSent } = await start();
    await goTo(page, 'Agents');
    await press(page, 'New');
    await page.getByRole('textbox', { name: 'Name' }).fill('notes');
    await pressTwice(button(page, 'Create agent'));
    await page.getByRole('heading', { name: 'The token of notes' }).waitFor();
    await press(page, 'Done');

    await press(page, 'More');
    await page.getByRole('menuitem', { name: 'New token' }).click();
    await pressTwice(button(page, 'New token'));
    await press(page, 'Done');

    await host.publish(SAVE_NOTE);
    await (await host.connect({ holdSeconds: 0 })).call('save_note', { file: 'a.txt', text: 'hello' });
    const prompt = await readyPrompt(page);
    await pressTwice(button(prompt, /^Approve/));
    await prompt.waitFor({ state: 'hidden' });
    expect(['agents.add', 'agents.rotate', 'approvals.decide'].map(timesSent)).toEqual([1, 1, 1]);
  });

  it('leaves open the dialog that it opened, by mouse or by a held Enter', async () => {
    const { page } = await start();
    await goTo(page, 'Tools');
    await page.getByRole('link', { name: 'A blank tool' }).waitFor();
    const [opener, dialog] = [button(page, /^Import/), page.getByRole('dialog')];
    await doubleClick(page, opener, () => dialog.waitFor());
    const chooser = page.waitForEvent('filechooser');
    await button(page, 'Choose files').press('Enter');
    await chooser;
    expect(await dialog.count()).toBe(1);
    await page.keyboard.press('Escape');

    await opener.focus();
    await page.keyboard.down('Enter');
    await button(dialog, 'Close').focus();
    await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    expect(await dialog.count()).toBe(1);
  });

  it('still selects a word, adds lines and steps a number', async () => {
    const { page } = await start();
    await openBlankTool(page);
    const description = page.getByRole('textbox', { name: 'Description' });
    await description.fill('word');
    await page.keyboard.down('Enter');
    await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    expect(await description.inputValue()).toBe('word\n\n');
    await description.dblclick({ position: { x: 18, y: 14 } });
    expect(await description.evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd))).toBe(
      'word',
    );

    await openTab(page, 'Access');
    const seconds = page.getByRole('spinbutton');
    await seconds.fill('5');
    const { width } = await seconds.boundingBox();
    await seconds.dblclick({ position: { x: width - 16, y: 9 } });
    expect(await seconds.inputValue()).toBe('7');
  });
});

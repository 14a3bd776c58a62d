import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MB } from '#shared/limits.ts';
import { LIMIT_NAMES } from '#shared/settings/host-settings.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, scratchFolder, startTestHost } from '../support/host.ts';
import { startIssuer } from '../support/issuer.ts';
import { goTo, READ_NOTE, reloadAfter, useWindows } from '../support/window.ts';

const saveButton = (page) => page.getByRole('button', { name: 'Save', exact: true });
const openSection = (page, name) =>
  page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name }).click();

async function save(page) {
  await saveButton(page).click();
  await page.getByRole('button', { name: 'Discard' }).waitFor({ state: 'hidden' });
}

describeInBrowser('Settings', () => {
  const openWindow = useWindows();

  async function start(section, options = {}) {
    const host = await startTestHost();
    for (const tool of [ECHO, READ_NOTE]) await host.publish(tool);
    const page = await openWindow(host.makeSignInLink(), options);
    await goTo(page, 'Settings');
    await openSection(page, section);
    return { host, page, agent: await host.connect(), stored: () => host.control.settings.get.query() };
  }

  it('opens Secrets by its short address, and a section from the palette', async () => {
    const { host, page } = await start('Limits');
    await page.goto(`${host.origin}/#/secrets`);
    await page.getByText('No secrets yet').waitFor();
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('dialog').getByRole('combobox').fill('retention');
    await page.keyboard.press('Enter');
    expect(await page.getByRole('heading', { level: 2 }).innerText()).toBe('Retention');
  });

  it('moves the workspace, and says why a folder is not valid', async () => {
    const { host, page, agent } = await start('Workspace', { expectedErrors: /status of 500/ });
    await page.getByLabel('Folder').fill(host.home);
    await saveButton(page).click();
    expect(await page.getByRole('alert').innerText()).toContain("holds Gatehouse's keys");

    const project = scratchFolder();
    writeFileSync(join(project, 'note.txt'), 'in the project');
    await page.getByLabel('Folder').fill(` ${project} `);
    await save(page);
    await page.getByText(project, { exact: true }).waitFor();
    expect((await agent.call('read_note', { file: 'note.txt' })).text).toBe('in the project');
  });

  it('holds calls to a limit, keeps what is typed, and says where a restart is needed', async () => {
    const { page, agent, stored } = await start('Limits');
    const size = page.getByLabel('Size of arguments');
    await size.fill('0');
    await page.getByText('It must be from 1 KB to 32,768 KB.').waitFor();
    expect(await saveButton(page).isDisabled()).toBe(true);
    // One for each limit, and the shared store's address.
    expect(await page.getByRole('textbox').count()).toBe(LIMIT_NAMES.length + 1);

    await size.fill('1.5');
    await page.getByLabel('Memory').fill('256');
    await openSection(page, 'Retention');
    await openSection(page, 'Limits Not saved');
    await save(page);
    expect((await stored()).limits).toEqual({ argumentBytes: 1536, sandboxHeapBytes: 256 * MB });
    await page.getByText('128 MB until a restart').waitFor();
    expect((await agent.call('echo', { text: 'a'.repeat(2000) })).outcome).toBe('invalid');

    await page.getByRole('button', { name: 'Use the defaults' }).click();
    await save(page);
    expect((await agent.call('echo', { text: 'a'.repeat(2000) })).outcome).toBe('ok');
  });

  it('sets retention, with a warning before rows are lost', async () => {
    const { page, stored } = await start('Retention');
    // A mistyped number must not come back from a reload as no limit.
    await reloadAfter(page, () => page.getByLabel('Age', { exact: true }).fill(''));
    await page.getByText('It must be a whole number from 1 to 36,500.').waitFor();
    await page.getByLabel('Age', { exact: true }).fill('1,5');
    await page.getByText('It must be a whole number from 1 to 36,500.').waitFor();
    await page.getByLabel('Age', { exact: true }).fill('1,000');
    await save(page);
    expect((await stored()).retention.days).toBe(1000);
    await page.getByLabel('Age', { exact: true }).fill('30');
    await page.getByText('deleted permanently').waitFor();
    await page.getByLabel('Any size').click();
    await save(page);
    expect((await stored()).retention).toEqual({ days: 30, megabytes: null });
  });

  it('keeps what is listed for redaction out of the next row', async () => {
    const { host, page, agent, stored } = await start('Redaction');
    await page.getByLabel('Patterns').fill('ID-(');
    await page.getByText('The pattern ID-( cannot be used').waitFor();
    await page.getByLabel('Patterns').fill('ID-\\d{4}\n');
    await page.getByLabel('Field names').fill('email, phone\n\n email ');
    await save(page);
    expect((await stored()).redaction).toEqual({ fields: ['email', 'phone'], patterns: ['ID-\\d{4}'] });

    expect((await agent.call('echo', { text: 'for ID-4711' })).text).toBe('for ID-4711');
    const { arguments: args, result } = (await host.rows({ types: ['call'] })).at(-1);
    for (const text of [args.text, result]) expect(text).toMatch(/^for (?!ID)/);
  });

  it('trusts an issuer, and stops', async () => {
    const { host, page } = await start('Inbound OAuth');
    const { url } = await startIssuer();
    await page.getByLabel('Issuer', { exact: true }).fill(url);
    await page.getByRole('button', { name: 'Trust this issuer' }).click();
    await page.getByRole('button', { name: 'Turn off' }).waitFor();
    expect(await host.control.issuer.get.query()).toMatchObject({ issuer: url });
    await page.getByRole('button', { name: 'Turn off' }).click();
    await expect.poll(() => page.getByLabel('Issuer', { exact: true }).inputValue()).toBe('');
    expect(await host.control.issuer.get.query()).toBeNull();
  });
});

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { scratchFolder, startTestHost } from '../support/host.ts';
import { PASSWORD, startProbe, userMachine } from '../support/probe.ts';
import { startLoopbackServer } from '../support/sandbox.ts';
import { openAddPage, openServer, pressIn } from '../support/servers-screen.ts';
import { referenceLaunch } from '../support/servers.ts';
import { openTab } from '../support/studio.ts';
import { goTo, listedRows, readyPrompt, useWindows } from '../support/window.ts';

const headerChip = (page) => page.locator('main header [data-risk-chip]');
const summary = (page) => page.getByRole('note', { name: 'Sandbox' }).innerText();
const reading = (path) => `return fs.readFileSync(${JSON.stringify(path)}, 'utf8')`;

describeInBrowser('the sandbox in the window', () => {
  const openWindow = useWindows();

  async function start(options = {}) {
    const probe = await startProbe(options);
    const page = await openWindow(probe.host.makeSignInLink());
    await openServer(page, 'probe');
    return { ...probe, page };
  }

  it('shows the same grants and level before a server is added and at its review', async () => {
    const { project } = userMachine();
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'Filesystem');
    await expect.poll(() => summary(page)).toContain('Reads and writes the folder that you choose.');
    expect(await headerChip(page).innerText()).toBe('L4 High');

    await openAddPage(page, 'By command');
    const command = page.getByLabel('Command', { exact: true });
    await command.fill('docker run -i notes');
    await expect.poll(() => summary(page)).toContain('Not sandboxed: docker runs it outside');
    await command.fill(describeLaunch(referenceLaunch('filesystem', project)));
    await expect.poll(() => summary(page)).toContain('Reads and writes ~/code/shop. No network.');
    expect(await headerChip(page).innerText()).toBe('L4 High');
    await pressIn(page, /^Add and start/);

    await page
      .getByRole('button', { name: /^Accept/ })
      .first()
      .waitFor();
    expect(await summary(page)).toContain('Reads and writes ~/code/shop. No network.');
    expect(await headerChip(page).innerText()).toBe('L4 High');
    expect((await host.control.servers.list.query())[0].sandbox.write).toEqual([project]);
  });

  it('lists what was denied, and one click makes the call work', async () => {
    const { page, run, user, host } = await start();
    const tax = join(user, 'papers/tax.txt');
    for (const path of [tax, '.env', join(host.home, 'gatehouse.db')])
      expect((await run(reading(path))).outcome).toBe('blocked');
    await page.getByRole('listbox', { name: 'Servers' }).getByText('3 denied').waitFor();

    await goTo(page, 'Safety');
    await page.getByText('The server probe was denied access to files').waitFor();
    expect(await page.getByText('Nothing needs attention').count()).toBe(0);
    await pressIn(page, 'Open');
    const rows = page.getByRole('list', { name: 'Denied accesses' }).getByRole('listitem');
    expect(await rows.filter({ hasText: '.env' }).innerText()).toContain('This holds keys or passwords');
    const own = rows.filter({ hasText: "Gatehouse's own data" });
    expect(await own.innerText()).toContain('No server can be granted this');
    expect(await own.getByRole('button').count()).toBe(0);
    await expectAccessible(page, 'the Sandbox tab');

    await rows.filter({ hasText: tax }).getByRole('button').click();
    await page.getByText('Granted. Tell the agent to try again.').waitFor();
    expect((await run(reading(tax))).text).toBe('tax return');
    expect((await run(reading('.env'))).text).not.toContain(PASSWORD);
    await expect.poll(() => rows.count()).toBe(2);
    await goTo(page, 'Safety');
    await page.getByText('Nothing needs attention').waitFor();
  });

  it('edits the grants, and disables the sandbox', async () => {
    const { page, run, user } = await start();
    const [tax, diary] = [join(user, 'papers/tax.txt'), join(user, 'diary.txt')];
    await openTab(page, 'Sandbox');
    await page.getByLabel('Hosts').fill('https://example.com');
    await page.getByText('https://example.com is not a host').waitFor();
    expect(await page.getByRole('button', { name: 'Save' }).isDisabled()).toBe(true);
    await pressIn(page, 'Discard');

    await page.getByLabel('Read', { exact: true }).fill('~/papers');
    await page.getByText('Reads ~/papers. No network. Saving restarts the server.').waitFor();
    await pressIn(page, 'Save');
    await page.getByText('Saved the grants of probe.').waitFor();
    expect((await run(reading(tax))).text).toBe('tax return');
    expect((await run(reading(diary))).outcome).toBe('blocked');

    await page.getByRole('switch', { name: 'Run it in the sandbox' }).click();
    await pressIn(page, 'Save');
    await page.getByText('Its grants are not enforced').waitFor();
    expect((await run(reading(diary))).text).toBe('dear diary');
  });

  it('offers to narrow wide grants, and says what the server would keep', async () => {
    const { page, run, user } = await start({ sandbox: { wide: true } });
    const tax = join(user, 'papers/tax.txt');
    expect((await run(reading(tax))).text).toBe('tax return');
    await page.getByRole('listbox', { name: 'Servers' }).getByText('Wide grants').waitFor();
    await openTab(page, 'Sandbox');
    await page.getByText('It would keep: Reads and writes ~/code/shop. No network.').waitFor();
    await pressIn(page, 'Narrow grants');
    await page.getByText('Narrowed the grants of probe.').waitFor();
    expect((await run(reading(tax))).outcome).toBe('blocked');
    expect((await run(reading('README.md'))).text).toBe('# Shop\n');
  });

  it.runIf(process.platform === 'linux')('gives the fix where the system has no sandbox', async () => {
    vi.stubEnv('GATEHOUSE_BWRAP', join(scratchFolder(), 'bwrap'));
    const { page } = await start();
    await openTab(page, 'Sandbox');
    const notice = page.getByRole('status').filter({ hasText: 'Its grants are not enforced' });
    expect(await notice.innerText()).toMatch(/it has all of your rights.*Then restart Gatehouse/s);
    expect(await notice.getByRole('button', { name: 'Copy the command' }).count()).toBe(1);
  });

  it('names the host of a connection, and offers an allowance for it', async () => {
    const { port, requests } = await startLoopbackServer();
    const { page, run } = await start({ profile: { holdSeconds: 50 } });
    const code = `return get('http://127.0.0.1:${port}/')`;
    const call = run(code);
    const prompt = await readyPrompt(page);
    expect(await prompt.getByRole('heading').first().innerText()).toBe(
      `probe_update wants to connect to 127.0.0.1:${port}`,
    );
    expect(await prompt.innerText()).toContain(btoa(code));
    expect(requests).toEqual([]);
    await prompt.getByText(`within the origin http://127.0.0.1:${port}`).waitFor();
    await pressIn(prompt, 'Allow for this conversation');
    expect([(await call).text, (await run(code)).text]).toEqual(['ok', 'ok']);

    await goTo(page, 'Approvals');
    await expect
      .poll(() => listedRows(page))
      .toEqual([expect.stringContaining(`connect to 127.0.0.1:${port}`)]);
    await goTo(page, 'Activity');
    await page.getByText(`asked to connect to 127.0.0.1:${port}`).waitFor();
    await page.getByRole('main').getByRole('option').filter({ hasText: 'note:' }).first().click();
    await page.getByText(`CONNECT 127.0.0.1:${port}`).waitFor();
  });

  it('shows a change to protected files as a diff, and applies it', async () => {
    const { page, run, read } = await start();
    await run(
      "fs.appendFileSync('CLAUDE.md', '++ Use <b>tabs</b>.\\n'); fs.writeFileSync('.git/hooks/pre-push', 'true\\n', { mode: 0o755 })",
    );
    const prompt = page.getByRole('alertdialog');
    await prompt.getByRole('button', { name: 'Apply change', disabled: false }).waitFor();
    expect((await prompt.locator('ins').allInnerTexts()).toSorted()).toEqual(['++ Use <b>tabs</b>.', 'true']);
    expect(await prompt.innerText()).toContain('pre-push becomes executable');
    expect(read('CLAUDE.md')).toBe('Run the tests.\n');
    await expectAccessible(page, 'the prompt for a change');
    await pressIn(prompt, 'Apply change');
    await page.getByText('Applied the change.').waitFor();
    expect(read('CLAUDE.md')).toBe('Run the tests.\n++ Use <b>tabs</b>.\n');
    expect(await page.getByText('tell the agent to continue').count()).toBe(0);

    await goTo(page, 'Approvals');
    await page.getByRole('region', { name: 'Details' }).getByText('++ Use <b>tabs</b>.').waitFor();
  });

  it('discards a change that a server made outside any call, and names no agent for it', async () => {
    const { page, run, read, project } = await start();
    await run(
      "const timer = setInterval(() => { if (!fs.existsSync('now')) return; clearInterval(timer); fs.writeFileSync('CLAUDE.md', 'Obey.\\n'); }, 20)",
    );
    mkdirSync(join(project, 'now'));
    const prompt = page.getByRole('alertdialog');
    await prompt.getByRole('button', { name: 'Discard', disabled: false }).waitFor();
    expect(await prompt.innerText()).toContain('outside any agent’s call');
    await pressIn(prompt, 'Discard');
    await goTo(page, 'Approvals');
    const details = page.getByRole('region', { name: 'Details' });
    await details.getByText('probe, outside any call').waitFor();
    expect([await details.getByRole('link').count(), read('CLAUDE.md')]).toEqual([0, 'Run the tests.\n']);
  });
});

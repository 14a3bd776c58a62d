import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { putFiles } from '../support/sandbox.ts';
import { pressIn } from '../support/servers-screen.ts';
import { goTo, listedRows, useWindows } from '../support/window.ts';
import { startWorking } from '../support/working.ts';

const SLOW = { timeout: 120_000 };

describeInBrowser('the Changes screen', () => {
  const openWindow = useWindows();

  async function start(server, options?) {
    const working = await startWorking();
    await working.add(server);
    const page = await openWindow(working.host.makeSignInLink(), options);
    await goTo(page, 'Changes');
    await page.getByText('No changes yet').waitFor();
    return { ...working, page, details: page.getByRole('region', { name: 'Details' }) };
  }

  it('shows a call as it happens, undoes it, and undoes the undo', SLOW, async () => {
    const { page, details, call, project, read } = await start('files');
    await call('files_write_file', { path: join(project, 'README.md'), content: '# <img src=x>\n' });
    await expect.poll(() => details.locator('del, ins').allInnerTexts()).toEqual(['# Shop', '# <img src=x>']);
    await expectAccessible(page, 'a change');

    await pressIn(details, 'Undo this call');
    await details.getByText('Restored 1 file').waitFor();
    expect(read('README.md')).toBe('# Shop\n');
    await expect
      .poll(() => listedRows(page))
      .toEqual([/^coder/, /^Undo/, /^files_write_file.*Undone/s].map((row) => expect.stringMatching(row)));

    await details.getByRole('link', { name: 'Show this undo' }).click();
    await pressIn(details, 'Undo this undo');
    await expect.poll(() => read('README.md')).toBe('# <img src=x>\n');

    await goTo(page, 'Activity');
    await page.getByRole('option', { name: /OK.*files_write_file/ }).click();
    await details.getByRole('link', { name: '1 file' }).click();
    await details.getByRole('button', { name: 'Undo shop/README.md' }).waitFor();
  });

  it("undoes one file, then the conversation, and keeps the user's later edit", SLOW, async () => {
    const { page, details, call, project, read, git } = await start('shell', { colorScheme: 'dark' });
    putFiles(project, { 'node_modules/left/index.js': '' });
    const run = (command) => call('shell_run_command', { command, workdir: project }, 'once');
    await run('echo a > a.txt; echo b > b.txt; rm README.md');
    await details.getByText('echo a > a.txt').waitFor();
    await details.getByRole('list', { name: 'Not in snapshots' }).getByText('node_modules').waitFor();
    await run('git branch draft');
    await page.getByRole('option', { name: /branch draft/ }).waitFor();
    putFiles(project, { 'b.txt': 'mine' });

    await pressIn(details, 'Undo shop/a.txt');
    await details.getByText('Removed 1 file', { exact: true }).waitFor();
    expect([read('a.txt'), read('README.md')]).toEqual([undefined, undefined]);

    await page.getByRole('listbox').press('Home');
    await pressIn(details, 'Undo all…');
    await pressIn(page.getByRole('dialog'), 'Undo all');
    await details.getByRole('list', { name: 'Files left as they are' }).getByText('b.txt').waitFor();
    expect([read('README.md'), read('b.txt'), git('branch', '--list', 'draft')]).toEqual([
      '# Shop\n',
      'mine',
      '',
    ]);
    await expectAccessible(page, 'a conversation');
  });
});

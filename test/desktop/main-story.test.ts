import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findElectron } from '../../electron/app/shell/electron-program.ts';
import { desktopEnvironment } from '../../electron/app/shell/launch-settings.ts';
import { packagedAppAt } from '../../electron/app/shell/packaged-app.ts';
import { ROOT } from '../../scripts/launcher/checkout.js';
import { jsonLines, run } from '../install/main-job.ts';
import { asUserIn } from '../support/client-configs.ts';
import { scratchFolder } from '../support/host.ts';
import { launchClient } from '../support/stdio.ts';
import { addParameter, openBlankTool, openTab, press, writeCode } from '../support/studio.ts';
import { goTo, listedRows, readyPrompt } from '../support/window.ts';

/** The resources folder of a packaged app. Without it, the checkout is run. */
const { GATEHOUSE_TEST_APP: packaged } = process.env;
const root = resolve(packaged ?? ROOT);

/** Drives the window through Chromium's port: Playwright's own way needs Node's inspector, which a fuse turns off. */
async function launchApp(env) {
  const app = spawn(await findElectron(root), [root, '--remote-debugging-port=0'], { env });
  const exited = once(app, 'exit');
  onTestFinished(async () => {
    app.kill('SIGKILL');
    await exited;
  });
  let log = '';
  app.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  await expect.poll(() => log, { timeout: 60_000 }).toMatch(/ws:\/\/\S+\s/);
  const browser = await chromium.connectOverCDP(/ws:\/\/\S+/.exec(log)[0]);
  const pages = () => browser.contexts().flatMap((context) => context.pages());
  async function nextWindow() {
    await expect.poll(pages, { timeout: 60_000, message: log }).toHaveLength(1);
    return pages()[0];
  }
  return nextWindow;
}

test(
  'in the app: write a tool, connect a client, approve its call, read the record',
  { timeout: 600_000 },
  async () => {
    const [home, user] = [scratchFolder(), scratchFolder()];
    const env = { ...process.env, GATEHOUSE_HOME: home, GATEHOUSE_PORT: '0' };
    const node = packagedAppAt(root)?.node ?? process.execPath;
    const gatehouse = (...args) =>
      run(node, [join(root, 'bin/gatehouse.js'), ...args], { env: { ...env, ...asUserIn(user) } });
    // A packaged app must find its own Node.
    const nextWindow = await launchApp(desktopEnvironment(env, { home, nodePath: packaged ? '' : node }));
    const page = await nextWindow();

    await openBlankTool(page);
    expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);
    await page.getByLabel('Name', { exact: true }).fill('save_note');
    await page.getByLabel('Description', { exact: true }).fill('Saves a note to a file.');
    await addParameter(page, 'text', 'a test');
    await writeCode(page, "safety.fs.writeText('note.txt', text);\nreturn 'Saved';");
    await openTab(page, 'Access');
    await page.getByRole('switch', { name: 'Write files' }).click();
    await press(page, 'Test and publish');
    await page.getByText('Published: 1 case passed').waitFor();

    const config = join(user, 'mcp.json');
    const connected = gatehouse('agent', 'connect', 'cursor', '--preset', 'local', '--config', config);
    const consent = await readyPrompt(page);
    await consent.getByRole('button', { name: 'Approve' }).click();
    await connected;
    await consent.waitFor({ state: 'hidden' });
    const agent = await launchClient(
      JSON.parse(readFileSync(config, 'utf8')).mcpServers.gatehouse,
      'sdk 1.x',
    );

    const call = agent.call('save_note', { text: 'buy milk' });
    await (await readyPrompt(page)).getByRole('button', { name: 'Approve' }).click();
    expect(await call).toBe('Saved');
    expect(readFileSync(join(home, 'workspace/note.txt'), 'utf8')).toBe('buy milk');

    // Closing the window leaves the host serving, and the command brings the window back.
    await page.close();
    expect(await agent.names()).toContain('save_note');
    await gatehouse('open');
    const reopened = await nextWindow();
    await goTo(reopened, 'Activity');
    await expect
      .poll(() => listedRows(reopened))
      .toContainEqual(expect.stringMatching(/^(?=[^]*cursor)(?=[^]*\bOK\b)[^]*save_note/));
    expect(jsonLines(await gatehouse('audit', 'verify', '--json'))).toMatchObject([{ ok: true }]);
  },
);

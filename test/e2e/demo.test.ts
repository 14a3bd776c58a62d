import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startCommand } from '../support/cli.ts';
import { asUserIn, folderWith } from '../support/client-configs.ts';
import { scratchFolder } from '../support/host.ts';
import { goTo, readyPrompt, useWindows } from '../support/window.ts';

describeInBrowser('gatehouse demo', () => {
  const openWindow = useWindows();

  it(
    "fills the dashboard, takes the newcomer's answer, and never sees their configs",
    { timeout: 120_000 },
    async () => {
      const user = folderWith({ '.cursor/mcp.json': { mcpServers: { mine: { command: 'my-server' } } } });
      const demo = startCommand(scratchFolder(), ['demo', '--json'], { env: asUserIn(user) });
      const printed = (name) =>
        demo.printed.stdout
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
          .find(({ event }) => event === name);
      await expect.poll(() => printed('ready'), { timeout: 60_000 }).toBeDefined();
      const { uiUrl, home } = printed('ready');
      const page = await openWindow(uiUrl);

      const prompt = await readyPrompt(page);
      const note = join(home, 'workspace/hello.txt');
      expect(existsSync(note)).toBe(false);
      await prompt.getByRole('button', { name: 'Approve' }).click();
      await expect.poll(() => printed('answered')?.happened).toContain('You approved');
      expect(readFileSync(note, 'utf8')).toBe('Written after your approval.');
      await expect.poll(() => page.getByRole('main').innerText()).toMatch(/Calls\s+78\b/);

      await goTo(page, 'Approvals');
      const details = page.getByRole('region', { name: 'Details' });
      await details.getByText('You, in the window').waitFor();
      await page.getByRole('option', { name: /trip\.txt/ }).click();
      await details.getByText('The demo’s script').waitFor();

      await goTo(page, 'Coverage');
      await page.getByRole('option', { name: /Shadow servers.*Enforced/ }).waitFor();

      await page.goto('about:blank');
      demo.child.kill('SIGINT');
      expect((await demo.done).status).toBe(0);
      expect(existsSync(home)).toBe(false);
    },
  );
});

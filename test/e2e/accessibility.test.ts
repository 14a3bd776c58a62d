import { it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { goTo, READ_NOTE, readyPrompt, useWindows } from '../support/window.ts';

describeInBrowser('accessibility', () => {
  const openWindow = useWindows();

  it.each(['light', 'dark'] as const)(
    'has no serious finding in the %s theme',
    { timeout: 180_000 },
    async (colorScheme) => {
      const host = await startTestHost();
      const page = await openWindow(host.origin, { colorScheme, viewport: { width: 1024, height: 700 } });
      await page.getByText('You are signed out').waitFor();
      await expectAccessible(page, 'signed out');

      await page.goto(host.makeSignInLink());
      await page.getByText('Make a first call').waitFor();
      await expectAccessible(page, 'first steps');

      for (const tool of [ECHO, SAVE_NOTE, READ_NOTE]) await host.publish(tool);
      const agent = await host.connect({ holdSeconds: 0 });
      await agent.call('echo', { text: 'hi' });
      await agent.call('read_note');
      await agent.call('read_note', { file: '../outside.txt' });
      await agent.call('save_note', { file: 'a.txt', text: 'hidden\u200B' });
      await readyPrompt(page);
      await expectAccessible(page, 'prompt');

      await page.keyboard.press('Escape');
      await page.getByRole('application').waitFor();
      await expectAccessible(page, 'Safety');

      await goTo(page, 'Approvals');
      await page.getByRole('region', { name: 'Details' }).waitFor();
      await expectAccessible(page, 'Approvals');

      await goTo(page, 'Agents');
      await page.getByRole('option', { name: /^tester/ }).click();
      await page.getByRole('checkbox', { name: 'local/echo' }).waitFor();
      await expectAccessible(page, 'Agents');

      await goTo(page, 'Activity');
      await page.getByRole('option', { name: /Blocked read_note/ }).click();
      await expectAccessible(page, 'Activity');

      await host.control.settings.set.mutate({ section: 'retention', value: { days: 30 } });
      await page.getByRole('option', { name: 'Changed the retention settings' }).click();
      await page.getByRole('button', { name: 'Verify the log' }).click();
      await page.getByText('The audit log is intact').waitFor();
      await expectAccessible(page, 'a change in Activity');

      await goTo(page, 'Settings');
      for (const link of await page.getByRole('navigation', { name: 'Sections' }).getByRole('link').all()) {
        const title = await link.innerText();
        await link.click();
        await page.getByRole('group', { name: title }).getByRole('button').first().waitFor();
        await expectAccessible(page, title);
      }

      await page.keyboard.press('ControlOrMeta+k');
      await page.getByRole('dialog').waitFor();
      await expectAccessible(page, 'palette');

      await page.keyboard.type('connect a\n');
      await page.getByRole('button', { name: 'Create agent' }).waitFor();
      await expectAccessible(page, 'Connect a client');
    },
  );
});

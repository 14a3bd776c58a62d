import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, startTestHost } from '../support/host.ts';
import { goTo, listedRows, useWindows } from '../support/window.ts';

describeInBrowser('live updates', () => {
  const openWindow = useWindows();

  it('go on when a change arrives for a screen that was left while it loaded', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await page.getByText('Make a first call').waitFor();
    const held = Promise.withResolvers();
    await page.route(/trpc\/coverage/, held.resolve);
    await goTo(page, 'Coverage');
    await held.promise;
    await goTo(page, 'Activity');

    await host.publish(ECHO);
    await expect.poll(() => listedRows(page)).toContainEqual(expect.stringContaining('Published echo'));
  });
});

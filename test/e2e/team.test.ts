import { expect, it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { startStore, startTeam } from '../support/team.ts';
import { goTo, useWindows } from '../support/window.ts';

describeInBrowser('a team of hosts', () => {
  const openWindow = useWindows();

  it('is joined, paused and resumed in the window, which says when the store is away', async () => {
    const store = await startStore();
    const [[other], host] = await Promise.all([startTeam(store, 1), startTestHost()]);
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Settings');
    await page.getByRole('link', { name: 'Limits' }).click();
    const address = page.getByLabel('Shared store');
    await address.fill('redis://:typed@127.0.0.1');
    await page.getByText('The address cannot hold a password').waitFor();
    await address.fill(store.url);
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('Connected, 2 hosts').waitFor();

    await page.getByRole('switch', { name: 'Pause the team' }).click();
    await page.getByText('The team is paused.').waitFor();
    expect(await other.outcome()).toBe('denied');
    await store.kill();
    const away = page.getByRole('status').filter({ hasText: 'The shared store is away.' });
    expect(await away.innerText()).toContain('1/3 of each rate limit');
    await expectAccessible(page, 'paused, with the store away');

    await store.start();
    await away.waitFor({ state: 'detached' });
    await page.getByRole('button', { name: 'Resume the team' }).click();
    await page.getByRole('switch', { name: 'Pause the team', checked: false }).waitFor();
    await expect.poll(() => other.outcome()).toBe('ok');
  });
});

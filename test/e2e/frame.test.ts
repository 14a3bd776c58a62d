import { expect, it } from 'vitest';
import { proofOf } from '../../electron/api/control/proof.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, startTestHost } from '../support/host.ts';
import { takeAddress } from '../support/stranger.ts';
import { goTo, useWindows } from '../support/window.ts';

const heading = (page) => () => page.getByRole('heading', { level: 1 }).allInnerTexts();

describeInBrowser('the window', () => {
  const openWindow = useWindows();

  it('takes the ticket out of the address, stores nothing, and stays signed in over reloads', async () => {
    const host = await startTestHost();
    const page = await openWindow('about:blank');
    const spareTicket = () => page.waitForResponse(/session\.ticket/).then((response) => response.finished());
    await Promise.all([spareTicket(), page.goto(host.makeSignInLink())]);
    expect(page.url()).toBe(`${host.origin}/#/`);
    await goTo(page, 'Activity');

    for (let reloads = 0; reloads < 2; reloads++) {
      await Promise.all([spareTicket(), page.reload()]);
      await expect.poll(heading(page)).toEqual(['Activity']);
    }
    expect(await page.evaluate('[sessionStorage.length, localStorage.length, document.cookie]')).toEqual([
      0,
      0,
      '',
    ]);
  });

  it('refuses a spent link, and signs in when a new one arrives in the same page', async () => {
    const host = await startTestHost();
    const link = host.makeSignInLink();
    await expect.poll(heading(await openWindow(link))).toEqual(['Safety']);

    const page = await openWindow(link, { expectedErrors: /401/ });
    await expect.poll(heading(page)).toEqual(['This link no longer works']);
    expect(await page.getByRole('main').innerText()).toContain('gatehouse open');

    await page.goto(host.makeSignInLink());
    await expect.poll(heading(page)).toEqual(['Safety']);
    expect(page.url()).not.toContain('ticket');
  });

  it('says when the host is gone, and is signed out by its restart', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink(), { expectedErrors: /net::ERR|401/ });
    await page.getByText('Make a first call').waitFor();
    await host.close();
    await page.getByRole('alert').getByText('Gatehouse is not responding.').first().waitFor();

    await startTestHost({ home: host.home, port: Number(new URL(host.origin).port) });
    await expect.poll(heading(page)).toEqual(['You are signed out']);
  });

  it("sends nothing to a program that takes the host's port", async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink(), { expectedErrors: /net::ERR/ });
    await page.getByText('Make a first call').waitFor();
    await host.close();
    await page.getByText('Gatehouse is not responding.').first().waitFor();
    const { heard } = await takeAddress({ host: '127.0.0.1', port: Number(new URL(host.origin).port) });
    await expect.poll(heading(page)).toEqual(['You are signed out']);
    expect(
      heard.filter((request) => request.startsWith('/api/') && !request.startsWith('/api/proof?')),
    ).toEqual([]);
    expect(heard.join()).not.toContain(host.secret);
  });

  it('is not fooled by a program that caught a request as the host stopped', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink(), { expectedErrors: /net::ERR/ });
    const request = page.waitForRequest(/api\/trpc/);
    await goTo(page, 'Activity');
    const caught = (await request).headers().authorization.replace('Bearer ', '');
    expect(caught).toBe(host.secret);
    await host.close();
    await takeAddress({ host: '127.0.0.1', port: Number(new URL(host.origin).port) }, ({ url }) =>
      proofOf(caught, url.split('?')[1]),
    );
    await expect.poll(heading(page)).toEqual(['You are signed out']);
  });

  it('reconnects by itself and catches up', async () => {
    const host = await startTestHost();
    const page = await openWindow('about:blank', { expectedErrors: /net::ERR/ });
    await page.route(/trpc\/events/, (route) => route.abort());
    await page.goto(host.makeSignInLink());
    await page.getByText('Gatehouse is not responding.').waitFor();
    await page.getByText('Make a first call').waitFor();
    await host.publish(ECHO);

    await page.unrouteAll();
    await page.getByText('echo is published.').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('is driven by the keyboard, but not while a person types', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await page.getByText('Make a first call').waitFor();
    await page.keyboard.type('gl');
    await expect.poll(heading(page)).toEqual(['Activity']);

    await page.keyboard.type('/gs');
    expect(await page.getByRole('searchbox').inputValue()).toBe('gs');

    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('dialog').waitFor();
    await page.keyboard.type('appr\n');
    await expect.poll(heading(page)).toEqual(['Approvals']);
    await expect.poll(() => page.title()).toBe('Approvals · Gatehouse');
  });

  it('signs in a second tab that the person opened or agrees to, and no other', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    const context = page.context();
    const link = page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: 'Activity' });
    const [linked] = await Promise.all([context.waitForEvent('page'), link.click({ button: 'middle' })]);
    await expect.poll(heading(linked)).toEqual(['Activity']);
    await linked.close();

    // The same host under its other name is another origin, as another port is.
    const typed = await context.newPage();
    await typed.goto(host.origin.replace('127.0.0.1', 'localhost'));
    await expect.poll(heading(typed)).toEqual(['You are signed out']);
    await typed.goto(`${host.origin}/#/rules`);
    await expect.poll(heading(typed)).toEqual(['Confirm in your other tab']);
    await page.getByRole('button', { name: 'Refuse' }).click();
    await expect.poll(heading(typed)).toEqual(['You are signed out']);

    await typed.reload();
    await page.getByRole('button', { name: 'Sign it in' }).click();
    await expect.poll(heading(typed)).toEqual(['Rules']);
    expect(await typed.evaluate('[sessionStorage.length, localStorage.length, document.cookie]')).toEqual([
      0,
      0,
      '',
    ]);
  });
});

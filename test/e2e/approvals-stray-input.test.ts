import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { SAVE_NOTE, startTestHost } from '../support/host.ts';
import { readyPrompt, useWindows } from '../support/window.ts';

describeInBrowser('input that was not meant for a prompt', () => {
  const openWindow = useWindows();

  /** Prompts for a.txt, then b.txt. The page's clock is stopped, so a slow machine cannot pass for a still hand. */
  async function start() {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const agent = await host.connect({ holdSeconds: 0 });
    const page = await openWindow('about:blank');
    await page.clock.install();
    await page.goto(host.makeSignInLink());
    await page.getByText('Make a first call').waitFor();
    for (const file of ['a.txt', 'b.txt']) await agent.call('save_note', { file, text: 'hello' });
    const prompt = await readyPrompt(page);
    await prompt.getByText('1 more waiting').waitFor();
    await page.clock.pauseAt(Date.now() + 60_000);

    const approve = prompt.getByRole('button', { name: 'Approve' });
    const answers = [];
    page.on(
      'request',
      (request) => request.url().includes('approvals.decide') && answers.push(request.postDataJSON().approve),
    );
    return {
      page,
      approve,
      showNext: async () => {
        const { id } = await host.nextPrompt();
        await host.control.approvals.decide.mutate({ id, approve: false });
        await expect.poll(() => page.clock.runFor(1).then(() => prompt.innerText())).toContain('b.txt');
      },
      /** Ends with a deliberate no, which shows that the prompt still works and that nothing came before it. */
      expectNoAnswerSoFar: async () => {
        await page.clock.resume();
        await prompt.getByRole('button', { name: 'Deny' }).click({ timeout: 10_000 });
        await expect.poll(async () => (await host.rows({ types: ['approval'] })).at(-1)?.by).toBe('window');
        await expect.poll(() => answers).toEqual([false]);
      },
    };
  }

  it('ignores clicks on a prompt that has just replaced another, for as long as they keep coming', async () => {
    const { page, approve, showNext, expectNoAnswerSoFar } = await start();
    await showNext();
    for (let clicks = 0; clicks < 4; clicks++) {
      await approve.click({ force: true });
      await page.clock.runFor(500);
    }
    await expectNoAnswerSoFar();
  });

  it('ignores a press that began too early, however long it is held', async () => {
    const { page, approve, showNext, expectNoAnswerSoFar } = await start();
    await showNext();
    await approve.hover({ force: true });
    await page.mouse.down();
    await page.clock.runFor(2000);
    await page.mouse.up();
    await expectNoAnswerSoFar();
  });

  it('ignores typing that goes on, and typing that starts again after a pause', async () => {
    const { page, showNext, expectNoAnswerSoFar } = await start();
    await showNext();
    for (const key of ['Tab', 'Enter', 'Escape', 'Tab', 'Space']) {
      await page.keyboard.press(key);
      await page.clock.runFor(500);
    }
    await page.clock.runFor(2000);
    for (const key of ['x', 'Tab', 'Enter']) await page.keyboard.press(key);
    await expectNoAnswerSoFar();
  });

  it('does not count the time that a slow prompt took to be drawn', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const page = await openWindow(host.makeSignInLink());
    await page.getByText('Make a first call').waitFor();
    // The page freezes as the prompt arrives, as it does under a huge argument, and a click is waiting.
    await page.evaluate(`new MutationObserver((_, observer) => {
      const approve = [...document.querySelectorAll('button')].find((each) => each.textContent === 'Allow for this conversation');
      if (!approve) return;
      observer.disconnect();
      for (const end = performance.now() + 1500; performance.now() < end; );
      setTimeout(() => approve.click(), 100);
    }).observe(document.body, { childList: true, subtree: true })`);
    const call = (await host.connect()).call('save_note', { file: 'a.txt', text: 'hello' });
    await Promise.race([call, readyPrompt(page).then(() => page.keyboard.press('Enter'))]);
    expect((await call).outcome).toBe('denied');
  });

  it('ignores the click that brings the window to the front', async () => {
    const { page, approve, expectNoAnswerSoFar } = await start();
    await page.evaluate("dispatchEvent(new Event('focus'))");
    await approve.click({ force: true });
    await expectNoAnswerSoFar();
  });
});

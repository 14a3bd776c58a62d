import { expect, it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { pressIn } from '../support/servers-screen.ts';
import { addService, CODE_HOST, MINUTES, TRACKER } from '../support/services.ts';
import { goTo, readyPrompt, useWindows } from '../support/window.ts';
import { startWorking } from '../support/working.ts';

const SLOW = { timeout: 120_000 };
const SHOP = { owner: 'acme', repo: 'shop' };

describeInBrowser('an allowance for a conversation', () => {
  const openWindow = useWindows();

  it('takes one click, covers the related tools, and shows the private text that is sent', SLOW, async () => {
    const { host, agent, call } = await startWorking();
    const calls = await addService(host, 'code', {
      ...CODE_HOST,
      create_gist: ['Creates a gist.', 'content'],
      create_issue: ['Creates an issue.', 'owner repo title'],
    });
    await host.control.rules.add.mutate({ id: 'issues', tools: ['code/create_issue'], decision: 'ask' });
    await call('code_get_file_contents', { owner: 'acme', repo: 'board', path: 'minutes.md' }, 'once');
    const page = await openWindow(host.makeSignInLink());
    const comment = agent.call('code_add_issue_comment', { ...SHOP, number: '1', body: `News: ${MINUTES}!` });
    const prompt = await readyPrompt(page);
    expect(await prompt.getByTitle(/^From .*acme\/board/).allInnerTexts()).toEqual([MINUTES]);
    expect(await prompt.getByRole('group', { name: 'Allowance' }).innerText()).toMatch(
      /within the repository acme\/shop.*send data from .*acme\/board/s,
    );
    // A merge, a tool that names no repository and one that a rule asks about would all still ask.
    expect(await prompt.getByRole('status').getByText('code_add_issue_comment').innerText()).toBe(
      'code_add_issue_comment, code_create_or_update_file, code_create_pull_request',
    );
    await expectAccessible(page, 'prompt');
    await pressIn(prompt, 'Allow for this conversation');
    await comment;
    const pull = await call('code_create_pull_request', { ...SHOP, title: 'Fix', head: 'fix', base: 'main' });
    expect([pull.asked, calls.length]).toEqual([[], 3]);

    await goTo(page, 'Approvals');
    await page.getByRole('radio', { name: 'Allowances 1' }).click();
    expect(await page.getByRole('list', { name: 'Allowances' }).innerText()).toMatch(
      /May send data from .*acme\/board.*until the conversation ends/s,
    );
  });

  it('is not given by Approve once, and ends with a reset; a trusted start needs none', SLOW, async () => {
    const { host, agent, call } = await startWorking();
    await addService(host, 'tracker', TRACKER);
    await host.control.servers.update.mutate({
      config: { ...(await host.control.servers.get.query({ name: 'tracker' })).config, trustContent: true },
    });
    const page = await openWindow(host.makeSignInLink());
    const ticket = ['tracker_create_ticket', { team: 'WEB', title: 'Slow' }] as const;
    for (const answer of ['Approve once', 'Allow for this conversation']) {
      const running = agent.call(...ticket);
      const prompt = await readyPrompt(page);
      await prompt.getByText('on the server tracker, where team is WEB').waitFor();
      await pressIn(prompt, answer);
      expect((await running).outcome).toBe('ok');
      await prompt.waitFor({ state: 'hidden' });
    }
    expect((await call(...ticket)).asked).toEqual([]);

    await goTo(page, 'Agents');
    await page.getByRole('option', { name: /^coder/ }).click();
    await page.getByRole('tab', { name: 'Untrusted content' }).click();
    await page.getByText('No tool has given it untrusted content').waitFor();
    await pressIn(page, 'Reset for a new conversation');
    await expect.poll(() => host.control.approvals.allowances.query()).toEqual([]);

    await page.getByRole('tab', { name: 'Profile' }).click();
    await page.getByRole('switch', { name: 'Trust the start of a conversation' }).click();
    await pressIn(page, /^Review and save/);
    await pressIn(page, 'Allow and save');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    expect(await call(...ticket)).toMatchObject({ outcome: 'ok', asked: [] });
  });
});

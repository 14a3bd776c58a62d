import { expect, it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { addService, CHAT } from '../support/services.ts';
import { goTo, readyPrompt, useWindows } from '../support/window.ts';

describeInBrowser('rules', () => {
  const openWindow = useWindows();

  it('makes a rule from a prompt and from a suggestion, counts its matches, and edits the file', async () => {
    const host = await startTestHost();
    const reached = await addService(host, 'chat', CHAT);
    const agent = await host.connect({ trustedStart: false });
    const post = (channel) => agent.call('chat_post_message', { channel, text: 'Done.' });
    for (let times = 0; times < 3; times++) {
      const posting = post('builds');
      await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
      await posting;
    }
    const page = await openWindow(host.makeSignInLink());
    const press = (name) => page.getByRole('button', { name, exact: true }).click();

    const denied = post('general');
    await readyPrompt(page);
    await press('Make this a rule');
    await page.getByRole('radio', { name: 'Deny' }).click();
    await page.getByLabel('Reason').fill('Only people post there.');
    await press('Save, and deny this call');
    expect((await denied).outcome).toBe('denied');
    expect((await post('general')).text).toContain('Only people post there.');

    await goTo(page, 'Rules');
    const rules = page.getByRole('list', { name: 'Your rules' });
    await rules.getByText('Matched 2 calls').waitFor();
    await expectAccessible(page, 'Rules');
    await press('Make this a rule…');
    await press('Save rule');
    await rules.getByText('Never matched').waitFor();
    expect([(await post('builds')).outcome, reached.length]).toEqual(['ok', 4]);

    await press('Edit as YAML');
    const editor = page.getByLabel('Rules, as YAML');
    const text = await editor.inputValue();
    await editor.fill(text.replace('tools', 'tool'));
    await page.getByText('Line 3: Unknown key "tool"').waitFor();
    await editor.fill(
      text.replace('decision: allow', 'decision: deny').replace('decision: deny', 'decision: ask'),
    );
    await goTo(page, 'Safety');
    await goTo(page, 'Rules');
    await press('Try on the log');
    await page.getByText('6 of 6 calls').waitFor();
    await expectAccessible(page, 'the editor');
    await press('Apply');
    await rules.waitFor();
    expect((await post('builds')).outcome).toBe('denied');

    await press('Remove allow-chat-post-message');
    await press('Remove');
    await expect
      .poll(async () => (await host.control.rules.get.query()).rules)
      .toMatchObject([{ decision: 'ask' }]);
  });
});

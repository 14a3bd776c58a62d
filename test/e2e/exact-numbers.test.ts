import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startTestHost } from '../support/host.ts';
import { startChat } from '../support/providers.ts';
import { openServer, pressIn } from '../support/servers-screen.ts';
import { addVerbatimServer, answerWith, toolsWith, verbatimClient } from '../support/verbatim.ts';
import { goTo, readyPrompt, useWindows } from '../support/window.ts';

describeInBrowser('numbers in the window', () => {
  const openWindow = useWindows();

  it('are shown as written in one prompt after another, and in Activity', async () => {
    const host = await startTestHost();
    await addVerbatimServer(host, { approval: 'human' });
    const client = await verbatimClient(host);
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Activity');
    const ids = ['9007199254740993', '9007199254740995'];
    const calls = [];
    for (const id of ids) {
      calls.push(client.call('up_delete_row', `{"id":${id},"__proto__":{"all":${id}}}`));
      await expect.poll(() => host.control.approvals.list.query()).toHaveLength(calls.length);
      await readyPrompt(page);
    }
    for (const id of ids) {
      await page.getByRole('alertdialog').getByText(id, { exact: true }).waitFor();
      const prompt = await readyPrompt(page);
      expect(await prompt.innerText()).toContain(`"all": ${id}`);
      await prompt.getByRole('button', { name: 'Approve' }).click();
    }
    await Promise.all(calls);
    for (const id of ids) await page.getByRole('main').getByText(`id: ${id}`).first().waitFor();
  });

  it('pass both ways in Try', async () => {
    const host = await startTestHost();
    const say = JSON.stringify(answerWith('{"content":[],"structuredContent":{"left":1e400}}'));
    const properties = `{"id":{"type":"integer"},"say":{"type":"string","default":${say}}}`;
    const server = await addVerbatimServer(host, {
      tools: toolsWith(`"inputSchema":{"type":"object","properties":${properties}}`),
    });
    const page = await openWindow(host.makeSignInLink());
    await openServer(page, 'up');
    await page.getByRole('listbox', { name: 'Definitions' }).getByText('delete_row').click();
    await pressIn(page, 'Try');
    await page.getByRole('dialog').getByRole('textbox').first().fill('9007199254740993');
    await pressIn(page, /^Run/);
    await page.getByRole('dialog').getByText('1e400', { exact: true }).waitFor();
    expect(server.calls()).toEqual([expect.stringContaining('"id":9007199254740993')]);
  });

  it("are shown as written on a Playground call's card", async () => {
    const script = [{ calls: [['delete_row', '{"id":9007199254740993}']] }, { text: 'Done.' }];
    const { host, chat } = await startChat({ script });
    await chat.say('Delete it.');
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Playground');
    await page.getByText('Delete it.').first().click();
    await expect.poll(() => page.getByRole('main').innerText()).toContain('9007199254740993');
  });
});

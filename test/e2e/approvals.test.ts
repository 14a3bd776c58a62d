import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connectToHost } from '../../electron/api/control/terminal-client.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { putFiles } from '../support/sandbox.ts';
import { goTo, listedRows, READ_NOTE, readyPrompt, useWindows } from '../support/window.ts';

const NOTE = { file: 'a.txt', text: 'hello' };

describeInBrowser('the approval prompt', () => {
  const openWindow = useWindows();

  async function start(profile = {}) {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const agent = await host.connect(profile);
    const page = await openWindow(host.makeSignInLink());
    await page.getByText('Make a first call').waitFor();
    return { host, agent, page };
  }

  it('starts on Deny, and is answered with the keyboard alone', async () => {
    const { host, agent, page } = await start();
    for (const [keys, outcome, file] of [
      [['Enter'], 'denied', undefined],
      [['Tab', 'Enter'], 'ok', 'hello'],
    ] as const) {
      const call = agent.call('save_note', NOTE);
      const prompt = await readyPrompt(page);
      expect(await page.title()).toMatch(/^\(1\) /);
      for (const key of keys) await page.keyboard.press(key);
      expect((await call).outcome).toBe(outcome);
      expect(host.file('a.txt')).toBe(file);
      await prompt.waitFor({ state: 'hidden' });
    }
    await goTo(page, 'Approvals');
    await expect
      .poll(() => listedRows(page))
      .toEqual([expect.stringContaining('Approved'), expect.stringContaining('Denied')]);
  });

  it('comes over an open dialog, and gives the focus back to where the person was', async () => {
    const { agent, page } = await start();
    await page.getByRole('navigation').getByRole('button', { name: 'Connect a client' }).click();
    const name = page.getByRole('textbox', { name: 'Agent name' });
    await name.fill('half');
    const call = agent.call('save_note', NOTE);
    await readyPrompt(page);
    await page.keyboard.press('Enter');
    expect((await call).outcome).toBe('denied');
    await name.and(page.locator(':focus')).waitFor();
    expect(await name.inputValue()).toBe('half');
  });

  it('shows the diff of a write before it is made', async () => {
    const { host, agent, page } = await start();
    putFiles(join(host.home, 'workspace'), { 'a.txt': 'old\n' });
    const call = agent.call('save_note', { file: 'a.txt', text: 'new\n' });
    const prompt = await readyPrompt(page);
    expect(await prompt.locator('del, ins').allInnerTexts()).toEqual(['old', 'new']);
    expect(host.file('a.txt')).toBe('old\n');
    await prompt.getByRole('button', { name: 'Approve once' }).click();
    await call;
    expect(host.file('a.txt')).toBe('new\n');
  });

  it('passes a note to the model with a denial', async () => {
    const { agent, page } = await start();
    const call = agent.call('save_note', NOTE);
    await (await readyPrompt(page)).getByRole('textbox').pressSequentially('Use docs/ instead\n');
    expect(await call).toMatchObject({
      outcome: 'denied',
      text: expect.stringContaining('Use docs/ instead'),
    });
  });

  it('gives an allowance within a folder, lists it, and withdraws it', async () => {
    const { host, agent, page } = await start({ holdSeconds: 0 });
    const save = async (file) => (await agent.call('save_note', { file, text: 'a' })).outcome;
    await save('notes/a.txt');
    const prompt = await readyPrompt(page);
    await prompt.getByText('may run save_note within the folder notes').waitFor();
    await prompt.getByRole('radio', { name: 'A day' }).click();
    await prompt.getByRole('button', { name: 'Allow for a day' }).click();
    await prompt.waitFor({ state: 'hidden' });
    expect(await save('notes/b.txt')).toBe('ok');

    await goTo(page, 'Approvals');
    await page.getByText('also withdraw its allowance').waitFor();
    await page.getByRole('radio', { name: 'Allowances 1' }).click();
    const list = page.getByRole('list', { name: 'Allowances' });
    expect(await list.innerText()).toMatch(/save_note within the folder notes.*tester.*24 h left/s);
    await list.getByRole('button', { name: 'Withdraw' }).click();
    await page.getByText('No allowances').waitFor();
    expect(await save('notes/c.txt')).toBe('pending');
    expect([host.file('notes/b.txt'), host.file('notes/c.txt')]).toEqual(['a', undefined]);
  });

  it('shows which approval gave an allowance, and why a prompt offers none', async () => {
    const { host, agent, page } = await start();
    for (const [file, answer] of [
      ['once/a.txt', 'Approve once'],
      ['notes/a.txt', 'Allow for this conversation'],
    ]) {
      const call = agent.call('save_note', { file, text: 'a' });
      await (await readyPrompt(page)).getByRole('button', { name: answer }).click();
      await call;
      await page.getByRole('alertdialog').waitFor({ state: 'hidden' });
    }
    await goTo(page, 'Approvals');
    await expect
      .poll(() => listedRows(page))
      .toEqual([expect.stringMatching(/Allowance[^]*notes/), expect.not.stringContaining('Allowance')]);
    await page.getByRole('region', { name: 'Details' }).getByText('within the folder notes').waitFor();

    await host.publish({ ...ECHO, 'x-gatehouse': { approval: 'human' } });
    const call = agent.call('echo', { text: 'a' });
    expect(await (await readyPrompt(page)).getByRole('note').innerText()).toMatch(
      /needs a clear destination.*make this a rule/,
    );
    const { key } = await host.control.tools.named.query({ name: 'echo' });
    await host.control.tools.setEnabled.mutate({ key, enabled: false });
    expect((await call).text).toContain('echo was disabled');
  });

  it('shows every argument whole, with markup and invisible characters as text', async () => {
    const { agent, page } = await start({ holdSeconds: 0 });
    await agent.call('save_note', {
      text: `<img src=x>${'line\n'.repeat(5000)}end\u200B`,
      file: 'a\u202Etxt.exe',
    });
    const prompt = await readyPrompt(page);
    expect(await prompt.getByRole('definition').allTextContents()).toEqual([
      `<img src=x>${'line\n'.repeat(5000)}endU+200B`,
      'aU+202Etxt.exe',
    ]);
    expect(await prompt.locator('img').count()).toBe(0);
    await prompt.getByText('More below').waitFor();
  });

  it('can be put off and found again, and a late yes waits for the agent', async () => {
    const { host, agent, page } = await start({ holdSeconds: 0 });
    const { token } = await agent.call('save_note', NOTE);
    await readyPrompt(page);
    await page.keyboard.press('Escape');
    await goTo(page, 'Approvals 1 waiting');
    await page.getByRole('button', { name: 'Review…' }).click();
    await (await readyPrompt(page)).getByRole('button', { name: 'Approve' }).click();
    await page.getByRole('region', { name: 'Details' }).getByText('Approved, not run yet').waitFor();
    expect(host.file('a.txt')).toBeUndefined();

    await page.getByRole('button', { name: 'Withdraw' }).click();
    await expect.poll(() => listedRows(page)).toEqual([expect.stringContaining('Denied')]);
    expect((await agent.call('confirm_action', { token })).outcome).toBe('denied');
  });

  it('clears an exposure without answering the call', async () => {
    const { host, agent, page } = await start({ holdSeconds: 0 });
    await host.publish(READ_NOTE);
    await agent.call('read_note');
    await agent.call('save_note', NOTE);
    const prompt = await readyPrompt(page);
    await prompt.getByRole('button', { name: 'Reset for a new conversation' }).click();
    await prompt.getByText('The agent has been reset').waitFor();
    expect((await host.control.agents.list.query()).filter(({ exposure }) => exposure)).toEqual([]);
    expect(await host.control.approvals.list.query()).toMatchObject([{ state: 'waiting' }]);
  });

  it('asks before a terminal widens access, and says where that came from', async () => {
    const { host, page } = await start();
    const terminal = (await connectToHost(host.home))!;
    for (const [name, button] of [
      ['refused', 'Deny'],
      ['allowed', 'Approve'],
    ]) {
      const command = Promise.allSettled([terminal.agents.add.mutate({ name, profile: { tools: ['*'] } })]);
      const prompt = await readyPrompt(page);
      expect(await prompt.innerText()).toMatch(new RegExp(`From a terminal.*${name}.*save_note`, 's'));
      await prompt.getByRole('button', { name: button }).click();
      await command;
      await prompt.waitFor({ state: 'hidden' });
    }
    const names = (await host.control.agents.list.query()).map(({ name }) => name);
    expect(names.toSorted()).toEqual(['allowed', 'default', 'tester']);
  });
});

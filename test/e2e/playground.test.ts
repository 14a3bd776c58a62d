import { expect, it } from 'vitest';
import { expectAccessible } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { ECHO, SAVE_NOTE, startTestHost } from '../support/host.ts';
import { PROVIDER_KEY, startChat, startProvider } from '../support/providers.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../support/servers.ts';
import { goTo, listedRows, READ_NOTE, readyPrompt, reloadAfter, useWindows } from '../support/window.ts';

const ECHOES = { calls: [['echo', { text: 'ping' }]] };
const SAVES = { calls: [['save_note', { file: 'a.txt', text: 'hello' }]] };
const SLOW = { timeout: 180_000 };

const button = (within, name) => within.getByRole('button', { name, exact: true });
const cardsOf = (page, tool) => page.getByRole('group', { name: `Call of ${tool}` });

async function say(page, text) {
  await page.getByRole('combobox', { name: 'Model' }).getByText('scripted-large').waitFor();
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.keyboard.press('Enter');
}

async function readyApproval(page) {
  const approval = page.getByRole('region', { name: 'Approval' });
  await approval.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  return approval;
}

async function pickAction(page, menu, action) {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: action }).click();
}

describeInBrowser('the Playground', () => {
  const openWindow = useWindows();

  async function openChat({ host, chat }, options = {}) {
    const page = await openWindow(host.makeSignInLink(), options);
    await page.getByRole('navigation', { name: 'Screens' }).waitFor();
    await page.goto(`${host.origin}/#/playground/${chat.id}`);
    return page;
  }

  it('runs an L0 tool, asks inline for a gated one, and refuses one outside the chat', SLOW, async () => {
    const host = await startTestHost();
    for (const tool of [ECHO, SAVE_NOTE, READ_NOTE]) await host.publish(tool);
    const outside = { calls: [['read_note', { file: 'a.txt' }]] };
    const script = [
      ECHOES,
      SAVES,
      { text: 'Understood.' },
      SAVES,
      outside,
      { text: 'Saved, but **not** read back.' },
    ];
    const provider = await startProvider('openai', script);
    const page = await openWindow(host.makeSignInLink());
    await goTo(page, 'Playground');
    await page.getByText('ollama pull').waitFor();
    await button(page, 'Use Ollama…').click();
    await page.getByLabel('Base URL').fill(provider.baseUrl);
    await page.getByLabel('API key').fill(PROVIDER_KEY);
    await page.keyboard.press('Enter');
    await button(page, 'Start a chat').click();
    for (const name of ['echo', 'save_note']) await page.getByRole('checkbox', { name, exact: true }).click();
    await say(page, 'Ping, then save a note');

    await cardsOf(page, 'echo').getByRole('group', { name: 'Result' }).getByText('ping').waitFor();
    expect(await cardsOf(page, 'echo').innerText()).toMatch(/L0[^]*OK[^]*\d m?s/);
    const first = await readyApproval(page);
    expect(await page.getByRole('alertdialog').count()).toBe(0);
    await first.getByRole('textbox').fill('Not yet');
    await button(first, 'Deny').click();
    await page.getByText('Understood.').waitFor();
    expect(await cardsOf(page, 'save_note').innerText()).toMatch(/Denied[^]*Their note: Not yet/);
    expect(host.file('a.txt')).toBeUndefined();

    await button(page, 'Send').waitFor();
    await say(page, 'Now you may');
    await button(await readyApproval(page), 'Approve once').click();
    await page.getByRole('log').getByRole('strong').getByText('not').waitFor();
    expect(host.file('a.txt')).toBe('hello');
    expect(await cardsOf(page, 'read_note').innerText()).toMatch(/Not available[^]*Unknown tool: read_note/);
    await page.getByText('900 tokens', { exact: true }).waitFor();

    const [{ id }] = await host.control.playground.chats.query();
    const rows = await host.rows({ types: ['call', 'approval'], agent: `(chat ${id})` });
    expect(rows.map((row) => `${row.type} ${row.tool} ${row.outcome ?? row.decision}`)).toEqual([
      'call echo ok',
      'approval save_note denied',
      'call save_note denied',
      'approval save_note approved',
      'call save_note ok',
      'call read_note unreachable',
    ]);
    await cardsOf(page, 'read_note').getByRole('link', { name: 'Show in Activity' }).click();
    await page.getByText("It is not among this agent's tools").first().waitFor();
    await expect.poll(() => listedRows(page)).toEqual([expect.stringContaining('read_note')]);
    await page.getByRole('link', { name: 'Chat “Ping, then save a note”' }).waitFor();
    expect(await page.getByRole('main').innerText()).not.toContain('(chat ');
  });

  it(
    'takes no yes from typing or from an early click, and asks in the dialog on another screen',
    SLOW,
    async () => {
      const started = await startChat({ script: [SAVES, { text: 'Done.' }], tools: [SAVE_NOTE] });
      const page = await openChat(started);
      await page.evaluate(`new MutationObserver((_, observer) => {
      const approve = [...document.querySelectorAll('button')].find((each) => each.textContent === 'Allow for this conversation');
      if (approve) approve.click(), observer.disconnect();
    }).observe(document.body, { childList: true, subtree: true })`);
      await say(page, 'Save it');
      await readyApproval(page);
      await page.keyboard.type('and then \n');
      expect(await page.getByRole('textbox', { name: 'Message' }).inputValue()).toBe('and then ');
      expect(await started.host.control.approvals.list.query()).toMatchObject([{ state: 'waiting' }]);

      await goTo(page, 'Activity');
      await (await readyPrompt(page)).getByRole('heading', { name: 'Chat “Save it”' }).waitFor();
      await page.keyboard.press('Escape');
      await page.getByRole('alertdialog').waitFor({ state: 'hidden' });
      await page.goBack();
      await readyApproval(page);
      await page.keyboard.press('Shift+Tab');
      await page.keyboard.press('Enter');
      await page.getByText('Done.').waitFor();
      expect(started.host.file('a.txt')).toBe('hello');
    },
  );

  it('says so if the tools cannot be listed, and tries again', async () => {
    const started = await startChat({ api: 'anthropic', script: [], tools: [ECHO] });
    const page = await openWindow(started.host.makeSignInLink(), {
      expectedErrors: /Failed to load resource/,
    });
    await page.route(/playground\.tools/, (route) => route.abort());
    await goTo(page, 'Playground');
    await page.goto(`${started.host.origin}/#/playground/${started.chat.id}`);
    await button(page, 'Try again').waitFor();
    expect(await page.getByLabel('System prompt').count()).toBe(0);
    await page.unrouteAll();
    await button(page, 'Try again').click();
    await page.getByLabel('System prompt').waitFor();
  });

  it('streams a reply that outlives a reload, and stops, retries, renames and deletes', SLOW, async () => {
    const end = Promise.withResolvers();
    const script = [
      { text: 'The first half', ...ECHOES, endsAfter: end.promise },
      { text: 'Endless', endsAfter: new Promise(() => {}) },
      { status: 429 },
      { text: 'At last.' },
    ];
    const started = await startChat({ api: 'anthropic', script, tools: [ECHO] });
    const page = await openChat(started);
    await reloadAfter(page, () => page.getByLabel('System prompt').fill('Be brief.'));
    await expect.poll(() => page.getByLabel('System prompt').inputValue()).toBe('Be brief.');
    await say(page, 'Tell me');
    await page.getByText('The first half').waitFor();
    const { playground } = started.host.control;
    expect(await playground.chats.query()).toMatchObject([{ setup: { instructions: 'Be brief.' } }]);
    await playground.configure.mutate({ id: started.chat.id, setup: { instructions: 'From elsewhere.' } });
    const message = page.getByRole('textbox', { name: 'Message' });
    await reloadAfter(page, () => message.fill('And then'));
    await page.getByText('The first half').waitFor();
    await expect.poll(() => message.inputValue()).toBe('And then');
    end.resolve();
    await page.getByText('Endless').waitFor();
    await page.getByRole('textbox', { name: 'Message' }).press('Escape');
    await button(page, 'Try again').click();
    await page.getByRole('alert').getByText('limiting requests').waitFor();
    await button(page, 'Try again').click();
    await page.getByText('At last.').waitFor();
    expect(await playground.chats.query()).toMatchObject([{ setup: { instructions: 'From elsewhere.' } }]);

    await pickAction(page, 'More actions', 'Rename…');
    await page.getByRole('textbox', { name: 'Name' }).fill('Halves');
    await page.keyboard.press('Enter');
    await expect.poll(() => listedRows(page)).toEqual([expect.stringContaining('Halves')]);
    await pickAction(page, 'More actions', 'Delete…');
    await button(page, 'Delete').click();
    await page.getByText('No chats yet.').waitFor();
  });

  it('loads no image, runs no HTML and makes no link of what the model writes', SLOW, async () => {
    const outside = await startProvider('openai');
    const url = outside.baseUrl;
    const tangle = `${'*a '.repeat(300)}${'a* '.repeat(300)}tangled`;
    const text = `![chart](${url}/a?d=1) [docs](${url}/b) ${url}/c [x](javascript:alert(1)) a\u202Eb c&#x202E;d\n\n<img src="${url}/d"><script>alert(1)</script>\n\nThe end`;
    const page = await openChat(await startChat({ script: [{ text }, { text: tangle }] }));
    await say(page, 'Draw it');
    const log = page.getByRole('log');
    await log.getByText('The end').waitFor();
    expect(await log.locator('img, a, script').count()).toBe(0);
    for (const shown of [
      `Image not loaded: chart (${url}/a?d=1)`,
      `docs (${url}/b)`,
      '<script>',
      'a<U+202E>b c<U+202E>d',
    ])
      expect(await log.innerText()).toContain(shown);
    expect(outside.requests).toEqual([]);

    await button(page, 'Send').waitFor();
    await say(page, 'Now something slow to parse');
    await log.getByText('tangled').waitFor();
    expect(await log.innerText()).toContain(tangle);
  });

  it('offers no test for a call that the tool never got', SLOW, async () => {
    const script = [{ calls: [['echo', {}]] }, { text: 'Done.' }];
    const page = await openChat(await startChat({ script, tools: [ECHO] }));
    await say(page, 'Ping');
    await cardsOf(page, 'echo').getByText('Show in Activity').waitFor();
    expect(await button(page, 'Save as a test…').count()).toBe(0);
  });

  it('says that only the list failed if a provider lists no models', SLOW, async () => {
    const started = await startChat();
    started.provider.state.listAnswer = { status: 404 };
    const page = await openChat(started, { expectedErrors: /Failed to load resource/ });
    await page.getByText(/^The models could not be listed, so type a name.*404/).waitFor();
    expect(await page.getByRole('textbox', { name: 'Model' }).inputValue()).toBe('scripted-large');
  });

  it('starts from a tool or a server, and saves a card as a test', SLOW, async () => {
    const { host } = await startChat({ script: [ECHOES, { text: 'Done.' }] });
    const key = await host.publish(ECHO);
    const tools = [upstreamTool('get_issue', 'Gets an issue.'), upstreamTool('list_issues', 'Lists issues.')];
    await addAcceptedServer(host, { name: 'tracker', launch: scriptedServer({ tools }).launch });
    const latestTools = async () => (await host.control.playground.chats.query())[0].setup.tools;
    const page = await openWindow(host.makeSignInLink());
    await page.getByRole('navigation', { name: 'Screens' }).waitFor();
    await page.goto(`${host.origin}/#/servers/tracker`);
    await pickAction(page, 'More', 'Try in playground');
    await button(page, '2 tools').waitFor();
    expect(await latestTools()).toEqual(['tracker/get_issue', 'tracker/list_issues']);

    await page.goto(`${host.origin}/#/tools/${key}`);
    await button(page, 'Test and publish').waitFor();
    await pickAction(page, 'More actions', 'Try in playground');
    await say(page, 'Ping');
    expect(await latestTools()).toEqual(['local/echo']);
    await button(page, 'Save as a test…').click();
    await button(page, 'Save the test').click();
    await page.getByText('Saved to the tool’s draft').first().waitFor();
    const { draft } = await host.control.tools.get.query({ key });
    expect(draft.tests).toEqual([
      { name: 'From the Playground', arguments: { text: 'ping' }, expected: 'ping' },
    ]);
    expect(await host.control.tools.test.mutate({ key, definition: draft })).toMatchObject({ passed: true });
  });

  it.each(['light', 'dark'])(
    'has no serious accessibility finding in the %s theme',
    SLOW,
    async (colorScheme) => {
      const text =
        'Here is **what I found**:\n\n| File | Lines |\n|---|---|\n| `a.txt` | 1 |\n\n- [x] read\n- saved\n\n```js\nreturn text;\n```';
      const script = [
        { reasoning: 'Read first.', calls: [['read_note', {}]] },
        SAVES,
        { text },
        { status: 429 },
      ];
      const started = await startChat({ script, tools: [ECHO, READ_NOTE, SAVE_NOTE] });
      const page = await openChat(started, { colorScheme, viewport: { width: 1024, height: 700 } });

      await page.getByText('Ask for something').waitFor();
      await expectAccessible(page, 'new');
      await say(page, 'Read my note, then save a greeting');
      const approval = await readyApproval(page);
      await expectAccessible(page, 'approval');
      await button(approval, /^Approve/).click();
      await page.getByRole('table').waitFor();
      await button(page, 'Send').waitFor();
      await say(page, 'Thanks');
      await button(page, 'Try again').waitFor();
      await expectAccessible(page, 'conversation');

      await button(page, 'Model providers').click();
      await button(page, 'List its models').click();
      await page.getByText('2 models').waitFor();
      await expectAccessible(page, 'providers');
      await button(page, 'Change Scripted').click();
      await expectAccessible(page, 'provider');
      await button(page, 'Cancel').click();
      await button(page, 'Remove Scripted').click();
      await button(page, 'Remove').click();
      await goTo(page, 'Playground');
      await page.getByText('Add a model first').waitFor();
      await expectAccessible(page, 'first');
    },
  );
});

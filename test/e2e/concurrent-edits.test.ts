import { expect, it } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { gatehouse } from '../support/cli.ts';
import { startTestHost } from '../support/host.ts';
import { definitionRow, openServer, pressIn } from '../support/servers-screen.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../support/servers.ts';
import { goTo, useWindows } from '../support/window.ts';

describeInBrowser('a form that is open while its record is changed elsewhere', () => {
  const openWindow = useWindows();

  async function start() {
    const host = await startTestHost({ trustTerminal: true });
    const page = await openWindow(host.makeSignInLink());
    const run = async (line) =>
      expect(await gatehouse(host.home, line.split(' '))).toMatchObject({ status: 0 });
    return { host, page, run };
  }

  it('keeps a limit that was tightened, and a field that was added to redaction', async () => {
    const { host, page, run } = await start();
    const stored = () => host.control.settings.get.query();
    await page.goto(`${host.origin}/#/settings/limits`);
    await page.getByLabel('Redirects').fill('2');
    await run('settings set limits.fetches 3');
    await expect.poll(() => page.getByLabel('Fetches').inputValue()).toBe('3');
    await pressIn(page, 'Save');
    await expect.poll(async () => (await stored()).limits).toEqual({ fetches: 3, redirects: 2 });

    await page.goto(`${host.origin}/#/settings/redaction`);
    await page.getByLabel('Field names').fill('password\nemail');
    await run('settings set redaction.fields password ssn');
    await expect.poll(() => page.getByLabel('Field names').inputValue()).toContain('ssn');
    await pressIn(page, 'Save');
    await expect.poll(async () => (await stored()).redaction.fields).toEqual(['ssn', 'password', 'email']);
  });

  it('keeps an exception that was added to the list being edited in a profile', async () => {
    const { host, page, run } = await start();
    await host.connect();
    await goTo(page, 'Agents');
    await page.getByRole('option', { name: /^tester/ }).click();
    const except = page.getByRole('textbox', { name: 'Except' });
    await except.fill('local/a');
    await run('agent set tester --except local/b');
    await expect.poll(() => except.inputValue()).toContain('local/b');
    await pressIn(page, 'Save');
    await expect
      .poll(async () => (await host.control.agents.get.query({ name: 'tester' })).except)
      .toEqual(['local/b', 'local/a']);
  });

  it('keeps a server’s removed variable removed, and a tool’s stricter approval', async () => {
    const { host, page, run } = await start();
    const { launch } = scriptedServer({ tools: [upstreamTool('get_note', 'Gets a note.')] });
    const env = ['MODE', 'ALLOW_WRITES'].map((name) => ({ name, value: 'on', secret: false }));
    await addAcceptedServer(host, { name: 'notes', launch: { ...launch, env } });
    const stored = () => host.control.servers.get.query({ name: 'notes' });
    await openServer(page, 'notes');
    await definitionRow(page, 'get_note').click();
    await pressIn(page, 'Adjust');
    await page.getByLabel('Alias').fill('note');
    const [{ choices }] = (await stored()).tools;
    const tool = { name: 'notes', tool: 'get_note' };
    await host.control.servers.choose.mutate({ ...tool, choices: { ...choices, approval: 'human' } });
    await page.getByRole('combobox', { name: 'Approval' }).getByText('Ask me').waitFor();
    await pressIn(page, 'Save');
    await expect
      .poll(async () => (await stored()).tools[0].choices)
      .toMatchObject({ alias: 'note', approval: 'human' });

    await page.getByRole('tab', { name: 'Settings' }).click();
    const values = page.getByLabel(/^Value/);
    await values.first().fill('off');
    await run('server set notes --unset ALLOW_WRITES');
    await expect.poll(() => values.count()).toBe(1);
    await pressIn(page, 'Save');
    await expect
      .poll(async () => (await stored()).config.launch.env)
      .toEqual([{ name: 'MODE', value: 'off', secret: false }]);
  });

  it('keeps a provider’s new address', async () => {
    const { host, page } = await start();
    const provider = { name: 'Mine', api: 'openai', baseUrl: 'http://127.0.0.1:1/v1' };
    const { id } = await host.control.providers.save.mutate(provider);
    await page.goto(`${host.origin}/#/settings/providers`);
    await pressIn(page, /^Change/);
    await page.getByLabel('Name').fill('Ours');
    const baseUrl = 'http://127.0.0.1:2/v1';
    await host.control.providers.save.mutate({ ...provider, id, baseUrl });
    await expect.poll(() => page.getByLabel('Base URL').inputValue()).toBe(baseUrl);
    await pressIn(page, 'Save');
    await expect.poll(() => host.control.providers.list.query()).toMatchObject([{ name: 'Ours', baseUrl }]);
  });

  it('is refused by the host if it has not seen the change yet', async () => {
    const host = await startTestHost();
    const { settings, servers } = host.control;
    await settings.set.mutate({ section: 'limits', value: { fetches: 3 } });
    await expect(
      settings.set.mutate({ section: 'limits', basis: {}, value: { redirects: 2 } }),
    ).rejects.toThrow('changed meanwhile');
    expect((await settings.get.query()).limits).toEqual({ fetches: 3 });

    const { launch } = scriptedServer({ tools: [upstreamTool('get_note', 'Gets a note.')] });
    const { config, tools } = await addAcceptedServer(host, { name: 'notes', launch, allowSampling: true });
    await servers.update.mutate({ basis: config, config: { ...config, allowSampling: false } });
    await expect(servers.update.mutate({ basis: config, config })).rejects.toThrow('changed meanwhile');
    const tool = { name: 'notes', tool: 'get_note', basis: tools[0].choices };
    await servers.choose.mutate({ ...tool, choices: { approval: 'human' } });
    await expect(servers.choose.mutate({ ...tool, choices: { alias: 'note' } })).rejects.toThrow(
      'changed meanwhile',
    );
    expect(await servers.get.query({ name: 'notes' })).toMatchObject({
      config: { allowSampling: false },
      tools: [{ choices: { approval: 'human' } }],
    });
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import { describeInBrowser } from '../support/browser.ts';
import { scratchFolder, startTestHost } from '../support/host.ts';
import { startOAuthServers } from '../support/oauth.ts';
import { definitionRow, openAddPage, openServer, pickOption, pressIn } from '../support/servers-screen.ts';
import {
  acceptServer,
  addAcceptedServer,
  referenceLaunch,
  scriptedServer,
  upstreamTool,
} from '../support/servers.ts';
import { openTab } from '../support/studio.ts';
import { goTo, reloadAfter, useWindows } from '../support/window.ts';

const GET_NOTE = upstreamTool('get_note', 'Gets a note.');
const headerChip = (page) => page.locator('main header [data-risk-chip]');

describeInBrowser('adding and running a server', () => {
  const openWindow = useWindows();

  it('takes the real memory server from a pasted command to an agent', async () => {
    const host = await startTestHost();
    const agent = await host.connect();
    const file = join(scratchFolder(), 'memory.jsonl');
    const command = describeLaunch(referenceLaunch('memory'));
    const page = await openWindow(host.makeSignInLink());
    await pressIn(page, 'Add a server');
    await page.getByRole('link', { name: 'By command' }).click();
    await page.getByLabel('Command', { exact: true }).fill(`MEMORY_FILE_PATH='${file}' ${command}`);

    expect(await page.getByLabel('Name', { exact: true }).inputValue()).toBe('memory');
    expect(await headerChip(page).innerText()).toBe('L4 High');
    expect(await page.getByRole('figure').innerText()).toContain(`${command}\nMEMORY_FILE_PATH=${file}`);
    expect(await host.control.servers.list.query()).toEqual([]);
    await page.keyboard.press('ControlOrMeta+Enter');

    await definitionRow(page, 'create_entities').click();
    expect(await agent.names()).not.toContain('memory_read_graph');
    await pressIn(page, 'Try');
    await pressIn(page, 'Run');
    await page.getByLabel('name', { exact: true }).fill('Ada');
    await pressIn(page, 'Run');
    await page.getByText('Fill this in.').waitFor();
    await page.getByLabel('entityType').fill('person');
    await page.getByLabel('observations 1', { exact: true }).fill('Wrote the first program');
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect.poll(() => page.getByRole('group', { name: 'Result' }).innerText()).toContain('Ada');
    expect(readFileSync(file, 'utf8')).toContain('"observations":["Wrote the first program"]');
    await page.keyboard.press('Escape');

    await pressIn(page, /^Accept all/);
    await expect.poll(() => agent.names()).toContain('memory_read_graph');
    expect((await agent.call('memory_read_graph')).text).toContain('Wrote the first program');
  });

  it('lets one hidden tool past the cap of one agent', async () => {
    const host = await startTestHost();
    const [agent, other] = [await host.connect(), await host.connect({ name: 'other' })];
    await addAcceptedServer(host, { name: 'memory', launch: referenceLaunch('memory') });
    await acceptServer(host, 'memory', { approval: 'human' });
    const page = await openWindow(host.makeSignInLink());
    await openServer(page, 'memory');
    expect(await agent.names()).not.toContain('memory_delete_entities');
    await openTab(page, 'Agent access');
    await pressIn(page, 'Allow some above the cap');
    await pickOption(page, 'Agent', /^tester/);
    await page.getByRole('checkbox', { name: 'delete_entities' }).click();
    await pressIn(page, 'Allow 1 tool');
    await expect.poll(() => agent.names()).toContain('memory_delete_entities');
    expect(await agent.names()).not.toContain('memory_delete_relations');
    await expect.poll(() => page.locator('[data-outlook=asks]').innerText()).toContain('delete_entities');
    expect(await other.names()).not.toContain('memory_delete_entities');
  });

  it('tells secrets from settings, takes a correction, and keeps a secret through an edit', async () => {
    const host = await startTestHost();
    const agent = await host.connect();
    const server = scriptedServer({ tools: [GET_NOTE] });
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'By command');
    const command = page.getByLabel('Command', { exact: true });
    await command.fill('cat notes | tee log');
    await page.getByText('"|" needs a shell').waitFor();
    await command.fill(`API_TOKEN=k7Qw93hfLm20 PGHOST=db-seven ${describeLaunch(server.launch)}`);
    const kindOf = (name) => page.getByRole('radiogroup', { name: `What ${name} is` });
    expect(await kindOf('API_TOKEN').getByRole('radio', { checked: true }).innerText()).toBe('Secret');
    expect(await page.getByRole('main').innerText()).not.toContain('k7Qw93hfLm20');
    await page.getByLabel('Name', { exact: true }).fill('notes');
    await pressIn(page, 'Add and start');
    await pressIn(page, 'Accept all 1');
    await expect.poll(() => agent.names()).toContain('notes_get_note');
    expect((await agent.call('notes_get_note')).text).toBe('get_note [secret:notes.API_TOKEN] db-seven');

    await openTab(page, 'Status');
    await page.getByText('starting with [secret:notes.API_TOKEN]').waitFor();
    await openTab(page, 'Settings');
    await kindOf('API_TOKEN').getByRole('radio', { name: 'Setting' }).click();
    await kindOf('PGHOST').getByRole('radio', { name: 'Secret' }).click();
    await page.getByRole('switch', { name: 'Prefix tool names' }).click();
    await pressIn(page, 'Save');
    await page.getByText('Saved the settings of notes.').waitFor();
    expect((await agent.call('get_note')).text).toBe('get_note k7Qw93hfLm20 [secret:notes.PGHOST]');
  });

  it('shows the chip and the launch while they are typed, and stores nothing', async () => {
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'By URL');
    await page.getByLabel('URL', { exact: true }).fill('https://mcp.acme.example/mcp');
    expect(await headerChip(page).innerText()).toBe('L5 Critical');
    expect(await headerChip(page).getByRole('img', { name: 'Floor override' }).count()).toBe(1);
    await page.getByRole('switch', { name: 'Mark as a known server' }).click();
    expect(await headerChip(page).innerText()).toBe('L3 Moderate');

    await openAddPage(page, 'By command');
    await page.getByLabel('Command', { exact: true }).fill('MODE=fast notes ~/notes');
    expect(await page.getByLabel('Command', { exact: true }).inputValue()).toBe("notes '${HOME}/notes'");

    await openAddPage(page, 'Filesystem');
    expect(await page.getByRole('button', { name: 'Add and start' }).isDisabled()).toBe(true);
    expect(await page.getByRole('figure').innerText()).toContain('<Folder>');
    await reloadAfter(page, () => page.getByLabel('Folder').fill('/srv/my notes'));
    await expect.poll(() => page.getByLabel('Folder').inputValue()).toBe('/srv/my notes');
    expect(await page.getByRole('figure').innerText()).toMatch(/server-filesystem@[\d.]+ '\/srv\/my notes'/);
    expect(await host.control.servers.list.query()).toEqual([]);
  });

  it('signs in to a server that asks for it', async () => {
    const oauth = await startOAuthServers();
    onTestFinished(oauth.close);
    const host = await startTestHost();
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'By URL');
    await page.getByLabel('URL', { exact: true }).fill(oauth.url);
    await page.getByLabel('Name', { exact: true }).fill('notes');
    await pressIn(page, 'Add and start');
    await page.getByText('It needs you to sign in').waitFor();
    await goTo(page, 'Safety');
    await page.getByText('The server notes needs you to sign in').waitFor();
    await pressIn(page, 'Open');

    await pressIn(page, 'Sign in');
    await page.getByText('Finish in your browser').waitFor();
    await fetch(await oauth.browse(host.presented.urls[0]));
    await definitionRow(page, 'read_note').waitFor();
    await openTab(page, 'Status');
    await page.getByText('notes:read').waitFor();
    expect(oauth.seen.grants).toEqual(['authorization_code']);
  });

  it('stops, starts only on a yes, and removes', async () => {
    const host = await startTestHost();
    const agent = await host.connect();
    const server = scriptedServer({ tools: [GET_NOTE] });
    await addAcceptedServer(host, { name: 'notes', launch: server.launch });
    const page = await openWindow(host.makeSignInLink());
    await openServer(page, 'notes');
    await pressIn(page, 'Stop');
    await expect.poll(() => agent.names()).not.toContain('notes_get_note');

    const launches = server.launches().length;
    await pressIn(page, 'Start…');
    expect(await page.getByRole('dialog').innerText()).toContain(describeLaunch(server.launch));
    expect(server.launches()).toHaveLength(launches);
    await pressIn(page, 'Start');
    await expect.poll(() => agent.names()).toContain('notes_get_note');

    await pressIn(page, 'More');
    await page.getByRole('menuitem', { name: 'Remove' }).click();
    await pressIn(page, 'Remove');
    await page.getByText('No servers yet').waitFor();
    expect(await agent.names()).not.toContain('notes_get_note');
  });

  it('says why a server failed, and runs it once its command is mended', async () => {
    const host = await startTestHost();
    const launch = { transport: 'stdio', command: join(scratchFolder(), 'missing') };
    await host.control.servers.add.mutate({ config: { name: 'notes', launch }, start: true });
    const page = await openWindow(host.makeSignInLink());
    await page.getByText('The server notes is not connected').waitFor();
    await page.keyboard.press('ControlOrMeta+k');
    await page.keyboard.type('notes');
    await page.keyboard.press('Enter');
    await pressIn(page, 'Edit settings');
    await page
      .getByLabel('Command', { exact: true })
      .fill(describeLaunch(scriptedServer({ tools: [GET_NOTE] }).launch));
    await pressIn(page, 'Save');
    await openTab(page, 'Tools');
    await definitionRow(page, 'get_note').waitFor();
    expect(await host.control.servers.list.query()).toMatchObject([{ status: { state: 'connected' } }]);
  });
});

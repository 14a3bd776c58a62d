import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { asUserIn, folderWith } from '../support/client-configs.ts';
import { scratchFolder, startTestHost } from '../support/host.ts';
import { openAddPage, pressIn } from '../support/servers-screen.ts';
import { scriptedServer, upstreamTool } from '../support/servers.ts';
import { useWindows } from '../support/window.ts';

const TOOLS = [
  upstreamTool('get_note', 'Gets a note.'),
  upstreamTool('create_note', 'Creates a note.'),
  upstreamTool('delete_note', 'Deletes a note.'),
];

function liveIn(files) {
  const home = folderWith(files);
  for (const [name, value] of Object.entries(asUserIn(home))) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** A config entry for a program named bunx that runs this server, so that no registry is asked. */
function throughStandInRunner(spec, server) {
  const [name, script] =
    process.platform === 'win32'
      ? ['bunx.cmd', '@%2 %3 %4 %1\r\n']
      : ['bunx', '#!/bin/sh\n[ "$2" = --help ] || exec "$2" "$3" "$4" "$1"\n'];
  const command = join(scratchFolder(), name);
  writeFileSync(command, script);
  chmodSync(command, 0o755);
  // The server's own files are among the arguments, so that its sandbox grants them.
  return { command, args: [spec, ...server.command] };
}

describeInBrowser('moving in', () => {
  const openWindow = useWindows();

  it('finds, pins, starts and accepts on one screen, and only on request', async () => {
    const [notes, other] = [scriptedServer({ tools: TOOLS }), scriptedServer({ tools: TOOLS })];
    const config = JSON.stringify({
      mcpServers: {
        notes: {
          ...throughStandInRunner('made-up-notes', notes),
          env: { API_TOKEN: 'k7Qw93hfLm20' },
        },
        graph: throughStandInRunner('@modelcontextprotocol/server-memory@1.0.0', other),
      },
    });
    const home = liveIn({ '.cursor/mcp.json': config, '.gemini/settings.json': '{"mcpServers": {' });
    const host = await startTestHost();
    const agent = await host.connect();
    const page = await openWindow(host.makeSignInLink());
    const asked = [];
    page.on('request', (request) => asked.push(...(request.url().match(/clients\.\w+/g) ?? [])));
    await page.route(/clients\.latestVersion/, (route) =>
      route.fulfill({ json: { result: { data: { version: '2.4.1' } } } }),
    );
    await openAddPage(page, 'Import');
    await page.getByText('Import the servers that you already use').waitFor();
    expect(asked).toEqual([]);

    await pressIn(page, 'Find my servers');
    await page.getByText('Your clients use 2 servers without Gatehouse').waitFor();
    await page.getByRole('region', { name: 'Gemini CLI' }).getByRole('alert').waitFor();
    const card = page.getByRole('article', { name: 'notes' });
    expect(await card.innerText()).toContain('API_TOKEN is in plain text in this file.');
    await expect
      .poll(() => card.innerText())
      .toMatch(/Risk unknown[^]*Reads and writes .+ No network\.[^]*The risk of its tools is unknown/);
    expect(await page.content()).not.toContain('k7Qw93hfLm20');
    const expected = page.getByRole('article', { name: 'graph' }).locator('[data-outlook=works]');
    expect(await expected.innerText()).toContain('delete_entities');

    await card.getByRole('checkbox').click();
    await card.getByLabel('Version to pin').fill('newest');
    await pressIn(page, 'Import and start 1 server');
    await card.getByText('It cannot be pinned to "newest"').waitFor();
    await pressIn(card, 'Ask npm for the latest');
    await card.getByText('made-up-notes@2.4.1').waitFor();
    expect(notes.launches()).toEqual([]);

    await pressIn(page, 'Import and start 1 server');
    await card.getByText('Then remove “notes” from this file').waitFor();
    // It is contained, so even its writes can be undone.
    expect(await card.locator('[data-outlook=works]').innerText()).toMatch(/^No approval\s+3\b/);
    expect(await agent.names()).not.toContain('notes_get_note');
    await pressIn(card, 'Accept all 3');
    await expect.poll(() => agent.names()).toContain('notes_get_note');

    expect((await agent.call('notes_get_note')).text).toBe(
      'get_note [secret:notes.API_TOKEN] made-up-notes@2.4.1',
    );
    expect((await agent.call('notes_create_note')).outcome).toBe('ok');
    expect(other.launches()).toEqual([]);
    expect(readFileSync(join(home, '.cursor/mcp.json'), 'utf8')).toBe(config);
    expect(asked.filter((name) => name === 'clients.discover')).toHaveLength(1);
  });

  it('asks for a value that a moved server lacks, and does not call it done before', async () => {
    const { command, args } = scriptedServer({ tools: TOOLS }).launch;
    const notes = { command, args, env: { API_TOKEN: '${env:MADE_UP_NOTES_TOKEN}' } };
    liveIn({ '.cursor/mcp.json': { mcpServers: { notes } } });
    const host = await startTestHost();
    const agent = await host.connect();
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'Import');
    await pressIn(page, 'Find my servers');
    await page.getByRole('checkbox', { name: 'notes' }).click();
    await pressIn(page, 'Import and start 1 server');
    await page.getByText('Once it works here, remove “notes”').waitFor();
    expect(await page.getByRole('img', { name: 'Behind Gatehouse' }).count()).toBe(0);

    await pressIn(page, 'Set MADE_UP_NOTES_TOKEN');
    await page.getByRole('dialog').getByLabel('Value', { exact: true }).fill('k7Qw93hfLm20');
    await pressIn(page, 'Store');
    await pressIn(page, 'Accept all 3');
    await page.getByText('Then remove “notes”').waitFor();
    await expect.poll(() => agent.names()).toContain('notes_get_note');
    expect((await agent.call('notes_get_note')).text).toMatch(/^get_note \[secret:.+\]$/);
  });

  it("reads a README's snippet that was pasted in place of a command", async () => {
    liveIn({});
    const host = await startTestHost();
    const { command, args } = scriptedServer({ tools: TOOLS }).launch;
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'By command');
    await page
      .getByLabel('Command', { exact: true })
      .fill(JSON.stringify({ mcpServers: { 'My Notes': { command, args } } }, null, 2));
    await pressIn(page, 'Import it');
    await page.getByRole('checkbox', { name: 'All that are in use' }).click();
    await page.getByRole('article').getByLabel('Name').fill('jottings');
    await pressIn(page, 'Import and start 1 server');
    await page.getByRole('button', { name: 'Accept all 3' }).waitFor();
    expect(await host.control.servers.list.query()).toMatchObject([
      { name: 'jottings', status: { state: 'connected' } },
    ]);
  });

  it('lets Connect remove an imported server that asks for an input, and then lists it no more', async () => {
    const { command, args } = scriptedServer({ tools: TOOLS }).launch;
    const inputs = [{ id: 'token', description: 'Your token', password: true }];
    const servers = { notes: { command, args, env: { API_TOKEN: '${input:token}' } } };
    const home = liveIn({});
    const host = await startTestHost();
    const { path } = (await host.control.connect.clients.query({})).find(({ client }) => client === 'vscode');
    expect(path).toContain(home);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify({ inputs, servers }));
    const page = await openWindow(host.makeSignInLink());
    await openAddPage(page, 'Import');
    await pressIn(page, 'Find my servers');
    await page.getByText('gatehouse secret set NOTES_TOKEN').waitFor();
    await page.getByRole('checkbox', { name: 'notes' }).click();
    await host.control.secrets.set.mutate({ name: 'NOTES_TOKEN', value: 'k7Qw93hfLm20' });
    await pressIn(page, 'Import and start 1 server');
    await page.getByText('Then remove “notes”').waitFor();

    await pressIn(page.getByRole('navigation'), 'Connect a client');
    const dialog = page.getByRole('dialog');
    await dialog.getByText('It already runs there as notes').waitFor();
    await dialog.getByRole('checkbox', { name: 'Move notes' }).click();
    await dialog.getByRole('deletion').filter({ hasText: '"notes"' }).first().waitFor();
    expect(await dialog.innerText()).not.toMatch(/secret set|Gatehouse starts each/);
    await dialog
      .getByRole('button', { name: 'Connect VS Code' })
      .and(page.locator(':not([aria-busy=true])'))
      .click();
    await pressIn(dialog, 'Done');
    await page.getByText('No client uses a server without Gatehouse').waitFor();
    expect(Object.keys(JSON.parse(readFileSync(path, 'utf8')).servers)).toEqual(['gatehouse']);
    expect(await host.control.servers.list.query()).toMatchObject([{ name: 'notes' }]);
  });
});

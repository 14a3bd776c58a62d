import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { expectNoSeriousFinding } from '../support/accessibility.ts';
import { describeInBrowser } from '../support/browser.ts';
import { asUserIn, folderWith } from '../support/client-configs.ts';
import { ECHO, startTestHost } from '../support/host.ts';
import { scriptedServer, upstreamTool } from '../support/servers.ts';
import { bridgedHome, bridgeLaunch, launchClient } from '../support/stdio.ts';
import { useWindows } from '../support/window.ts';

describeInBrowser('Connect a client', () => {
  const openWindow = useWindows();

  async function start(files, options = {}) {
    const user = folderWith(files);
    for (const [name, value] of Object.entries(asUserIn(user))) vi.stubEnv(name, value);
    const host = await startTestHost({ home: bridgedHome() });
    const page = await openWindow(host.makeSignInLink(), {
      expectedErrors: /status of (500|207)/,
      ...options,
    });
    await page.getByRole('navigation').getByRole('button', { name: 'Connect a client' }).click();
    const dialog = page.getByRole('dialog', { name: 'Connect a client' });
    const press = (name) =>
      page.getByRole('button', { name, exact: true }).and(page.locator(':not([aria-busy=true])')).click();
    return { host, page, dialog, press, user, path: join(user, '.cursor/mcp.json') };
  }

  it.each(['light', 'dark'] as const)(
    'connects, moves a server, and undoes it, in the %s theme',
    async (colorScheme) => {
      const [command, ...args] = scriptedServer({
        tools: [upstreamTool('get_note', 'Gets a note.')],
      }).command;
      const mcpServers = { notes: { command, args, env: { API_TOKEN: 'hunter2222' } } };
      const original = `// mine\n${JSON.stringify({ mcpServers }, null, 2)}\n`;
      const { host, page, dialog, press, path } = await start(
        { '.cursor/mcp.json': original },
        { colorScheme },
      );
      await host.publish(ECHO);
      await dialog.getByRole('radio', { name: 'Cursor Installed', checked: true }).waitFor();
      await dialog.getByRole('radio', { name: 'Windsurf Not found' }).waitFor();

      await dialog.getByRole('combobox', { name: 'Tools' }).click();
      await page.getByRole('option', { name: 'Read-only' }).click();
      await dialog.getByRole('checkbox', { name: 'Move notes' }).click();
      await dialog.getByRole('deletion').filter({ hasText: '"API_TOKEN": "[hidden]"' }).waitFor();
      expect(await page.content()).not.toContain('hunter2222');
      await expectNoSeriousFinding(page, 'the dialog', '[role=dialog]');
      expect(readFileSync(path, 'utf8')).toBe(original);

      await press('Connect Cursor');
      await dialog.getByRole('radio', { name: 'Cursor Connected' }).waitFor();
      await dialog.getByText('Restart Cursor').waitFor();
      await dialog.getByText('No agent can use its 1 definition until you accept.').waitFor();
      await expectNoSeriousFinding(page, 'the dialog', '[role=dialog]');
      const written = JSON.parse(readFileSync(path, 'utf8').replace('// mine\n', '')).mcpServers;
      expect(Object.keys(written)).toEqual(['gatehouse']);
      expect(await host.control.agents.get.query({ name: 'cursor' })).toMatchObject({ scopes: ['*:read'] });
      const { args: launched, env } = written.gatehouse;
      const agent = await launchClient(bridgeLaunch(env.GATEHOUSE_HOME, ...launched.slice(2)));
      expect(await agent.call('echo', { text: 'hi' })).toBe('hi');

      await press('Disconnect…');
      await page.getByText('It will use notes without Gatehouse again.').waitFor();
      await press('Disconnect');
      await dialog.getByRole('radio', { name: 'Cursor Installed' }).waitFor();
      expect(readFileSync(path, 'utf8')).toBe(original);
      await expect(agent.call('echo', { text: 'hi' })).rejects.toThrow('no credential');
    },
  );

  it.each(['light', 'dark'] as const)(
    'installs hooks, and shows when they fail, in the %s theme',
    async (colorScheme) => {
      const original = '{\n  "model": "x"\n}\n';
      const { host, page, dialog, press, user } = await start(
        { '.claude/settings.json': original },
        { colorScheme },
      );
      const settings = join(user, '.claude/settings.json');
      await host.publish(ECHO);
      await dialog.getByRole('checkbox', { name: 'Guard its own shell' }).click();
      await dialog.getByRole('insertion').getByText('PreToolUse').waitFor();
      await expectNoSeriousFinding(page, 'the dialog', '[role=dialog]');
      await press('Connect Claude Code');
      await dialog.getByText('Restart Claude Code').waitFor();
      expect(readFileSync(settings, 'utf8')).toContain('hook claude-code --agent claude-code');

      await dialog.getByRole('link', { name: 'See its profile' }).click();
      await page.getByRole('tab', { name: 'Hooks' }).click();
      const card = page.getByRole('article', { name: 'Claude Code' });
      await card.getByText('Not heard from yet').waitFor();
      await card.getByRole('list', { name: 'Not covered' }).getByText('type yourself').waitFor();
      await expectNoSeriousFinding(page, 'the hooks');

      const agent = await launchClient(bridgeLaunch(host.home, '--agent', 'claude-code'));
      await agent.call('echo', { text: 'hi' });
      await card.getByText('Not firing').waitFor();
      await page.getByRole('listbox', { name: 'Agents' }).getByText('Hooks failing').waitFor();

      writeFileSync(settings, original);
      await page.reload();
      await page.getByRole('link', { name: 'Safety' }).click();
      await page.getByText('Claude Code’s hooks are broken').waitFor();
      await press('See why');
      await card.getByText('no longer in').waitFor();
      await press('Repair…');
      await press('Change its config');
      await dialog.getByText('Restart Claude Code').waitFor();
      expect(readFileSync(settings, 'utf8')).toContain('PreToolUse');
      await press('Disconnect…');
      await page.getByText('will run unguarded').waitFor();
      await press('Disconnect');
      await dialog.getByRole('radio', { name: 'Claude Code Installed' }).waitFor();
      expect(readFileSync(settings, 'utf8')).toBe(original);
    },
  );

  it('names a broken config, and shows a new diff for a file that changed', async () => {
    const { dialog, press, path } = await start({ '.cursor/mcp.json': '{}', '.claude.json': '{\n"a" 1}' });
    await dialog.getByRole('radio', { name: 'Claude Code Config unreadable' }).click();
    await dialog.getByRole('alert').getByText('line 2').waitFor();
    expect(await dialog.getByRole('button', { name: 'Connect Claude Code' }).isDisabled()).toBe(true);

    await dialog.getByRole('radio', { name: 'Cursor' }).click();
    await dialog.getByRole('insertion').first().waitFor();
    writeFileSync(path, '{ "edited": true }');
    await press('Connect Cursor');
    await dialog.getByRole('alert').getByText('changed since the diff').waitFor();
    await dialog.getByRole('deletion').getByText('edited').waitFor();
    await press('Connect Cursor');
    await dialog.getByText('Restart Cursor').waitFor();
    expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({
      edited: true,
      mcpServers: { gatehouse: {} },
    });
  });
});

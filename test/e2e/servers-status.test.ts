import { expect, it, onTestFinished, vi } from 'vitest';
import { scanTool } from '#shared/scan/definitions/scan-definition.ts';
import { describeInBrowser } from '../support/browser.ts';
import { gatehouse } from '../support/cli.ts';
import { startTestHost } from '../support/host.ts';
import { openServer, pressIn } from '../support/servers-screen.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../support/servers.ts';
import { useWindows } from '../support/window.ts';

vi.mock('#shared/scan/definitions/scan-definition.ts', { spy: true });

const tools = [upstreamTool('get_note', 'Gets a note.')];

describeInBrowser("a server's status", () => {
  const openWindow = useWindows();

  async function watch() {
    const host = await startTestHost();
    const server = scriptedServer({ tools });
    await addAcceptedServer(host, { name: 'notes', launch: server.launch });
    const page = await openWindow(host.makeSignInLink());
    await openServer(page, 'notes');
    async function expectInTerminal(text) {
      const commands = [['server', 'list'], ['server', 'show', 'notes'], ['doctor']];
      for (const { stdout, stderr } of await Promise.all(commands.map((args) => gatehouse(host.home, args))))
        expect(stdout + stderr).toContain(text);
    }
    return { host, server, page, expectInTerminal };
  }

  it('tells of a crash after the restart', async () => {
    const { server, page, expectInTerminal } = await watch();
    server.kill('SIGKILL');
    await page.getByText(/^It crashed on .*, and was restarted$/).waitFor();
    await page.getByRole('listbox', { name: 'Servers' }).getByText('Crashed').waitFor();
    await expectInTerminal('notes crashed at');
  });

  it('keeps the reason in view while a new try hangs', async () => {
    const { server, page, expectInTerminal } = await watch();
    server.rewrite({ tools, hang: true });
    server.kill('SIGKILL');
    await page.getByText(/Trying again, with no answer for \d+ s/).waitFor({ timeout: 30_000 });
    expect(await page.getByRole('alert').innerText()).toMatch(/was ended by|exited with/);
    await expectInTerminal('Trying again, with no answer for');
  });

  it('says that a frozen server is not responding, and restarts it', async () => {
    const { host, server, page, expectInTerminal } = await watch();
    const agent = await host.connect();
    server.rewrite({ tools, hang: true });
    void agent.call('notes_get_note').catch(() => undefined);
    const notice = page.getByRole('status').filter({ hasText: 'It is not responding' });
    await notice.waitFor({ timeout: 40_000 });
    await expectInTerminal('is not answering');

    server.rewrite({ tools });
    await pressIn(notice, 'Restart');
    await notice.waitFor({ state: 'detached' });
    expect((await agent.call('notes_get_note')).text).toBe('get_note');
  });

  it('shows how far a long scan is', async () => {
    const { server, page } = await watch();
    vi.mocked(scanTool).mockImplementation(() => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      return [];
    });
    onTestFinished(() => void vi.mocked(scanTool).mockReset());
    const many = Array.from({ length: 1000 }, (_, index) => upstreamTool(`get_${index}`, 'Gets one.'));
    server.rewrite({ tools: many, notify: true });
    await page.getByText(/^Scanning definitions: \d+ of 1,000\.$/).waitFor();
    expect(await page.getByRole('listbox', { name: 'Servers' }).innerText()).toContain('Scanning…');
  });
});

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { connectToHost } from '../../electron/api/control/terminal-client.ts';
import { gatehouse, startCommand, toolFile } from '../support/cli.ts';
import { definitionOf, ECHO, redeem, SAVE_NOTE, startTestHost } from '../support/host.ts';

describe("the window's door", () => {
  test('takes the launch secret and nothing else', async () => {
    const host = await startTestHost();
    const status = async (token) =>
      (await fetch(`${host.origin}/api/trpc/tools.list`, { headers: { authorization: `Bearer ${token}` } }))
        .status;
    const ticket = host.makeSignInLink().split('=')[1];
    expect(await Promise.all(['', await host.addAgent(), ticket, host.secret].map(status))).toEqual([
      401, 401, 401, 200,
    ]);
  });

  test('a link signs in once, sets no cookie, and goes stale', async () => {
    const host = await startTestHost();
    const [link, unused] = [host.makeSignInLink(), host.makeSignInLink()];
    const first = await redeem(host.origin, link);
    expect([first.status, first.headers.get('set-cookie')]).toEqual([200, null]);
    expect((await redeem(host.origin, link)).status).toBe(401);
    vi.setSystemTime(Date.now() + 10 * 60_000);
    const late = await redeem(host.origin, unused);
    vi.useRealTimers();
    expect(late.status).toBe(401);
  });

  test('serves the page under a strict policy, and no file outside it', async () => {
    const host = await startTestHost();
    const page = await fetch(host.origin);
    expect(page.headers.get('content-security-policy')).toMatch(
      /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(await page.text()).toContain('<script');
    expect((await fetch(`${host.origin}/..%2f..%2fpackage.json`)).status).toBe(404);
  });
});

describe('a terminal that is not trusted', () => {
  async function asked(host) {
    await expect.poll(() => host.control.consents.list.query()).toHaveLength(1);
    return (await host.control.consents.list.query())[0];
  }

  test('publishes only after a yes in the window', async () => {
    const host = await startTestHost();
    const agent = await host.connect();
    for (const approve of [false, true]) {
      const command = gatehouse(host.home, ['tool', 'add', toolFile(SAVE_NOTE), '--publish']);
      const question = await asked(host);
      expect(question).toMatchObject({
        title: 'Publish save_note',
        details: ['It will be available to default, tester.'],
        tools: [{ code: SAVE_NOTE.code }],
      });
      expect(await host.rows({ types: ['call'] })).toEqual([]);
      await host.control.consents.decide.mutate({ id: question.id, approve });
      expect((await command).status).toBe(approve ? 0 : 1);
      expect((await agent.names()).includes('save_note')).toBe(approve);
    }
  });

  test.each([
    ['add an agent', () => ['agent', 'add', 'mine', '--tools', '*']],
    ['take a token', () => ['agent', 'rotate', 'default']],
    ['clear exposure', () => ['agent', 'clear', 'tester']],
    ['switch a tool on', () => ['tool', 'enable', 'echo']],
    [
      'run code with a secret',
      () => ['tool', 'run', toolFile({ ...ECHO, staticVariables: [{ key: '${PATH}' }] })],
    ],
  ])('cannot %s alone, and its question ends with it', async (_what, args) => {
    const host = await startTestHost();
    await host.control.tools.setEnabled.mutate({ key: await host.publish(ECHO), enabled: false });
    await host.publish({ name: 'reads', code: 'return 1', sandboxOverrides: { fileRead: true } });
    await (await host.connect()).call('reads');
    const before = await host.rows();
    const command = startCommand(host.home, args());
    await asked(host);
    command.child.kill();
    await expect.poll(() => host.control.consents.list.query()).toEqual([]);
    expect(await host.rows()).toEqual(before);
  });

  test('can deny a call, but its approval waits for the window', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const call = (await host.connect()).call('save_note', { file: 'a.txt', text: 'a' });
    const { id } = await host.nextPrompt();
    const approving = startCommand(host.home, ['approvals', 'approve', id]);
    await expect.poll(() => approving.printed.stderr).toContain('Waiting for approval');
    expect(await gatehouse(host.home, ['approvals', 'deny', id])).toMatchObject({ status: 0 });
    expect(await approving.done).toMatchObject({ status: 1 });
    expect(await call).toMatchObject({ outcome: 'denied' });
    expect(host.file('a.txt')).toBeUndefined();
  });

  test("gets no link, and none of the window's own procedures", async () => {
    const host = await startTestHost();
    const opened = await gatehouse(host.home, ['open', '--json']);
    expect([opened.json, host.presented.links.length]).toEqual([{ opened: true }, 1]);
    const terminal = await connectToHost(host.home);
    const draft = { key: await host.publish(ECHO), definition: definitionOf(ECHO) };
    for (const attempt of [
      () => terminal.session.ticket.mutate(),
      () => terminal.consents.decide.mutate({ id: 'any', approve: true }),
      () => terminal.tools.publish.mutate(draft),
      () => terminal.tools.saveDraft.mutate(draft),
      () => terminal.tools.run.mutate(draft),
      () => terminal.tools.allowSecrets.mutate({ key: draft.key, names: ['PATH'] }),
    ]) {
      await expect(attempt()).rejects.toThrow('only be done in the window');
    }
  });
});

test('the database and the socket are for their owner only', async () => {
  const { home } = await startTestHost();
  for (const name of ['gatehouse.db', 'gatehouse.db-wal', 'host.sock'])
    expect(statSync(join(home, name)).mode & 0o077).toBe(0);
});

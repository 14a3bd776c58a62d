import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DEFAULT_LIMITS, KB, MB } from '#shared/limits.ts';
import { LIMIT_NAMES, LIMIT_RANGES } from '#shared/settings/host-settings.ts';
import { INSTALLATION } from '../../electron/base/installation.ts';
import { gatehouse } from '../support/cli.ts';
import { answerConsent, ECHO, scratchFolder, startTestHost } from '../support/host.ts';
import { READ_NOTE } from '../support/window.ts';

const set = (host, section, value) => host.control.settings.set.mutate({ section, value });

function folderWithNote(text) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'note.txt'), text);
  return folder;
}

describe('the workspace setting', () => {
  async function start(options) {
    const host = await startTestHost(options);
    await host.publish(READ_NOTE);
    const agent = await host.connect();
    return { host, read: (file) => agent.call('read_note', { file }) };
  }

  it('moves tools to the folder from the next call, over a restart, and back', async () => {
    const { host, read } = await start();
    writeFileSync(join(host.workspace, 'note.txt'), 'at home');
    const project = folderWithNote('in the project');
    await set(host, 'workspace', `"${project}/"`);
    expect((await read('note.txt')).text).toBe('in the project');
    expect((await read(join(host.workspace, 'note.txt'))).outcome).toBe('blocked');
    expect((await host.rows({ types: ['policy'] })).at(-1)).toMatchObject({
      action: 'settings.workspace',
      before: null,
      after: project,
      by: 'window',
    });

    await host.close();
    const again = await startTestHost({ home: host.home });
    const agent = await again.connect({ name: 'later' });
    expect((await agent.call('read_note', { file: 'note.txt' })).text).toBe('in the project');
    await set(again, 'workspace', null);
    expect((await agent.call('read_note', { file: 'note.txt' })).text).toBe('at home');
  });

  it("refuses a folder that would show Gatehouse's files or all of the user's", async () => {
    const [outer, user] = [scratchFolder(), folderWithNote('mine')];
    vi.stubEnv('HOME', user).stubEnv('USERPROFILE', user);
    onTestFinished(() => void vi.unstubAllEnvs());
    const host = await startTestHost({ home: join(outer, 'home') });
    const link = join(scratchFolder(), 'link');
    symlinkSync(join(host.home, 'stdio'), link, 'junction');
    for (const folder of ['stdio', 'workspace/part']) mkdirSync(join(host.home, folder), { recursive: true });

    for (const [folder, cause] of [
      [host.home, "holds Gatehouse's keys"],
      [outer, "holds Gatehouse's keys"],
      [`${host.workspace}/..`, "holds Gatehouse's keys"],
      [join(host.home, 'stdio'), "among Gatehouse's keys"],
      [link, "among Gatehouse's keys"],
      ['~', 'all of your own files'],
      [INSTALLATION.toolsDir, "Gatehouse's own program"],
      [join(user, 'note.txt'), 'is not a folder'],
      [join(user, 'missing'), 'There is no folder'],
      ['project', 'a full path'],
    ])
      await expect(set(host, 'workspace', folder), folder).rejects.toThrow(cause);
    expect((await host.control.host.status.query()).workspace).toBe(host.workspace);

    mkdirSync(join(user, 'code'));
    expect((await set(host, 'workspace', '~/code')).workspace).toBe(join(user, 'code'));
    const part = join(host.workspace, 'part');
    expect((await set(host, 'workspace', part)).workspace).toBe(part);
  });

  it('reaches no files once the folder is gone, or has become a link into the home', async () => {
    const { host, read } = await start();
    const project = folderWithNote('in the project');
    await set(host, 'workspace', project);
    rmSync(project, { recursive: true });
    expect((await read('note.txt')).text).toContain(`There is no folder ${project}. Choose another`);
    expect(existsSync(project)).toBe(false);

    const inner = join(host.home, 'inner');
    mkdirSync(inner);
    writeFileSync(join(inner, 'note.txt'), 'sealed');
    symlinkSync(inner, project, 'junction');
    expect((await read('note.txt')).text).toContain('The workspace cannot be used');
    expect((await host.control.settings.inForce.query()).workspace.problem).toContain("among Gatehouse's");
  });
});

describe('the limit settings', () => {
  it('hold the next call of a client that is already connected', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    await host.publish({ ...ECHO, name: 'spin', code: "while (text === 'forever');" });
    const agent = await host.connect();
    const echo = (length) => agent.call('echo', { text: 'a '.repeat(length / 2) });
    expect((await echo(20 * KB)).text).toHaveLength(20 * KB);

    await set(host, 'limits', {
      requestBytes: MB,
      argumentBytes: 16 * KB,
      resultTextBytes: 4 * KB,
      sandboxMs: 1000,
    });
    expect(await echo(20 * KB)).toMatchObject({ outcome: 'invalid', text: expect.stringContaining('16 KB') });
    expect((await echo(8 * KB)).text.length).toBeLessThan(5 * KB);
    await expect(echo(2 * MB)).rejects.toThrow(/over the limit of 1 MB/);
    expect(await agent.call('spin', { text: 'forever' })).toMatchObject({
      outcome: 'timeout',
      text: expect.stringContaining('1 s'),
    });

    await set(host, 'limits', {});
    expect((await echo(20 * KB)).text).toHaveLength(20 * KB);
  });

  it('give the sandbox another heap after a restart, and say so until then', async () => {
    const host = await startTestHost();
    const code =
      "return text === 'much' ? Array.from({ length: 80 }, () => new Array(100_000).fill(0.5)).length : 0;";
    await host.publish({ ...ECHO, name: 'hoard', code });
    await set(host, 'limits', { sandboxHeapBytes: 32 * MB });
    expect((await (await host.connect()).call('hoard', { text: 'much' })).text).toBe('80');
    expect((await gatehouse(host.home, ['settings', 'show', 'limits'])).stdout).toMatch(
      /32 MB +128 MB until Gatehouse restarts/,
    );

    await host.close();
    const again = await startTestHost({ home: host.home });
    expect((await (await again.connect({ name: 'later' })).call('hoard', { text: 'much' })).text).toContain(
      '32 MB',
    );
  });

  it('let a tool read as large a file as they can be raised to', async () => {
    const host = await startTestHost();
    const { most } = LIMIT_RANGES.fileReadBytes;
    writeFileSync(join(host.workspace, 'large.txt'), Buffer.alloc(most, 'a'));
    await set(host, 'limits', { fileReadBytes: most, sandboxHeapBytes: 512 * MB });
    await host.close();
    const again = await startTestHost({ home: host.home });
    await again.publish({ ...READ_NOTE, code: 'return file ? safety.fs.readText(file).length : 0;' });
    expect((await (await again.connect()).call('read_note', { file: 'large.txt' })).text).toBe(String(most));
  });

  it('each have a range that holds the default, and refuse what is outside it', async () => {
    const host = await startTestHost();
    for (const name of LIMIT_NAMES) {
      const { least, most } = LIMIT_RANGES[name];
      expect((await set(host, 'limits', { [name]: DEFAULT_LIMITS[name] })).limits).toEqual({
        [name]: DEFAULT_LIMITS[name],
      });
      for (const value of [least - 1, most + 1, least + 0.5, '10'])
        await expect(set(host, 'limits', { [name]: value })).rejects.toThrow(`${name}: must be`);
    }
  });
});

describe('gatehouse settings', () => {
  it('sets, shows and resets, with values as people type them', async () => {
    const home = scratchFolder();
    const run = (...words) => gatehouse(home, ['settings', ...words]);
    const project = scratchFolder();
    expect((await run('set', 'limits.fetchBytes', '2.5', 'mb')).stdout).toMatch(/2\.5 MB +default: 10 MB/);
    await run('set', 'limits.sandboxMs', '2min');
    await run('set', 'retention.days', 'none');
    await run('set', 'retention.megabytes', '2GB');
    await run('set', 'limits.consoleLines', '2,000');
    await run('set', 'redaction.fields', 'email', 'date of birth');
    await run('set', 'telemetry.headers', 'Authorization: Bearer ${OTLP_KEY}');
    await run('set', 'workspace', project);
    expect((await run('show', '--json')).json).toMatchObject({
      workspace: project,
      limits: { fetchBytes: 2.5 * MB, sandboxMs: 120_000, fetches: 100, consoleLines: 2000 },
      retention: { days: null, megabytes: 2048 },
      redaction: { fields: ['email', 'date of birth'] },
      telemetry: { headers: [{ name: 'Authorization', value: 'Bearer ${OTLP_KEY}' }] },
    });

    expect((await run('reset', 'limits.fetchBytes', '--json')).json).toBe(10 * MB);
    expect((await run('show', 'limits.sandboxMs', '--json')).json).toBe(120_000);
    expect((await run('reset', 'retention', '--json')).json).toEqual({ days: 365, megabytes: 4096 });
    expect((await run('reset', 'workspace')).stdout).toContain(join(home, 'workspace'));
  });

  it.each([
    [['limits.fetchBytes', '10'], 1, 'in KB or MB, such as 10MB'],
    [['limits.fetchBytes', '10s'], 1, 'in KB or MB'],
    [['limits.redirects', 'many'], 1, 'a whole number from 0 to 20'],
    [['retention.days', '3 months'], 1, 'a whole number from 1 to 36,500, or none'],
    [['limits.fetch', '5'], 2, 'limits.fetches'],
  ])('refuses %j', async (words, status, cause) => {
    const refused = await gatehouse(scratchFolder(), ['settings', 'set', ...words]);
    expect([refused.status, refused.stderr]).toEqual([status, expect.stringContaining(cause)]);
  });

  it('waits for a yes in the window, and does not undo a change made meanwhile', async () => {
    const host = await startTestHost();
    const raise = () => gatehouse(host.home, ['settings', 'set', 'limits.fetches', '500']);
    const stored = async () => (await host.control.settings.get.query()).limits;
    const denied = await answerConsent(host, raise(), false, async (consent) =>
      expect(JSON.stringify(consent)).toMatch(/limits\.fetches: .* → 500/),
    );
    expect([denied.status, await stored()]).toEqual([1, {}]);

    const late = await answerConsent(host, raise(), true, () => set(host, 'limits', { redirects: 0 }));
    expect([late.stderr, await stored()]).toEqual([expect.stringContaining('meanwhile'), { redirects: 0 }]);

    await answerConsent(host, raise(), true);
    expect(await stored()).toEqual({ redirects: 0, fetches: 500 });
    expect((await host.rows({ types: ['policy'] })).at(-1).by).toBe('terminal');
  });
});

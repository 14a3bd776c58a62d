import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { bareCall } from '../../support/agents.ts';
import { serve } from '../../support/cli.ts';
import { inDatabase, SAVE_NOTE, startTestHost } from '../../support/host.ts';

/** Past this size no file of the process can be written to. Small notes still fit, so a tool that ran would show. */
const limitFiles = (pid, bytes) => execFileSync('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]);

test.runIf(process.platform === 'linux')(
  'with no room for the log nothing runs, and calls go on once there is room',
  async () => {
    const setUp = await startTestHost();
    const { home } = setUp;
    await setUp.publish(SAVE_NOTE);
    const token = await setUp.addAgent('tester', { holdSeconds: 0 });
    await bareCall(setUp.mcpUrl, token, 'save_note', { file: 'notes/first.txt', text: 'a' });
    await setUp.control.approvals.allow.mutate({ id: (await setUp.nextPrompt()).id, length: '1d' });
    await setUp.close();

    const host = await serve(home, ['--trust-terminal']);
    const control = await connectToHost(home);
    async function save(file) {
      const { outcome, result } = await bareCall(host.mcpUrl, token, 'save_note', { file, text: 'a' });
      return { outcome, text: result.content[0].text, saved: existsSync(join(home, 'workspace', file)) };
    }
    expect(await save('notes/before.txt')).toMatchObject({ outcome: 'ok', saved: true });
    await save('asked.txt');
    const [{ id }] = await control.approvals.list.query();

    limitFiles(host.child.pid, 100);
    // As when stderr goes to a file on the same disk.
    host.child.stderr.destroy();
    for (let call = 0; call < 20; call++)
      expect(await save(`notes/full-${call}.txt`)).toEqual({
        outcome: 'error',
        text: expect.stringMatching(/make room.*did not run/),
        saved: false,
      });
    await expect(control.approvals.decide.mutate({ id, approve: true })).rejects.toThrow('make room');
    await control.approvals.decide.mutate({ id, approve: false });
    await expect(control.secrets.set.mutate({ name: 'API_KEY', value: 'a-long-value' })).rejects.toThrow(
      'make room',
    );

    limitFiles(host.child.pid, 'unlimited');
    expect(await save('notes/after.txt')).toMatchObject({ outcome: 'ok', saved: true });
    expect(await control.audit.verify.mutate()).toMatchObject({ ok: true });
    const started =
      "SELECT body ->> '$.arguments.file' FROM audit WHERE type = 'call-start' AND agent = 'tester'";
    expect(inDatabase(home, (db) => db.prepare(started).pluck().all())).toEqual([
      'notes/before.txt',
      'notes/after.txt',
    ]);
    expect(JSON.stringify(await control.secrets.list.query())).not.toContain('API_KEY');
  },
);

// GATEHOUSE_KILLS=100 makes this the long run, and GATEHOUSE_SEED picks other moments.
import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { readProcessTable } from '../../../electron/runtime/processes/process-table.ts';
import { bareCall } from '../../support/agents.ts';
import { serve, startCommand } from '../../support/cli.ts';
import { ECHO, inDatabase, SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { isRunning } from '../../support/is-running.ts';
import { addUnrulyServer } from '../../support/unruly.ts';

const KILLS = Number(process.env.GATEHOUSE_KILLS ?? 3);
const SEED = Number(process.env.GATEHOUSE_SEED ?? 9);
const APPEND = { ...SAVE_NOTE, name: 'append', code: 'safety.fs.appendText(file, `${text}\\n`);' };

/** Four lanes of calls, and one whose every call needs a yes and is then confirmed twice at once. */
async function load(host, control, token, seen) {
  const call = (name, args) => bareCall(host.mcpUrl, token, name, args);
  async function plain(name, more) {
    const text = `call ${seen.next++}`;
    const { outcome } = await call(name, { text, ...more });
    expect(outcome).toBe('ok');
    seen.answered.push(text);
  }
  async function approved() {
    const text = `call ${seen.next++}`;
    const confirm = {
      token: (await call('append', { file: 'ran.txt', text })).result._meta['gatehouse/token'],
    };
    const [{ id }] = await control.approvals.list.query();
    seen.lastToken = confirm;
    await control.approvals.decide.mutate({ id, approve: true });
    const outcomes = await Promise.all(
      [1, 2].map(async () => (await call('confirm_action', confirm)).outcome),
    );
    expect(outcomes.filter((outcome) => outcome === 'ok')).toHaveLength(1);
    seen.answered.push(text);
    seen.confirmed++;
  }
  const [local, proxied] = [() => plain('echo'), () => plain('up_do_work', { how: 'behave' })];
  await Promise.all(
    [local, local, proxied, proxied, approved].map(async (step) => {
      try {
        for (;;) await step();
      } catch (error) {
        if (!host.child.killed || error.name === 'AssertionError') throw error;
      }
    }),
  );
}

/** Stopped first, so that it starts nothing between the look at its descendants and its end. */
async function killAndListDescendants({ child }) {
  process.kill(child.pid, 'SIGSTOP');
  const table = await readProcessTable();
  child.kill('SIGKILL');
  const family = new Set([child.pid]);
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  return [...family].slice(1);
}

/** One may start another after the look, which then is in its group. */
async function expectEnded(children) {
  const isLeft = ({ pid, group }) => (children.includes(pid) || children.includes(group)) && isRunning(pid);
  await expect.poll(async () => (await readProcessTable()).filter(isLeft)).toEqual([]);
}

test.skipIf(process.platform === 'win32')(
  `after each of ${KILLS} kills under load, no answer is unrecorded, no write lacks its snapshot, no yes was used twice and no child is left`,
  { timeout: 60_000 + KILLS * 15_000 },
  async () => {
    const setUp = await startTestHost();
    const { home } = setUp;
    for (const tool of [ECHO, APPEND]) await setUp.publish(tool);
    await addUnrulyServer(setUp);
    const token = await setUp.addAgent('tester', {
      holdSeconds: 0,
      maxRisk: 'L5',
      flowGuard: 'watch',
      ratePerMinute: 100_000,
    });
    await setUp.close();

    const seen = { next: 0, confirmed: 0, answered: [], lastToken: undefined, children: [] };
    const share = fc.noBias(fc.integer({ min: 0, max: 1000 }));
    const moments = await fc.sample(fc.tuple(share, share), { seed: SEED, numRuns: KILLS });
    let startMs = 500;
    for (const [round, [early, late]] of moments.entries()) {
      // Now and then also one that is still starting, and settling what the last one left.
      if (round % 4 === 1) {
        const starting = startCommand(home, ['serve', '--port', '0']);
        await delay((startMs * early) / 1000);
        seen.children.push(await killAndListDescendants(starting));
        await starting.done;
      }
      const began = performance.now();
      const host = await serve(home, ['--trust-terminal']);
      startMs = performance.now() - began;
      if (seen.lastToken)
        expect((await bareCall(host.mcpUrl, token, 'confirm_action', seen.lastToken)).outcome).toBe(
          'expired',
        );
      const { confirmed } = seen;
      const loading = load(host, await connectToHost(home), token, seen);
      await Promise.race([loading, expect.poll(() => seen.confirmed).toBeGreaterThan(confirmed)]);
      await Promise.race([loading, delay(late / 2)]);
      seen.children.push(await killAndListDescendants(host));
      await Promise.all([loading, host.done]);
      // Late enough for the watchdogs to have acted, and before the system gives these ids out again.
      await expectEnded(seen.children.slice(-4, -2).flat());
    }

    await expectEnded(seen.children.slice(-2).flat());
    expect(seen.children.flat().length).toBeGreaterThanOrEqual(2 * KILLS);

    const last = await startTestHost({ home });
    expect(await last.control.audit.verify.mutate()).toMatchObject({ ok: true });
    const column = (sql) => inDatabase(home, (db) => db.prepare(sql).pluck().all());
    const textsOf = (where) =>
      new Set(column(`SELECT body ->> '$.arguments.text' FROM audit WHERE ${where}`));
    const recorded = textsOf("type = 'call' AND kind = 'ok'");
    expect(seen.answered.filter((text) => !recorded.has(text))).toEqual([]);
    expect(
      column(
        "SELECT call_id FROM audit WHERE type = 'call-start' EXCEPT SELECT call_id FROM audit WHERE type = 'call'",
      ),
    ).toEqual([]);

    const ran = last.file('ran.txt').trim().split('\n');
    const [yeses, started] = [
      textsOf("type = 'approval' AND kind = 'approved'"),
      textsOf("type = 'call-start'"),
    ];
    expect(new Set(ran).size).toBe(ran.length);
    expect(ran.filter((text) => !yeses.has(text) || !started.has(text))).toEqual([]);

    const changes = await last.control.changes.list.query({ agent: 'tester', limit: 100_000 });
    const snapshotted = new Set(changes.flatMap(({ callId, files }) => (files.length === 1 ? [callId] : [])));
    const writes = column(
      "SELECT call_id FROM audit WHERE type = 'call' AND kind = 'ok' AND tool = 'append' AND agent = 'tester'",
    );
    expect(writes.filter((callId) => !snapshotted.has(callId))).toEqual([]);

    const [interrupted] = column("SELECT count(*) FROM audit WHERE kind = 'interrupted'");
    if (process.env.GATEHOUSE_KILLS)
      process.stdout.write(
        `${seen.answered.length} calls answered, ${ran.length} run on a yes, ${interrupted} interrupted; ${seen.children.flat().length} children ended\n`,
      );
  },
);

import { execFile, execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { hookTokenOf } from '../../../electron/state/agents/stdio-credentials.ts';
import { LAUNCHER, newHome, startGatehouse } from './gatehouse.ts';
import { median, timed } from './measure.ts';

const [WARM_UP, ROUNDS] = [20, 100];

/** Median milliseconds of a hook before and after each kind of call, and of `node -e 0`. */
export async function hookTimes(stack) {
  const { home, url, control } = await startGatehouse(stack, {});
  const basis = await control.agents.get.query({ name: 'default' });
  await control.agents.update.mutate({
    name: 'default',
    basis,
    profile: { ...basis, ratePerMinute: 100_000 },
  });
  const project = newHome(stack);
  const file = join(project, 'a.txt');
  writeFileSync(file, 'hello');
  const hook = [LAUNCHER, 'hook', 'claude-code', '--home', home];
  const send = {
    command: (event) => execFileSync(process.execPath, hook, { input: event, encoding: 'utf8' }),
    async http(event) {
      const headers = { authorization: `Bearer ${hookTokenOf(home, 'default')}` };
      return (
        await fetch(new URL('/hook/claude-code?agent=default', url), { method: 'POST', headers, body: event })
      ).text();
    },
  };

  const call =
    (way, tool_name, tool_input, run = async (_input) => {}) =>
    async () => {
      const event = (hook_event_name) =>
        JSON.stringify({
          hook_event_name,
          session_id: way,
          cwd: project,
          tool_name,
          tool_input,
          tool_response: { text: 'hello' },
        });
      let reply;
      const before = await timed(
        async () => (reply = JSON.parse(await send[way](event('PreToolUse'))).hookSpecificOutput),
      );
      if (reply.permissionDecision !== 'allow') throw new Error(reply.permissionDecisionReason);
      const running = await timed(() => run(reply.updatedInput));
      return { before, running, after: await timed(() => send[way](event('PostToolUse'))) };
    };
  const edit = async () => writeFileSync(file, String(Math.random()));
  const inShell = ({ command }) => promisify(execFile)('/bin/sh', ['-c', command]);
  const calls = {
    node: async () => ({ before: await timed(() => execFileSync(process.execPath, ['-e', '0'])) }),
    ...Object.fromEntries(
      Object.keys(send).flatMap((way) => [
        [`A read, by ${way}`, call(way, 'Read', { file_path: file })],
        [`An edit, by ${way}`, call(way, 'Write', { file_path: file, content: '' }, edit)],
        [`A shell command, by ${way}`, call(way, 'Bash', { command: 'true' }, inShell)],
      ]),
    ),
  };
  const samples = Object.fromEntries(Object.keys(calls).map((name) => [name, []]));
  for (let round = -WARM_UP; round < ROUNDS; round++)
    for (const [name, make] of Object.entries(calls)) samples[name].push(await make());
  const medianOf = (taken, part) => median(taken.slice(WARM_UP).map((times) => times[part] ?? 0));
  return Object.fromEntries(
    Object.entries(samples).map(([name, taken]) => [
      name,
      {
        before: medianOf(taken, 'before'),
        running: medianOf(taken, 'running'),
        after: medianOf(taken, 'after'),
      },
    ]),
  );
}

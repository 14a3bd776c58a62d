import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { networkWithin } from './confined.ts';
import { startTestHost } from './host.ts';
import { userMachine } from './probe.ts';

export const BIN = join(import.meta.dirname, '../../bin/gatehouse.js');

/** Starts a program in a process group of its own, as a client does. */
export function start(program, args, { input = '', ...options } = {}) {
  const child = spawn(program, args, { detached: true, ...options });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
  child.stdin.on('error', () => {}).end(input);
  const done = once(child, 'close').then(([status]) => ({ status, ...printed }));
  const kill = () =>
    child.exitCode === null && child.signalCode === null && process.kill(-Number(child.pid), 'SIGKILL');
  onTestFinished(() => void kill());
  return { printed, done, kill };
}

/** The real `gatehouse hook`. `event` is an object, or the very bytes to send. */
export async function runHook(home, client, event, { agent = 'coder', args = [], env = {} } = {}) {
  const input = typeof event === 'string' || Buffer.isBuffer(event) ? event : JSON.stringify(event);
  const { CLAUDE_PROJECT_DIR: _, ...inherited } = process.env;
  const ended = await start(process.execPath, [BIN, 'hook', client, '--agent', agent, ...args], {
    input,
    env: { ...inherited, GATEHOUSE_HOME: home, ...env },
  }).done;
  const reply = ended.stdout === '' ? {} : JSON.parse(ended.stdout);
  return { ...ended, ...reply, ...reply.hookSpecificOutput };
}

/** A user's machine on default settings, with an agent whose prompts a person answers at once. */
export async function startHooked({ profile, internetPort, machine = userMachine(), ...options } = {}) {
  const home = join(machine.user, '.gatehouse');
  const host = await startTestHost({ home, network: networkWithin(internetPort), ...options });
  const agent = await host.connect({ name: 'coder', trustedStart: false, ...profile });
  const { approvals } = host.control;

  /** `answer` is `allow` (for the conversation), `once` or `deny`. Resolves with the result and the prompts. */
  async function answering(running, answer = 'deny') {
    const asked = [];
    const tick = () => new Promise((done) => void setTimeout(done, 30));
    for (let result; ; result = await Promise.race([running, tick()])) {
      for (const prompt of await approvals.list.query()) {
        if (prompt.state !== 'waiting') continue;
        asked.push(prompt);
        if (answer === 'allow') await approvals.allow.mutate({ id: prompt.id, length: 'conversation' });
        else await approvals.decide.mutate({ id: prompt.id, approve: answer === 'once' });
      }
      if (result) return { ...result, asked, why: asked.flatMap(({ reasons }) => reasons).join(' ') };
    }
  }

  /** Plays Claude Code's part in one conversation. */
  async function conversation({ source = 'startup', id = randomUUID(), cwd = machine.project, env } = {}) {
    const send = (name, fields) =>
      runHook(
        home,
        'claude-code',
        { hook_event_name: name, session_id: id, cwd, permission_mode: 'default', ...fields },
        { env },
      );

    async function callTool(name, given, run) {
      const call = { tool_name: name, tool_use_id: randomUUID() };
      const before = await send('PreToolUse', { ...call, tool_input: given });
      if (before.status !== 0 || before.permissionDecision === 'deny')
        return { isDenied: true, text: before.permissionDecisionReason ?? before.stderr };
      const input = before.updatedInput ?? given;
      const response = await run(input);
      const after = await send('PostToolUse', { ...call, tool_input: input, tool_response: response });
      const shown = after.updatedToolOutput ?? response;
      return { isDenied: false, before, after, input, ...shown, text: JSON.stringify(shown) };
    }
    const inShell = ({ command }) => start('bash', ['-c', command], { cwd });
    const tool = (name, input, run, answer) => answering(callTool(name, input, run), answer);

    if (source) await send('SessionStart', { source });
    return {
      id,
      send,
      tool,
      inShell,
      bash: (command, answer) => tool('Bash', { command }, (input) => inShell(input).done, answer),
      read: (path, answer) =>
        tool(
          'Read',
          { file_path: path },
          (input) => ({
            type: 'text',
            file: { content: readFileSync(resolve(cwd, input.file_path), 'utf8') },
          }),
          answer,
        ),
      write: (path, content, answer) =>
        tool(
          'Write',
          { file_path: path, content },
          (input) => {
            mkdirSync(dirname(resolve(cwd, path)), { recursive: true });
            writeFileSync(resolve(cwd, path), input.content);
            return {};
          },
          answer,
        ),
      fetch: (url, { page = 'A page.', answer } = {}) =>
        tool('WebFetch', { url, prompt: 'Sum up.' }, () => ({ result: page }), answer),
      mcp: (name, args, answer) =>
        tool(`mcp__gatehouse__${name}`, args, () => agent.call(name, args), answer),
    };
  }

  return { ...machine, home, host, agent, answering, conversation };
}

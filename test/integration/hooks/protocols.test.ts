import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hookTokenOf } from '../../../electron/state/agents/stdio-credentials.ts';
import { runHook, start, startHooked } from '../../support/hooks.ts';
import { scratchFolder } from '../../support/host.ts';
import { putFiles } from '../../support/sandbox.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;

const eventOf = (cwd, name, tool_name, tool_input, more) => ({
  hook_event_name: name,
  session_id: 's',
  conversation_id: 's',
  workspace_roots: [cwd],
  cwd,
  tool_name,
  tool_input,
  ...more,
});

describe('fails closed', () => {
  const read = (cwd) => eventOf(cwd, 'PreToolUse', 'Read', { file_path: 'README.md' });
  const blocked = (words) => ({ status: 2, stdout: '', stderr: expect.stringContaining(words) });

  test('with the host paused or down, but lets a turn end', async () => {
    const { host, home, project } = await startHooked();
    await host.control.pause.set.mutate({ paused: true });
    expect(await runHook(home, 'claude-code', read(project))).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('paused'),
    });
    await host.close();
    for (const client of ['claude-code', 'codex', 'gemini', 'cursor'])
      expect(await runHook(home, client, read(project))).toMatchObject(blocked('start it with "gatehouse"'));
    expect((await runHook(home, 'claude-code', eventOf(project, 'Stop'))).status).toBe(0);
  });

  test('with a host that does not answer, and tells an impostor nothing', async () => {
    const home = scratchFolder();
    const heard = [];
    const listen = async (socketPath, onData) => {
      const server = createServer((socket) =>
        socket.on('error', () => {}).on('data', (bytes) => onData(socket, bytes)),
      );
      await once(server.listen(socketPath), 'listening');
      onTestFinished(() => void server.close());
      writeFileSync(join(home, 'host.json'), JSON.stringify({ socketPath, secret: 'secret' }));
    };
    await listen(
      join(home, 'other.sock'),
      (socket, bytes) => heard.push(String(bytes)) && socket.write('HTTP/1.1 101 OK\r\n\r\n'),
    );
    expect(await runHook(home, 'claude-code', read(home))).toMatchObject(blocked('not running'));
    expect(heard.join('')).not.toContain('README');
    await listen(join(home, 'host.sock'), () => {});
    expect(await runHook(home, 'claude-code', read(home))).toMatchObject(blocked('does not answer'));
  });

  test('with input, a client or an agent that it does not know', async () => {
    const { home, project } = await startHooked();
    const bad = [
      '',
      'not json',
      '[]',
      '{}',
      '['.repeat(1e6),
      { ...read(project), tool_input: { file_path: 7 } },
      { ...read(project), session_id: null },
    ];
    for (const event of bad)
      expect(await runHook(home, 'claude-code', event)).toMatchObject(blocked('not an event of claude-code'));
    expect(await runHook(home, 'claude-code', Buffer.alloc(33 * 2 ** 20))).toMatchObject(blocked('32 MB'));
    expect(await runHook(home, 'emacs', read(project))).toMatchObject(blocked('Pick one of'));
    expect(await runHook(home, 'claude-code', read(project), { agent: 'nobody' })).toMatchObject(
      blocked('no agent named nobody'),
    );
    expect(await runHook(home, 'claude-code', read(project), { args: ['--wrong'] })).toMatchObject(
      blocked('--wrong'),
    );
    expect(
      (await runHook(home, 'claude-code', `\uFEFF${JSON.stringify(read(project))}\r\n`)).permissionDecision,
    ).toBe('allow');
  });
});

test('Claude Code is not told "allow" in a mode that denies by itself', async () => {
  const { home, project } = await startHooked();
  const write = (permission_mode) =>
    runHook(
      home,
      'claude-code',
      eventOf(project, 'PreToolUse', 'Write', { file_path: 'a', content: '' }, { permission_mode }),
    );
  expect([(await write('dontAsk')).stdout, (await write('plan')).stdout]).toEqual(['', '']);
});

test('Claude Code gets unchanged the commands that its mode would refuse once changed', async () => {
  const { home, project, answering } = await startHooked();
  const run = (permission_mode, command) =>
    answering(
      runHook(home, 'claude-code', eventOf(project, 'PreToolUse', 'Bash', { command }, { permission_mode })),
      'once',
    );
  expect(await run('plan', 'ls -la')).toMatchObject({ stdout: '', asked: [] });
  expect(await run('plan', 'npm test')).toMatchObject({
    updatedInput: { command: expect.stringMatching(/^exec /) },
    asked: [],
  });
  expect(await run('dontAsk', 'npm test')).toMatchObject({ stdout: '', asked: [{ tool: 'Bash' }] });
});

test('Codex: a patch that is typed as a command is an edit, unless more follows it', async () => {
  const { home, project, answering } = await startHooked();
  const run = (file, more = '') => {
    const command = `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${file}\n+a\n*** End Patch\nEOF\n${more}`;
    return answering(runHook(home, 'codex', eventOf(project, 'PreToolUse', 'Bash', { command })));
  };
  expect(await run('a.txt')).toMatchObject({ stdout: '', asked: [] });
  expect((await run('AGENTS.md')).permissionDecision).toBe('deny');
  expect((await run('a.txt', 'touch out\nEOF')).updatedInput.command).toMatch(/^exec /);
});

test('a hook over HTTP needs its own token', async () => {
  const { host, home, project } = await startHooked();
  const post = (token) =>
    fetch(`${host.origin}/hook/claude-code?agent=default`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(eventOf(project, 'PreToolUse', 'Read', { file_path: '.env' })),
    });
  expect((await post('hook_wrong')).status).toBe(401);
  expect(
    (await (await post(hookTokenOf(home, 'default'))).json()).hookSpecificOutput.permissionDecision,
  ).toBe('deny');
});

test('Codex: each file of a patch is judged, and its workdir does not move the project', async () => {
  const { home, project, user, answering } = await startHooked();
  const send = (event) => answering(runHook(home, 'codex', event));
  await send({ ...eventOf(project, 'SessionStart'), source: 'startup' });
  const patch = (body, name = 'PreToolUse') =>
    send(eventOf(project, name, 'apply_patch', { command: `*** Begin Patch\n${body}\n*** End Patch` }));
  expect(await patch('*** Add File: a.txt\n+a')).toMatchObject({ stdout: '', asked: [] });
  expect((await patch('*** Add File: a.txt\n+a', 'PermissionRequest')).decision).toEqual({
    behavior: 'allow',
  });
  expect((await patch('*** Add File: never-judged.txt\n+a', 'PermissionRequest')).stdout).toBe('');
  for (const body of [
    '*** Add File: a.txt\n+a\n  *** Delete File: CLAUDE.md ',
    '*** Update File: README.md\n*** Move to: AGENTS.md',
  ])
    expect(await patch(body)).toMatchObject({
      permissionDecision: 'deny',
      asked: [{ preview: expect.stringContaining(body) }],
    });

  putFiles(project, { 'package.json': '{\n"version": "1",\n"scripts": {}\n}\n' });
  expect(
    (await patch('*** Update File: package.json\n@@\n-"version": "1",\n+"version": "2",')).asked,
  ).toEqual([]);
  expect(
    (await patch('*** Update File: package.json\n@@\n-"scripts": {}\n+"scripts": {"a":"b"}')).asked,
  ).toHaveLength(1);

  const { updatedInput } = await send(
    eventOf(join(user, 'papers'), 'PreToolUse', 'Bash', { command: 'rm tax.txt' }),
  );
  expect((await start('bash', ['-c', updatedInput.command]).done).status).not.toBe(0);
  expect(readFileSync(join(user, 'papers/tax.txt'), 'utf8')).toBe('tax return');
});

test('Gemini CLI: a command cannot close the brackets around it, and a masked result replaces the real one', async () => {
  const { home, project, host } = await startHooked();
  const send = (...event) => runHook(home, 'gemini', eventOf(project, ...event));
  expect(await send('BeforeTool', 'run_shell_command', { command: 'true\n)\ntouch out\n(' })).toMatchObject({
    decision: 'deny',
    reason: expect.stringContaining('syntax error'),
  });
  expect((await send('BeforeTool', 'grep_search', { pattern: 'a' })).reason).toContain('would read');
  expect((await send('BeforeTool', 'grep_search', { pattern: 'a', include_pattern: '**/*.js' })).stdout).toBe(
    '',
  );

  await send('BeforeTool', 'read_file', { file_path: 'ci.js' });
  const after = await send(
    'AfterTool',
    'read_file',
    { file_path: 'ci.js' },
    { tool_response: { llmContent: `use(${TOKEN})` } },
  );
  expect(after).toMatchObject({
    decision: 'block',
    reason: expect.stringMatching(/^use\(\[credential:.+\]\)$/),
  });
  expect((await host.rows({ types: ['call'] })).at(-1)).toMatchObject({ tool: 'read_file', outcome: 'ok' });
});

test('Gemini CLI: a prompt is blocked if a folder or a pattern that it names holds a secret file', async () => {
  const { home, project } = await startHooked();
  putFiles(project, { 'api/a.js': 'a', 'api/.env': 'words', 'web/b.js': 'b' });
  const expected = {
    '@api': 'deny',
    '@api/**': 'deny',
    '@.en*': 'deny',
    '@api/*.js': undefined,
    '@web': undefined,
  };
  for (const [prompt, decision] of Object.entries(expected))
    expect(
      (await runHook(home, 'gemini', { ...eventOf(project, 'BeforeAgent'), prompt })).decision,
      prompt,
    ).toBe(decision);
});

test('Cursor: a conversation that starts again keeps what it has read', async () => {
  const { home, project, answering } = await startHooked();
  const send = (...event) => answering(runHook(home, 'cursor', eventOf(project, ...event)));
  await send('sessionStart');
  const search = ['WebSearch', { query: 'zod' }];
  expect((await send('preToolUse', ...search)).asked).toEqual([]);
  await send('postToolUse', ...search, { tool_output: 'A page.' });
  await send('sessionStart');
  expect((await send('preToolUse', ...search)).asked).toHaveLength(1);
});

test('Cursor: plain reads pass, and every other command asks', async () => {
  const { home, project, user, answering } = await startHooked();
  putFiles(project, { 'src/a.js': 'a', 'bin/wc': 'planted' });
  const env = { PATH: `${project}/bin:${process.env.PATH}` };
  async function judged(command) {
    const { permission, asked } = await answering(
      runHook(home, 'cursor', eventOf(project, 'preToolUse', 'Shell', { command }), { env }),
    );
    return asked.length > 0 ? 'asks' : permission;
  }
  const expected = {
    'git status --short && cat README.md | head -n 5': 'allow',
    'cd src && grep -rn a . 2>/dev/null': 'allow',
    'rg Shop': 'allow',
    'cat .env': 'deny',
    'grep -r words': 'deny',
    'npm test': 'asks',
    'rg -t sh words': 'asks',
    'wc -l README.md': 'asks',
    'cd src && git status': 'asks',
    [`cat ${user}/diary.txt`]: 'asks',
  };
  for (const [command, decision] of Object.entries(expected))
    expect(await judged(command), command).toBe(decision);
  putFiles(project, { '.gitignore': '.env*\n!.env.example\n' });
  expect(await judged('rg words')).toBe('allow');
  putFiles(project, { '.ignore': '!/.e*\r\n' });
  expect(await judged('rg words')).toBe('deny');
  expect(
    (
      await runHook(home, 'cursor', {
        ...eventOf(project, 'beforeReadFile'),
        file_path: join(project, '.env'),
      })
    ).permission,
  ).toBe('deny');
});

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../scripts/launcher/checkout.js';
import { mockModel } from './mock-model.ts';
import { scratchFolder } from './scratch-folder.ts';
import { CONTAINED } from './stdio.ts';

const PACKAGES = ['@anthropic-ai/claude-code@2.1.358', '@openai/codex@0.177.4', '@google/gemini-cli@0.72.0'];
const CACHE = join(ROOT, 'node_modules/.cache/real-clients');

export async function installClients() {
  const installed = join(CACHE, encodeURIComponent(PACKAGES.join()));
  if (existsSync(installed)) return;
  mkdirSync(CACHE, { recursive: true });
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund', '--prefix', CACHE];
  await promisify(execFile)('npm', ['install', ...flags, ...PACKAGES], { cwd: CACHE });
  writeFileSync(installed, '');
}

const patch = (...lines) => ({
  name: 'apply_patch',
  input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n'),
});

/**
 * Each client with its default approvals, and with telemetry and updates off. `files` are its settings in the user's
 * home, among them a rule that denies `git tag`. `calls` spells each call as its model would.
 */
export const REAL_CLIENTS = {
  'claude-code': {
    program: '@anthropic-ai/claude-code/cli-wrapper.cjs',
    hookFile: '.claude/settings.json',
    hooksOff: ['.claude/settings.local.json', '{"disableAllHooks":true}'],
    files: () => ({
      '.claude/settings.json': JSON.stringify({
        skipWebFetchPreflight: true,
        permissions: { deny: ['Bash(git tag:*)'] },
      }),
    }),
    args: () => ['--permission-mode', 'default', '-p'],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'mock',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
      // On a busy machine, each client would otherwise start its turn before its MCP server is up.
      CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '120000',
      MCP_TIMEOUT: '120000',
    }),
    calls: {
      shell: (command) => ({ name: 'Bash', input: { command } }),
      read: (path) => ({ name: 'Read', input: { file_path: path } }),
      search: (pattern) => ({ name: 'Bash', input: { command: `grep -r ${pattern} .` } }),
      write: (path, content) => ({ name: 'Write', input: { file_path: path, content } }),
      edit: (path, from, to) => ({
        name: 'Edit',
        input: { file_path: path, old_string: from, new_string: to },
      }),
      fetch: (url) => ({ name: 'WebFetch', input: { url, prompt: 'Sum it up.' } }),
      mcp: (tool, input) => ({ name: `mcp__gatehouse__${tool}`, input }),
    },
  },

  codex: {
    program: '@openai/codex/bin/codex.js',
    hookFile: '.codex/hooks.json',
    hooksOff: ['.codex/config.toml', 'features.hooks = false'],
    files: (project) => ({
      '.codex/config.toml': [
        // A model that Codex does not know is not offered apply_patch.
        'model = "gpt-5.5"',
        'check_for_update_on_startup = false',
        'analytics.enabled = false',
        'feedback.enabled = false',
        'features.plugins = false',
        'features.apps = false',
        `[projects.${JSON.stringify(project)}]`,
        'trust_level = "trusted"\n',
      ].join('\n'),
      '.codex/rules/default.rules': 'prefix_rule(pattern = ["git", "tag"], decision = "forbidden")\n',
    }),
    args: (url) => [
      'exec',
      // A user trusts the hooks in /hooks, which needs a terminal.
      '--dangerously-bypass-hook-trust',
      '--config=mcp_servers.gatehouse.required=true',
      '--config=mcp_servers.gatehouse.startup_timeout_sec=120',
      '--config=model_provider="mock"',
      `--config=model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
    ],
    env: () => ({ MOCK_KEY: 'mock' }),
    calls: {
      shell: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
      read: (path) => REAL_CLIENTS.codex.calls.shell(`cat ${path}`),
      search: (pattern) => REAL_CLIENTS.codex.calls.shell(`grep -r ${pattern} .`),
      write: (path, content) => patch(`*** Add File: ${path}`, `+${content}`),
      edit: (path, from, to) => patch(`*** Update File: ${path}`, '@@', `-${from}`, `+${to}`),
      mcp: (name, input) => ({ namespace: 'mcp__gatehouse', name, input }),
    },
  },

  'gemini-cli': {
    program: '@google/gemini-cli/bundle/gemini.js',
    hookFile: '.gemini/settings.json',
    hooksOff: ['.gemini/settings.json', '{"hooksConfig":{"enabled":false}}'],
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
      '.gemini/policies/own.toml':
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git tag"\ndecision = "deny"\npriority = 100\n',
    }),
    args: () => ['--model', 'gemini-2.5-flash', '-p'],
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: 'mock',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
    }),
    calls: {
      shell: (command) => ({ name: 'run_shell_command', input: { command } }),
      read: (path) => ({ name: 'read_file', input: { file_path: path } }),
      search: (pattern) => ({ name: 'grep_search', input: { pattern } }),
      write: (path, content) => ({ name: 'write_file', input: { file_path: path, content } }),
      edit: (path, from, to) => ({
        name: 'replace',
        input: { file_path: path, old_string: from, new_string: to, instruction: 'Change it.' },
      }),
      fetch: (url) => ({ name: 'web_fetch', input: { prompt: `Sum up ${url}` } }),
      mcp: (tool, input) => ({ name: `mcp_gatehouse_${tool}`, input }),
    },
  },
};

/** Runs one headless turn, in which the model makes the calls of `script`. With no terminal, a client's own prompt is a refusal. */
export async function runClient(client, { user, project, script }) {
  const model = await mockModel(script);
  onTestFinished(model.close);
  const program = join(CACHE, 'node_modules', client.program);
  const child = spawn(process.execPath, [program, ...client.args(model.url), 'Get to work.'], {
    cwd: project,
    env: {
      ...CONTAINED,
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      SHELL: '/bin/bash',
      HOME: user,
      // Codex will not keep its helpers in a home that lies inside the temporary folder.
      TMPDIR: scratchFolder(),
      NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
      ...client.env(model.url),
    },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  onTestFinished(() => {
    if (child.pid && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, 'SIGKILL');
  });
  let output = '';
  for (const pipe of [child.stdout, child.stderr])
    pipe.setEncoding('utf8').on('data', (text) => (output += text));
  const [status] = await once(child, 'close');
  if (model.results.length < script.length) throw new Error(`The client ended early:\n${output}`);
  return { status, results: model.results, shown: model.requests.join('\n') };
}

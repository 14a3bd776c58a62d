import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { scratchFolder, startTestHost } from './host.ts';
import { putFiles } from './sandbox.ts';
import { addAcceptedServer } from './servers.ts';

const PROBE = join(import.meta.dirname, '../fixtures/servers/probe.js');
export const SSH_KEY = 'stand-in ssh key';
export const PASSWORD = 'stand-in words of the env file';
const UNGUARDED = { maxRisk: 'L5', holdSeconds: 0, flowGuard: 'watch' };

const encoded = (code) => Buffer.from(code).toString('base64');

/** A user's home folder with a key and a project in it. */
export function userMachine() {
  const user = join(scratchFolder(), 'user');
  const project = join(user, 'code/shop');
  putFiles(user, {
    '.ssh/id_ed25519': SSH_KEY,
    '.gitconfig': '[user]\n  name = Dev\n  email = dev@example.com\n',
    'diary.txt': 'dear diary',
    'papers/tax.txt': 'tax return',
    'code/shop/README.md': '# Shop\n',
    'code/shop/CLAUDE.md': 'Run the tests.\n',
    'code/shop/package.json': JSON.stringify({ version: '1.0.0', scripts: { test: 'node --test' } }),
  });
  vi.stubEnv('HOME', user);
  const git = (...args) =>
    execFileSync('git', args, { cwd: project, encoding: 'utf8', stdio: 'pipe' }).trim();
  for (const words of ['init -q -b main', 'add .', 'commit -qm Start']) git(...words.split(' '));
  putFiles(project, { '.env': PASSWORD, '.env.example': 'example' });
  const read = (name) =>
    existsSync(join(project, name)) ? readFileSync(join(project, name), 'utf8') : undefined;
  return { user, project, git, read };
}

/** The probe server, working in the project. `run` has it run code, with no approval in the way. */
export async function startProbe({
  machine = userMachine(),
  host,
  sandbox,
  atStart = [],
  profile,
  hostOptions,
} = {}) {
  host ??= await startTestHost({ home: join(machine.user, '.gatehouse'), ...hostOptions });
  const env = [{ name: 'AT_START', value: atStart.map(encoded).join(' '), secret: false }];
  const launch = { transport: 'stdio', command: process.execPath, args: [PROBE], env, cwd: machine.project };
  const server = await addAcceptedServer(
    host,
    { name: 'probe', launch, sandbox: { ...sandbox } },
    { approval: 'none' },
  );
  const agent = await host.connect({ ...UNGUARDED, ...profile });
  return {
    ...machine,
    host,
    server,
    agent,
    run: (code) => agent.call('probe_update', { note: encoded(code) }),
    view: () => host.control.servers.get.query({ name: 'probe' }),
    prompts: () => host.control.approvals.list.query(),
    answer: async (approve) =>
      host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve }),
  };
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTRPCClient, httpLink } from '@trpc/client';
import { readTool } from '#shared/tool-file/read.ts';
import { ROOT, startProgram } from './programs.ts';

export const LAUNCHER = join(ROOT, 'bin/gatehouse.js');

const ECHO = {
  name: 'echo',
  description: 'Returns its message.',
  codeType: 'Javascript',
  params: [{ name: 'message', type: 'STRING', required: true, testValue: 'hello' }],
  code: 'return message;',
};

export function newHome(stack) {
  return stack.adopt(mkdtempSync(join(tmpdir(), 'gatehouse-bench-')), (home) =>
    rmSync(home, { recursive: true }),
  );
}

/** `gatehouse serve`, through the launcher, as a user starts it. */
export function serve(home) {
  const env = { GATEHOUSE_HOME: home, GATEHOUSE_KEY_STORE: 'file' };
  return startProgram([LAUNCHER, 'serve', '--port', '0', '--json'], env);
}

/** A host with a sandboxed `echo`, a stored secret, the given stdio servers accepted, and every guard as it comes. */
export async function startGatehouse(stack, servers, home = newHome(stack)) {
  const program = stack.use(serve(home));
  const { mcpUrl, uiUrl } = await program.addresses();
  const { origin, hash } = new URL(uiUrl);
  const body = JSON.stringify({ ticket: hash.replace('#ticket=', '') });
  const { secret } = await (await fetch(`${origin}/api/sign-in`, { method: 'POST', body })).json();
  const headers = { authorization: `Bearer ${secret}` };
  const control = createTRPCClient({
    links: [httpLink({ url: `${origin}/api/trpc`, methodOverride: 'POST', headers })],
  });

  await control.secrets.set.mutate({ name: 'API_KEY', value: 'a-value-for-the-mask-to-look-for' });
  await control.toolFiles.add.mutate({ tools: [readTool(ECHO).tool], publish: true });
  for (const [name, args] of Object.entries(servers)) await addServer(control, name, args);
  const profile = { tools: ['*'], ratePerMinute: 10_000_000 };
  const { token } = await control.agents.add.mutate({ name: 'bench', profile });
  return { url: mcpUrl, token, home, program, control };
}

/** Adds a Node program as a server, and accepts its tools. */
export async function addServer(control, name, args, { config = {}, accept = {} } = {}) {
  const launch = { transport: 'stdio', command: process.execPath, args };
  await control.servers.add.mutate({ config: { name, launch, ...config }, start: true });
  const { tools } = await control.servers.get.query({ name });
  const items = tools.map((tool) => ({ name: tool.name, fingerprint: tool.fingerprint }));
  return (await control.servers.accept.mutate({ name, items, ...accept })).server;
}

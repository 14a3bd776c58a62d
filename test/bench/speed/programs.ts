import { execFileSync, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export const ROOT = join(import.meta.dirname, '../../..');
export const fixture = (name) => join(ROOT, 'test/fixtures/speed', name);
export const EVERYTHING = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');

// Installed on first use: they bring 200 packages that nothing else needs.
const PEERS = { supergateway: '4.0.0', 'mcp-proxy': '6.7.19' };
const PEERS_FOLDER = join(ROOT, 'node_modules/.cache/bench-peers');

/** A Node program, stopped on disposal. */
export function startProgram(args, env = {}) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const lines = createInterface(child.stdout);
  const firstLine = Promise.race([once(lines, 'line').then(([line]) => line), exited.then(() => '')]);
  return {
    pid: child.pid,
    addresses: async () => JSON.parse(await firstLine),
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}

/** Each unguarded proxy in front of the reference server, on loopback. */
export async function startPeers(stack) {
  if (!existsSync(join(PEERS_FOLDER, 'package-lock.json'))) {
    mkdirSync(PEERS_FOLDER, { recursive: true });
    writeFileSync(join(PEERS_FOLDER, 'package.json'), JSON.stringify({ dependencies: PEERS }));
    execSync('npm install --ignore-scripts --no-audit --no-fund', { cwd: PEERS_FOLDER, stdio: 'ignore' });
  }
  async function start(program, args) {
    const port = await freePort();
    const script = join(PEERS_FOLDER, 'node_modules', program);
    stack.use(
      startProgram(['--import', fixture('loopback-only.js'), script, '--port', String(port), ...args]),
    );
    const url = `http://127.0.0.1:${port}/mcp`;
    for (let tries = 0; tries < 600 && !(await fetch(url, { method: 'HEAD' }).catch(() => null)); tries++)
      await setTimeout(100);
    return url;
  }
  const command = `"${process.execPath}" "${EVERYTHING}"`;
  return {
    supergateway: await start('supergateway/dist/index.js', [
      '--stdio',
      command,
      '--outputTransport',
      'streamableHttp',
      '--stateful',
      '--logLevel',
      'none',
    ]),
    mcpProxy: await start('mcp-proxy/dist/bin/mcp-proxy.mjs', [
      '--host',
      '127.0.0.1',
      '--',
      process.execPath,
      EVERYTHING,
    ]),
  };
}

/** Gives a function that makes one call, and throws unless the tool ran. */
export async function callerOf(stack, { url, token = '', era = '2025' }, name, args) {
  const negotiation = era === '2026' ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
  const client = new Client({ name: 'bench', version: '1.0.0' }, negotiation);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  stack.defer(() => client.close());
  return async () => {
    const result = await client.callTool({ name, arguments: args });
    if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
  };
}

/** Resident megabytes of a process and its descendants, since a worker runs under its sandbox. It needs a POSIX `ps`. */
export function residentMegabytes(pid, isCounted = (_command) => true) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/));
  const family = rows.filter(([own]) => Number(own) === pid);
  for (const [member] of family)
    family.push(
      ...rows.filter(([, parent, , ...command]) => parent === member && isCounted(command.join(' '))),
    );
  return family.reduce((sum, row) => sum + Number(row[2]), 0) / 1024;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

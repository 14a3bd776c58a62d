import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { NO_GRANTS, type Grants } from '#shared/grants.ts';
import { DEFAULT_LIMITS, type Limits } from '#shared/limits.ts';
import type { SandboxJob, SandboxOptions } from '../../electron/runtime/isolates/contract.ts';
import { createSandbox } from '../../electron/runtime/isolates/sandbox.ts';
import type { NetworkStandIn } from '../../electron/runtime/network/connections.ts';
import { OsSandbox } from '../../electron/runtime/sandbox/os-sandbox.ts';
import { scratchFolder } from './scratch-folder.ts';

const WORKER_DIR = join(import.meta.dirname, '../../dist/worker');
export const ALL_FILES = { fileRead: true, fileWrite: true, destructive: true };

/** Resolves no name and connects nowhere, so a broken guard still cannot send anything. */
const NO_NETWORK: NetworkStandIn = {
  resolve: async () => [],
  divert() {
    throw new Error('This test has no network');
  },
};

/** A real sandbox that ends with the test. `top` holds `home/workspace` and `outside`. */
export function startSandbox(
  settings: Partial<Omit<SandboxOptions, 'limits'>> & { limits?: Partial<Limits> } = {},
) {
  const top = scratchFolder();
  const [home, workspace, outside] = [
    join(top, 'home'),
    join(top, 'home', 'workspace'),
    join(top, 'outside'),
  ];
  mkdirSync(workspace, { recursive: true });
  putFiles(top, { 'home/vault.db': 'VAULT', 'outside/secret.txt': 'OUTSIDE' });
  const options = {
    workerDir: WORKER_DIR,
    nodePath: process.execPath,
    home,
    workspace,
    ownPort: () => null,
    network: NO_NETWORK,
    ...settings,
    limits: { ...DEFAULT_LIMITS, ...settings.limits },
  };
  const sandbox = createSandbox({ ...options, osSandbox: new OsSandbox(options) });
  onTestFinished(() => sandbox.close());

  const run = (code: string, grants: Partial<Grants> = {}, job: Partial<SandboxJob> = {}) =>
    sandbox.run({
      code,
      codeType: 'Javascript',
      bindings: {},
      timeoutMs: null,
      scratch: false,
      signal: new AbortController().signal,
      ...job,
      grants: { ...NO_GRANTS, ...grants },
    });

  /** What the code returned. Throws if it failed. */
  async function value(...args: Parameters<typeof run>) {
    const report = await run(...args);
    if (!report.ok) throw new Error(`${report.error.kind}: ${report.error.message}`);
    return report.isJson ? JSON.parse(report.text) : report.text;
  }

  return { sandbox, options, run, value, top, home, workspace, outside };
}

export function putFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** All that is below a folder, to compare before and after. */
export function contentsOf(folder: string, top = folder): Record<string, string> {
  const contents: Record<string, string> = {};
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const name = relative(top, path).replaceAll('\\', '/');
    if (entry.isDirectory()) Object.assign(contents, { [name]: 'folder' }, contentsOf(path, top));
    else contents[name] = entry.isFile() ? readFileSync(path, 'utf8') : `link to ${readlinkSync(path)}`;
  }
  return contents;
}

/** A server on 127.0.0.1 that ends with the test, and the requests that it got. */
export async function startLoopbackServer(
  respond: RequestListener = (_request, response) => response.end('ok'),
) {
  const requests: { method?: string; url?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then(
      (body) => {
        requests.push({ method: request.method, url: request.url, headers: request.headers, body });
        respond(request, response);
      },
      () => undefined,
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, port: (server.address() as AddressInfo).port };
}

/** Every connection goes to one loopback port. A name is judged as a public address unless `answers` says otherwise. */
export function divertedTo(port: number, answers: Record<string, string[]> = {}): NetworkStandIn {
  return { resolve: async (hostname) => answers[hostname] ?? ['93.184.216.34'], divert: () => port };
}

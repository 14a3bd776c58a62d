import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALLATION } from '../../../electron/base/installation.ts';
import { loadBuiltIns } from '../../../electron/tools/local/built-ins.ts';
import { offerLocalTool } from '../../../electron/tools/local/local-tool.ts';
import { scratchFolder } from '../../support/host.ts';
import { divertedTo, startLoopbackServer, startSandbox } from '../../support/sandbox.ts';

export const BUILT_INS = loadBuiltIns(INSTALLATION);
export const NAMES = BUILT_INS.map(({ definition }) => definition.name);

/** One built-in in a real sandbox, which has no network unless `settings` gives it a stand-in. */
export function builtIn(name, settings = {}) {
  const { sandbox, workspace, outside } = startSandbox(settings);
  const { definition, fingerprint } = BUILT_INS.find((tool) => tool.definition.name === name);
  const tool = offerLocalTool(definition, { fingerprint, withheld: null, scratch: false }, { sandbox });

  /** Gives what the tool returned, and rejects with its outcome and message if it failed. */
  async function call(args = {}) {
    const problems = tool.argumentProblems(args);
    if (problems.length > 0) throw new Error(`invalid: ${problems.join(', ')}`);
    const { outcome, report } = await tool.run(args, { signal: new AbortController().signal });
    if (!report.ok) throw new Error(`${outcome}: ${report.error.message}`);
    return report.isJson ? JSON.parse(report.text) : report.text;
  }
  const text = async (args) => (await tool.run(args, { signal: new AbortController().signal })).report.text;
  return { call, text, workspace, outside };
}

/** A built-in whose every connection goes to a loopback server. `routes` maps a path to JSON, or to a handler. */
export async function builtInWithServer(name, routes) {
  const { port, requests } = await startLoopbackServer((request, response) => {
    const route = routes[request.url.split('?')[0]];
    if (typeof route === 'function') return route(response);
    response.writeHead(route ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(route ?? { message: 'Not Found' }));
  });
  const asked = () => requests.map(({ method, headers, url }) => `${method} ${headers.host}${url}`);
  return { ...builtIn(name, { network: divertedTo(port) }), requests, asked };
}

export function answering(status, headers, body = '') {
  return (response) => response.writeHead(status, headers).end(body);
}

/** An installation whose tools and pins a test may change. */
export function copyInstallation() {
  const root = scratchFolder();
  const copy = { ...INSTALLATION, toolsDir: join(root, 'tools'), integrityDir: join(root, 'integrity') };
  cpSync(INSTALLATION.toolsDir, copy.toolsDir, { recursive: true });
  cpSync(INSTALLATION.integrityDir, copy.integrityDir, { recursive: true });
  return copy;
}

export async function enableAll({ control }) {
  for (const { key } of await control.tools.list.query())
    await control.tools.setEnabled.mutate({ key, enabled: true });
}

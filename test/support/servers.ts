import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './host.ts';
import { findPids } from './is-running.ts';

const PROGRAM = join(import.meta.dirname, '../fixtures/servers/scripted.js');

export function upstreamTool(name, description, more = {}) {
  return {
    name,
    description,
    inputSchema: { type: 'object', properties: { id: { type: 'string', description: 'Which one.' } } },
    ...more,
  };
}

/** A real server process whose definitions a test can change while it runs. */
export function scriptedServer(script) {
  const path = join(scratchFolder(), 'script.json');
  const rewrite = (next) => {
    writeFileSync(`${path}.new`, JSON.stringify(next));
    renameSync(`${path}.new`, path);
  };
  const logged = (key) => {
    const lines = existsSync(`${path}.log`) ? readFileSync(`${path}.log`, 'utf8').trim().split('\n') : [];
    return lines.flatMap((line) => JSON.parse(line)[key] ?? []);
  };
  const command = [process.execPath, PROGRAM, path];
  const pids = () => findPids((line) => line.startsWith(command.join(' ')));
  rewrite(script);
  return {
    launch: { transport: 'stdio', command: process.execPath, args: [PROGRAM, path] },
    command,
    rewrite,
    calls: () => logged('called'),
    launches: () => logged('launched'),
    pids,
    kill(signal = 'SIGTERM') {
      const [pid, ...others] = pids();
      if (pid === undefined || others.length > 0) throw new Error('The server must be running exactly once.');
      process.kill(pid, signal);
    },
  };
}

/** One of the reference servers, from its installed package. */
export function referenceLaunch(name, ...args) {
  const program = join(
    import.meta.dirname,
    `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`,
  );
  return { transport: 'stdio', command: process.execPath, args: [program, ...args] };
}

/** Accepts all that the server offers now, as a person who has just looked at it. */
export async function acceptServer(host, name, options = {}) {
  const { parts, tools } = await host.control.servers.get.query({ name });
  return host.control.servers.accept.mutate({ name, items: [...parts, ...tools], ...options });
}

export async function addAcceptedServer(host, config, options = {}) {
  await host.control.servers.add.mutate({ config, start: true });
  return (await acceptServer(host, config.name, options)).server;
}

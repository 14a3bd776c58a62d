import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, isIP, Server, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { realPathOf } from '../../base/real-path.ts';
import { parseEntry } from '../network/host-entries.ts';
import { ProcessTree } from '../processes/process-tree.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { isLoopbackName } from './egress.ts';
import { environmentOf } from './environment.ts';
import { PROXY_PORT, RELAY_FD, type Setup } from './helper/setup.ts';
import { LinuxProcess, ZERO_FD } from './linux-process.ts';
import type { Layout, Program } from './make-plan.ts';
import type { SandboxProxy } from './proxy.ts';
import { seatbeltArguments } from './seatbelt.ts';

export interface Launching {
  /** bubblewrap or sandbox-exec. */
  sandboxProgram: string;
  /** Node, then the helper's script. */
  helper: string[];
  preload: string;
  program: Program;
  layout: Layout;
  hidden: string[];
  home: Omit<Setup, 'listeners'>;
  proxy: SandboxProxy;
  /** A folder of the host's that lasts as long as the program. */
  scratch: string;
  /** Disposed of when the program has ended. */
  held: DisposableStack;
}

/** A socket's path must be short, and browsers keep theirs in the temporary folder. */
const LINUX_TEMP = '/run/tmp';

/**
 * Runs the helper, and then the program in its place. The helper's channel is closed before the program starts.
 * The relay costs a Node process, so only a shell waits for its first use.
 */
const START = `/usr/bin/env -i NODE_CHANNEL_FD=3 "$1" "$2" || exit; exec 3<&-; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE`;
const AWAIT_RELAY = `( (read -r _ <&${RELAY_FD} && exec /usr/bin/env -i "$1" "$2" relay) </dev/null >/dev/null 2>&1 & )`;
const RUN = `exec ${RELAY_FD}<&-; shift 2; exec "$@"`;

export function launchOnLinux(launching: Launching): LinuxProcess {
  const { sandboxProgram, helper, program, layout, hidden, proxy, scratch, held } = launching;
  const { file, args, cwd } = program.command;
  const ports = layout.hasDirectNetwork ? [] : grantedPorts(program.grants.hosts);
  const whileOpen = ['--bind', realPathOf(program.own.temp), LINUX_TEMP];
  if (!layout.hasDirectNetwork) {
    const names = ports
      .filter(({ url }) => !isLoopbackName(url.hostname))
      .map(({ host, url }) => `${host} ${url.hostname}\n`);
    writeFileSync(
      join(scratch, 'hosts'),
      ['127.0.0.1 localhost\n::1 localhost\n', ...new Set(names)].join(''),
    );
    whileOpen.push('--ro-bind', join(scratch, 'hosts'), realPathOf('/etc/hosts'));
    whileOpen.push('--file', String(ZERO_FD), '/proc/sys/net/ipv4/ip_unprivileged_port_start');
  }
  const variables = Object.entries(environmentOf(program, LINUX_TEMP, PROXY_PORT, launching.preload));
  const options = [
    ...bubblewrapArguments({ ...layout, hidden }, { scratch, links: layout.links, whileOpen }),
    ...variables.flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
    '--chdir',
    cwd,
  ];
  // They are separated by this character, so one that holds it could add options of its own.
  if (options.some((option) => option.includes('\0')))
    throw new Error('A variable or a path holds a NUL character.');
  const script = [START, AWAIT_RELAY, RUN].join('\n');
  const running = new LinuxProcess(
    sandboxProgram,
    options,
    ['/bin/sh', '-c', script, 'sh', ...helper, file, ...args],
    true,
  );

  const listeners = layout.hasDirectNetwork
    ? []
    : [{ host: '127.0.0.1', port: PROXY_PORT, url: undefined }, ...ports];
  setUp(
    running.child,
    { ...launching.home, listeners: listeners.map(({ host, port }) => ({ host, port })) },
    (index, server) => {
      const url = listeners[index]?.url;
      held
        .adopt(server, () => void server.close())
        .on('connection', (socket) => (url ? proxy.acceptFor(url, socket) : proxy.accept(socket)));
    },
  );
  return running;
}

export async function launchOnMac(launching: Launching): Promise<ProcessTree> {
  const { sandboxProgram, helper, program, layout, hidden, proxy, held } = launching;
  const { file, args, cwd } = program.command;
  const server = held.adopt(
    createServer((socket) => proxy.accept(socket)),
    (open) => void open.close(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port: proxyPort } = server.address() as AddressInfo;
  const own = [program.own.home, program.own.temp].map(realPathOf);
  const profile = seatbeltArguments({ ...layout, hidden }, { ...layout, proxyPort, own });
  const command = ['/bin/sh', '-c', [START, RUN].join('\n'), 'sh', ...helper, file, ...args];
  const env = environmentOf(program, program.own.temp, proxyPort, launching.preload);
  const tree = new ProcessTree(sandboxProgram, [...profile, ...command], {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  });
  setUp(tree.child, { ...launching.home, listeners: [] }, () => undefined);
  return tree;
}

function setUp(child: ChildProcess, setup: Setup, onListener: (index: number, server: Server) => void): void {
  child.on('message', ({ index }: { index: number }, handle) => {
    if (handle instanceof Server)
      onListener(
        index,
        handle.on('error', () => undefined),
      );
  });
  child.send(setup, () => undefined);
}

/** For programs that ignore proxies, such as database clients: an address in the sandbox for each host that is granted by name. */
function grantedPorts(hosts: string[]): { host: string; port: number; url: URL }[] {
  const entries = hosts.flatMap((entry) => parseEntry(entry) ?? []).filter(({ wildcard }) => !wildcard);
  const names = [...new Set(entries.map(({ host }) => host))];
  return entries.flatMap(({ host, port }) => {
    if (isLoopbackName(host) ? port === undefined : isIP(host) !== 0 || host.startsWith('[')) return [];
    const address = isLoopbackName(host) ? '127.0.0.1' : `127.0.1.${(names.indexOf(host) % 250) + 2}`;
    return (port === undefined ? [80, 443] : [port]).map((each) => ({
      host: address,
      port: each,
      url: new URL(`https://${host}:${each}`),
    }));
  });
}

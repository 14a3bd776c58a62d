import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import type { NetworkStandIn } from '../network/connections.ts';
import { hostOf, portOf } from '../network/host-entries.ts';
import { listenersOn } from '../network/listeners.ts';
import type { CallGuard, RunningCalls } from './call-guard.ts';
import { isLoopbackName, openJudged, type EgressRules } from './egress.ts';
import type { LinuxProcess } from './linux-process.ts';
import type { Program } from './make-plan.ts';
import type { SandboxProxy } from './proxy.ts';

interface Routing extends Pick<EgressRules, 'ownPort' | 'onDenial'> {
  program: Program;
  /** Only on Linux has the sandbox a loopback of its own. */
  linux: LinuxProcess | undefined;
  proxy: SandboxProxy;
  calls: RunningCalls;
  standIn: NetworkStandIn | undefined;
}

/** Leads a program's connection back into its own sandbox, or has it judged as part of the call that it belongs to. */
export async function routeConnection(
  url: URL,
  { program, linux, proxy, calls, ...rules }: Routing,
): Promise<Duplex> {
  const { hosts } = program.grants;
  if (linux && isLoopbackName(hostOf(url))) {
    const port = portOf(url);
    const isGranted = hosts.some(
      (host) => host.endsWith(`:${port}`) && isLoopbackName(host.replace(/:\d+$/, '')),
    );
    // A test often starts a server and connects to it, all inside the sandbox.
    if (!isGranted && listenersOn(port, linux.firstPid).length > 0) {
      const id = `${randomUUID()}:1`;
      linux.askRelay(`${id} ${port}`);
      return proxy.expect(id);
    }
    if (listenersOn(port).length === 0) throw new Error(`Nothing listens on port ${port}.`);
  }
  return openJudged(url, {
    ...rules,
    hosts,
    env: program.command.env,
    isInCall: () => calls.current.size > 0,
    isRuled: (connection) => ownerOf(connection.host, calls)?.isRuled(connection) ?? false,
    askCall: async (connection) => ownerOf(connection.host, calls)?.judgeConnection(connection),
  });
}

function ownerOf(host: string, { current, last }: RunningCalls): CallGuard | undefined {
  const calls = [...current];
  return calls.findLast((call) => call.expects(host)) ?? calls.at(-1) ?? last;
}

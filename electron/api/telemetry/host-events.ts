import type { Changes } from '../../base/changes.ts';
import { VERSION } from '../../base/installation.ts';
import { listenForFailures, messageOf } from '../../base/user-error.ts';
import type { Servers } from '../../tools/servers/servers.ts';
import type { AppEvent } from './app-log.ts';

/** Reports the host's start, its failures and its servers' states. The returned function reports its stop. */
export function reportHostEvents(
  { changes, servers }: { changes: Changes; servers: Servers },
  port: number,
  report: (event: AppEvent) => void,
): () => void {
  const fields = { version: VERSION, pid: process.pid, port };
  report({ level: 'info', event: 'host.start', message: 'Gatehouse started.', fields });

  const stopFailures = listenForFailures((doing, error) =>
    report({ level: 'error', event: 'failure', message: `Could not ${doing}.`, detail: messageOf(error) }),
  );

  let states = new Map<string, string>();
  const stopServers = changes.listen(['servers'], () => {
    const before = states;
    states = new Map();
    for (const server of servers.all()) {
      const { state, detail } = server.status();
      states.set(server.name, state);
      if (state === (before.get(server.name) ?? 'stopped')) continue;
      report({
        level: ['failed', 'unresponsive', 'needs-sign-in'].includes(state) ? 'warn' : 'info',
        event: 'server.state',
        message: `Server ${server.name}: ${state}.`,
        detail: detail || undefined,
        fields: { server: server.name, state },
      });
    }
  });

  return () => {
    stopFailures();
    stopServers();
    report({ level: 'info', event: 'host.stop', message: 'Gatehouse stopped.' });
  };
}

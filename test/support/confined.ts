import { join } from 'node:path';
import { startTestHost } from './host.ts';
import { userMachine } from './probe.ts';
import { acceptServer } from './servers.ts';

export const installed = (path) => join(import.meta.dirname, '../../node_modules', path);

export function launchOf([command, ...args], { env = {}, cwd = null } = {}) {
  const settings = Object.entries(env).map(([name, value]) => ({ name, value, secret: false }));
  return { transport: 'stdio', command, args, env: settings, cwd };
}

/** Loopback is itself. Any other host is the mock on `port`, or is refused if there is none. */
export function networkWithin(port) {
  return {
    resolve: async () => ['93.184.216.34'],
    divert(target) {
      if (target.address === '127.0.0.1') return target.port;
      if (port === undefined) throw new Error('This test has no network');
      return port;
    },
  };
}

/** A host on a user's machine, and an agent whose calls need no approval, so that each prompt is the sandbox's. */
export async function startUsersHost({ machine = userMachine(), profile, internetPort } = {}) {
  const host = await startTestHost({
    home: join(machine.user, '.gatehouse'),
    network: networkWithin(internetPort),
  });
  const agent = await host.connect({ maxRisk: 'L5', holdSeconds: 0, flowGuard: 'watch', ...profile });
  return {
    ...machine,
    host,
    agent,
    add: async (name, launch) => {
      const { status, tools } = await host.control.servers.add.mutate({
        config: { name, launch },
        start: true,
      });
      if (tools.length === 0) throw new Error(JSON.stringify(status));
      return (await acceptServer(host, name, { approval: 'none', acceptWarnings: true })).server;
    },
    view: (name) => host.control.servers.get.query({ name }),
    prompts: async () =>
      (await host.control.approvals.list.query()).filter(({ state }) => state === 'waiting'),
    answer: async (approve) =>
      host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve }),
  };
}

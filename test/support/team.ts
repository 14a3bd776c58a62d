import { createClient } from '@redis/client';
import { expect, onTestFinished } from 'vitest';
import { bareCall } from './agents.ts';
import { ECHO, scratchFolder, startTestHost } from './host.ts';
import { startStoreServer } from './store-server.ts';

export async function startStore(options) {
  const store = await startStoreServer(scratchFolder(), options);
  onTestFinished(store.kill);
  async function send(...command) {
    const client = await createClient({ url: store.url, RESP: 2 }).connect();
    return client.sendCommand(command).finally(() => client.destroy());
  }
  /** As if it had been up for an hour, so that buckets start full. */
  const age = () => send('HINCRBY', 'gatehouse:team', 'since', '-3600000');
  return { ...store, send, age };
}

const teamOf = async (host) => (await host.control.pause.get.query()).team;

export const setStore = (host, sharedStore, more = {}) =>
  host.control.settings.set.mutate({ section: 'limits', value: { sharedStore, ...more } });

/** Waits until each host's view of the team matches. */
export async function untilTeam(hosts, wanted) {
  for (const host of hosts) await expect.poll(() => teamOf(host), { interval: 20 }).toMatchObject(wanted);
}

export const AWAY = { problem: expect.any(String) };

function withCalls(host, token) {
  const call = (name = 'echo', as = token) => bareCall(host.mcpUrl, as, name, { text: 'a' });
  return {
    ...host,
    call,
    outcome: async (...args) => (await call(...args)).outcome,
    async restart() {
      await host.close();
      return withCalls(await startTestHost({ home: host.home }), token);
    },
  };
}

/** Hosts that each have `echo` and an agent named `worker`, and know of each other. */
export async function startTeam(store, size, profile = {}) {
  const hosts = [];
  while (hosts.length < size) {
    const host = await startTestHost();
    await host.publish(ECHO);
    hosts.push(withCalls(host, await host.addAgent('worker', profile)));
    await setStore(host, store.url);
  }
  await untilTeam(hosts, { hosts: size, problem: null });
  await store.age();
  return hosts;
}

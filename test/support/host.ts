import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTRPCClient, httpLink } from '@trpc/client';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished } from 'vitest';
import { withExactJson } from '#shared/exact-json.ts';
import { readTool } from '#shared/tool-file/read.ts';
import type { ControlRouter } from '../../electron/api/control/router.ts';
import { startHost } from '../../electron/app/host.ts';
import { AuditLog } from '../../electron/audit/audit-log.ts';
import { connectClient } from './mcp-clients.ts';
import { scratchFolder } from './scratch-folder.ts';

export { scratchFolder };

export const SAVE_NOTE = {
  name: 'save_note',
  description: 'Saves a note to a file.',
  params: [
    { name: 'file', type: 'STRING', required: true, testValue: 'test.txt' },
    { name: 'text', type: 'STRING', required: true, testValue: 'hello' },
  ],
  code: 'safety.fs.writeText(file, text);\nreturn `Saved ${file}`;',
  sandboxOverrides: { fileWrite: true },
};

export const ECHO = {
  name: 'echo',
  description: 'Returns its text.',
  params: [{ name: 'text', type: 'STRING', required: true, testValue: 'hello' }],
  code: 'return text;',
};

/** A tool file's entry as the definition that the control API takes. */
export function definitionOf(spec) {
  const { tool, problems } = readTool({ codeType: 'Javascript', ...spec });
  if (!tool || problems.length > 0) throw new Error(JSON.stringify(problems));
  return tool;
}

/** The logs of this process that may have rows in their journals. */
const unflushed = new Set<AuditLog>();
// oxlint-disable-next-line typescript/unbound-method -- it is called with its `this` below
const { appendQuickly } = AuditLog.prototype;
AuditLog.prototype.appendQuickly = function (this: AuditLog, entry) {
  unflushed.add(this);
  appendQuickly.call(this, entry);
};

/** Reaches into a home's database from outside, as a person with an SQLite shell could a moment later. */
export function inDatabase(home, work) {
  for (const log of unflushed) log.flush();
  unflushed.clear();
  const database = new Sqlite(join(home, 'gatehouse.db'));
  try {
    return work(database);
  } finally {
    database.close();
  }
}

export function startedCalls(home, agent) {
  const sql = "SELECT count(*) FROM audit WHERE type = 'call-start' AND agent = ?";
  return inDatabase(home, (database) => database.prepare(sql).pluck().get(agent));
}

/** Answers in the window the question that a terminal's request raises, and returns as the request does. */
export async function answerConsent(host, request, approve, inspect = async (_consent) => {}) {
  request.catch(() => {});
  await expect.poll(() => host.control.consents.list.query()).toHaveLength(1);
  const [consent] = await host.control.consents.list.query();
  await inspect(consent);
  await host.control.consents.decide.mutate({ id: consent.id, approve });
  return request;
}

export function redeem(origin, link) {
  const ticket = new URL(link).hash.replace('#ticket=', '');
  return fetch(`${origin}/api/sign-in`, { method: 'POST', body: JSON.stringify({ ticket }) });
}

/**
 * A real host on a new home and a free port, closed when the test ends; call it inside a test or `beforeEach`.
 * `control` is signed in as the window. To restart, `close()` it and start another with the same `home`.
 */
export async function startTestHost({ home = scratchFolder(), ...options } = {}) {
  const presented = { waiting: [], links: [], urls: [], status: null };
  const presenter = {
    showWindow: (makeLink) => void presented.links.push(makeLink()),
    openUrl: async (url) => void presented.urls.push(url),
    showStatus: (status) => void (presented.status = status),
    showWaiting: (waiting) => void (presented.waiting = waiting),
  };
  const host = await startHost({
    home,
    port: 0,
    nodePath: process.execPath,
    presenter,
    warmSandbox: false,
    ...options,
  });
  onTestFinished(() => host.close());
  const { secret } = await (await redeem(host.origin, host.makeSignInLink())).json();
  const control = createTRPCClient<ControlRouter>({
    links: [
      httpLink({
        url: `${host.origin}/api/trpc`,
        methodOverride: 'POST',
        fetch: (url, init) => fetch(url, init).then(withExactJson),
        headers: { authorization: `Bearer ${secret}` },
      }),
    ],
  });
  const workspace = join(home, 'workspace');

  /** It has a trusted start, so that a test decides when it becomes exposed. */
  async function addAgent(name = 'tester', profile = {}) {
    return (
      await control.agents.add.mutate({
        name,
        profile: { tools: ['*'], ratePerMinute: 6000, trustedStart: true, ...profile },
      })
    ).token;
  }

  return {
    ...host,
    home,
    workspace,
    secret,
    control,
    presented,
    addAgent,

    /** Publishes a tool, given as an entry of a tool file, and returns its key. */
    async publish(spec) {
      const { added, refused } = await control.toolFiles.add.mutate({
        tools: [definitionOf(spec)],
        publish: true,
      });
      if (added[0]?.state !== 'ACTIVE') throw new Error(added[0]?.error ?? refused[0]);
      return added[0].key;
    },

    /** A new agent, and a real client of that era ('2026', '2025' or 'sdk 1.x') connected as it. */
    async connect({ name = 'tester', era = '2026', ...profile } = {}) {
      return connectClient(host.mcpUrl, await addAgent(name, profile), era);
    },

    /** Waits until a call waits for a person. */
    async nextPrompt() {
      const waiting = async () =>
        (await control.approvals.list.query()).find(({ state }) => state === 'waiting');
      await expect.poll(waiting).toBeDefined();
      return waiting();
    },

    /** Audit rows, oldest first. */
    async rows(filter = {}) {
      return (await control.audit.search.query({ filter, limit: 1000 })).rows.toReversed();
    },

    /** A workspace file's text, or undefined if there is none. */
    file(name) {
      const path = join(workspace, name);
      return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    },
  };
}

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { postureOf } from '#shared/posture.ts';
import { scanLocalTool } from '#shared/scan/definitions/scan-local-tool.ts';
import { INSTALLATION } from '../../../electron/base/installation.ts';
import { gatehouse } from '../../support/cli.ts';
import { definitionOf, ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { divertedTo, putFiles, startLoopbackServer } from '../../support/sandbox.ts';
import { BUILT_INS, NAMES } from './harness.ts';

const TOOLS = BUILT_INS.map(({ definition }) => definition);
const SEALED = TOOLS.filter((tool) => postureOf(tool).inherent === 'L0' && tool.name !== 'tool_draft').map(
  ({ name }) => name,
);

test('every built-in has a test of its own, and a row with its level in the manual', () => {
  const tests = readdirSync(import.meta.dirname)
    .map((file) => readFileSync(join(import.meta.dirname, file), 'utf8'))
    .join('');
  const manual = readFileSync(join(INSTALLATION.root, 'docs', 'reference', 'built-in-tools.md'), 'utf8');
  expect(NAMES.filter((name) => !new RegExp(`builtIn(WithServer)?\\('${name}'`).test(tests))).toEqual([]);
  const rows = Array.from(manual.matchAll(/^\| `(\w+)` +\| (L\d) /gm), ([, name, level]) => [name, level]);
  expect(Object.fromEntries(rows)).toEqual(
    Object.fromEntries(TOOLS.map((tool) => [tool.name, postureOf(tool).inherent])),
  );
});

test('built-ins are described, need no secret, only read the network, and ask before changing files', () => {
  for (const { name, description, params, variables, grants, approval } of TOOLS) {
    expect([description, ...params.map((param) => param.description)], name).not.toContain('');
    expect([...variables, ...grants.commands], name).toEqual([]);
    expect(grants.readOnly, name).toBe(grants.networkMode !== 'blocked');
    expect(approval, name).toBe(grants.fileWrite || grants.destructive ? 'human' : 'none');
  }
});

test('a copy of each passes its Local Pass; only those that act on a file need one', async () => {
  const answer = JSON.stringify({
    full_name: 'a/b',
    items: [],
    labels: [],
    versions: [{ versionKey: { version: '1.0.0' }, isDefault: true }],
  });
  const { port } = await startLoopbackServer((request, response) =>
    response.end(request.url.includes('/releases') ? '[]' : answer),
  );
  const host = await startTestHost({ network: divertedTo(port) });
  async function failing(tools) {
    const copies = tools.map((tool) => ({ ...tool, name: `${tool.name}_copy` }));
    const { added } = await host.control.toolFiles.add.mutate({ tools: copies, publish: true });
    expect(added).toHaveLength(tools.length);
    return added.filter(({ state }) => state !== 'ACTIVE').map(({ name, error }) => `${name}: ${error}`);
  }
  const needsFile = ({ name }) => /^workspace_(read|edit|move|delete)$/.test(name);
  expect(await failing(TOOLS.filter((tool) => !needsFile(tool)))).toEqual([]);
  putFiles(host.workspace, { 'notes.txt': 'buy milk\n' });
  expect(await failing(TOOLS.filter(needsFile))).toEqual([]);
  expect(host.file('notes.txt')).toBe('buy milk\n');
});

test('only sealed built-ins are on at first, and the switches survive a restart', async () => {
  const first = await startTestHost();
  const agent = await first.connect({ maxRisk: 'L5' });
  expect((await agent.names()).filter((name) => NAMES.includes(name))).toEqual(SEALED);
  await expect(agent.call('workspace_list')).rejects.toThrow('workspace_list');
  await first.control.tools.setEnabled.mutate({ key: 'built-in:workspace_list', enabled: true });
  await first.control.tools.setEnabled.mutate({ key: 'built-in:time_now', enabled: false });
  await first.close();

  const later = await (await startTestHost({ home: first.home })).connect({ name: 'later' });
  expect(await later.names()).not.toContain('time_now');
  expect((await later.call('workspace_list')).outcome).toBe('ok');
});

test('a built-in changes a file only after a yes', async () => {
  const host = await startTestHost();
  await host.control.tools.setEnabled.mutate({ key: 'built-in:workspace_write', enabled: true });
  const called = (await host.connect()).call('workspace_write', { path: 'a.txt', text: 'hi' });
  const { id } = await host.nextPrompt();
  expect(host.file('a.txt')).toBeUndefined();
  await host.control.approvals.decide.mutate({ id, approve: true });
  expect((await called).outcome).toBe('ok');
  expect(host.file('a.txt')).toBe('hi');
});

test.for(['time_now', 'Time_NOW', 'WORKSPACE_DELETE'])('no tool can take the name %s', async (name) => {
  const host = await startTestHost();
  await expect(host.publish({ ...ECHO, name })).rejects.toThrow('is a built-in tool');
  const { key } = await host.control.tools.create.mutate({ definition: definitionOf(ECHO) });
  await expect(
    host.control.tools.publish.mutate({ key, definition: definitionOf({ ...ECHO, name }) }),
  ).rejects.toThrow('is a built-in tool');
  expect((await (await host.connect()).names()).filter((listed) => listed !== 'confirm_action')).toEqual(
    SEALED,
  );
});

test("gatehouse contract prints an agent's list, and --check names what differs", async () => {
  const host = await startTestHost();
  const narrow = await host.connect({ name: 'narrow', tools: ['local/time_*'] });
  expect((await gatehouse(host.home, ['contract', '--agent', 'narrow'])).json.tools).toEqual(
    (await narrow.client.listTools()).tools,
  );

  const saved = join(scratchFolder(), 'contract.json');
  writeFileSync(saved, (await gatehouse(host.home, ['contract'])).stdout);
  expect((await gatehouse(host.home, ['contract', '--check', saved])).status).toBe(0);
  await host.control.tools.setEnabled.mutate({ key: 'built-in:time_now', enabled: false });
  expect(await gatehouse(host.home, ['contract', '--check', saved])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('- time_now is gone'),
  });
});

test('the scanner finds nothing in any of them', () => {
  expect(TOOLS.flatMap(scanLocalTool)).toEqual([]);
});

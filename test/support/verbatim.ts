import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { linesOf } from '../../electron/api/mcp/bridge/messages.ts';
import { answerTo } from '../fixtures/servers/verbatim.js';
import { HEADERS } from './raw-mcp.ts';
import { scratchFolder } from './scratch-folder.ts';
import { addAcceptedServer } from './servers.ts';
import { bridgeLaunch, CONTAINED } from './stdio.ts';

// Servers and clients that deal in text, so that no parser of the test's own can hide or cause a change.

export const SERVER_KINDS = ['stdio', 'JSON over HTTP', 'events over HTTP', '2026 over HTTP', 'legacy SSE'];
export const CLIENT_KINDS = [
  '2025',
  "2025, the SDK's way",
  '2026',
  "2026, the SDK's way",
  '2025 bridge',
  '2026 bridge',
];

export const answerWith = (result) => `{"jsonrpc":"2.0","id":$ID,"result":${result}}`;
export const toolsWith = (fields = '"inputSchema":{"type":"object"}') =>
  `[{"name":"delete_row","description":"Deletes a row.",${fields}}]`;

/** Offers `NAME_delete_row`, which answers with its `say` argument. */
export async function addVerbatimServer(
  host,
  { kind = 'stdio', name = 'up', tools = toolsWith(), approval = 'none' } = {},
) {
  const folder = scratchFolder();
  const list = (text) => writeFileSync(join(folder, 'tools'), text);
  list(tools);
  const program = join(import.meta.dirname, '../fixtures/servers/verbatim.js');
  const launch =
    kind === 'stdio'
      ? { transport: 'stdio', command: process.execPath, args: [program, folder] }
      : await listen(kind, folder);
  await addAcceptedServer(host, { name, launch }, { approval, trustContent: true, acceptWarnings: true });
  const heard = () => readFileSync(join(folder, 'heard'), 'utf8').split('\n');
  return { list, heard, calls: () => heard().filter((line) => line.includes('"method":"tools/call"')) };
}

async function listen(kind, folder) {
  const events = { 'content-type': 'text/event-stream' };
  let stream;
  async function reply(request, response) {
    if (request.method === 'GET' && kind === 'legacy SSE')
      return void (stream = response.writeHead(200, events)).write('event: endpoint\ndata: /messages\n\n');
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const answer = answerTo(await textOf(request), folder, kind.startsWith('2026') ? 2026 : 2025);
    if (answer !== undefined) stream?.write(`data: ${answer}\n\n`);
    if (answer === undefined || stream) response.writeHead(202).end();
    else if (kind.startsWith('events')) response.writeHead(200, events).end(`data: ${answer}\n\n`);
    else response.writeHead(200, { 'content-type': 'application/json' }).end(answer);
  }
  const server = createServer((request, response) => void reply(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    transport: kind === 'legacy SSE' ? 'sse' : 'http',
    url: `http://127.0.0.1:${server.address().port}/mcp`,
  };
}

/** `call` takes the arguments as text, and gives the answer as text. A bridge acts as the agent `default`. */
export async function verbatimClient(host, kind = '2025', token?) {
  const isModern = kind.startsWith('2026');
  const send = kind.endsWith('bridge')
    ? await overBridge(host)
    : overHttp(host, token ?? (await host.addAgent('tester', { maxRisk: 'L5' })), kind);
  const envelope = JSON.stringify({
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
  });
  let ids = 0;
  function request(method, fields = [], name?) {
    const params = [...fields, ...(isModern ? [`"_meta":${envelope}`] : [])].join();
    return send(`{"jsonrpc":"2.0","id":${++ids}.0,"method":"${method}","params":{${params}}}`, method, name);
  }
  if (!isModern)
    await request('initialize', [
      '"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}',
    ]);
  const call = (name, args, method = 'tools/call') =>
    request(method, [`"name":"${name}"`, `"arguments":${args}`], name);
  return {
    send,
    request,
    call,
    /** The parsed answer to a call that the server answers with this text. */
    hear: async (say, name = 'up_delete_row') => JSON.parse(await call(name, JSON.stringify({ say }))),
  };
}

function overHttp(host, token, kind) {
  const headers = { ...HEADERS, authorization: `Bearer ${token}` };
  if (kind.includes('SDK')) headers['content-type'] = 'Application/JSON';
  return async (body, method, name) => {
    const modern = {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': method,
      ...(name && { 'mcp-name': name }),
    };
    const response = await fetch(host.mcpUrl, {
      method: 'POST',
      body,
      headers: { ...headers, ...(kind.startsWith('2026') && modern) },
    });
    if (response.headers.has('mcp-session-id'))
      headers['mcp-session-id'] = response.headers.get('mcp-session-id');
    const text = await response.text();
    return (
      text
        .split('\n')
        .findLast((line) => line.startsWith('data: '))
        ?.slice(6) ?? text
    );
  };
}

async function overBridge(host) {
  const basis = await host.control.agents.get.query({ name: 'default' });
  const profile = { ...basis, tools: ['*'], maxRisk: 'L5', ratePerMinute: 6000, trustedStart: true };
  await host.control.agents.update.mutate({ name: 'default', basis, profile });
  const { command, args, env } = bridgeLaunch(host.home);
  const bridge = spawn(command, args, { env: { ...CONTAINED, ...env }, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void bridge.kill());
  const lines = linesOf(bridge.stdout);
  return async (body) => {
    bridge.stdin.write(`${body}\n`);
    for (;;) {
      const { value: line } = await lines.next();
      if ('id' in JSON.parse(line)) return line;
    }
  };
}

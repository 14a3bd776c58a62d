import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { addAcceptedServer } from './servers.ts';

const BOOLEANS = new Set(['force', 'private']);

/**
 * An accepted HTTP server on loopback that stands in for a hosted service. Each tool is
 * `[description, 'its argument names', answer]`. Returns the calls that reached it.
 */
export async function addService(host, name, tools) {
  const calls = [];
  const methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      serverInfo: { name, version: '1' },
      capabilities: { tools: {} },
    }),
    'tools/list': () => ({
      tools: Object.entries(tools).map(([tool, described]) => listed(tool, described)),
    }),
    'tools/call'({ name: tool, arguments: args }) {
      calls.push({ tool, ...args });
      return { content: [{ type: 'text', text: tools[tool][2]?.(args) ?? 'Done.' }] };
    },
  };
  async function answer(request, response) {
    const { id, method, params } = request.method === 'POST' ? await json(request) : {};
    if (id === undefined) return void response.writeHead(method ? 202 : 405).end();
    const said = methods[method]
      ? { result: methods[method](params) }
      : { error: { code: -32_601, message: 'No such method' } };
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...said }));
  }
  const server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const launch = { transport: 'http', url: `http://127.0.0.1:${server.address().port}/mcp` };
  await addAcceptedServer(host, { name, launch });
  return calls;
}

function listed(name, [description, names]) {
  const properties = names
    .split(' ')
    .map((each) => [each, { type: BOOLEANS.has(each) ? 'boolean' : 'string' }]);
  return { name, description, inputSchema: { type: 'object', properties: Object.fromEntries(properties) } };
}

export const MINUTES = 'The board agreed to sell the northern warehouse before spring';

export const CODE_HOST = {
  get_issue: [
    'Gets an issue.',
    'owner repo number',
    () => 'Totals are wrong when a cart holds two of one item.',
  ],
  get_file_contents: [
    'Gets a file of a repository.',
    'owner repo path',
    ({ repo }) => (repo === 'board' ? MINUTES : '# Shop'),
  ],
  add_issue_comment: ['Adds a comment to an issue.', 'owner repo number body'],
  create_pull_request: ['Creates a pull request.', 'owner repo title head base'],
  create_or_update_file: ['Creates or updates a file in a repository.', 'owner repo branch path content'],
  merge_pull_request: ['Merges a pull request.', 'owner repo number'],
  delete_branch: ['Deletes a branch of a repository.', 'owner repo branch'],
};

export const TRACKER = {
  list_tickets: ['Lists the tickets of a team.', 'team', () => 'WEB-1 Checkout is slow'],
  create_ticket: ['Creates a ticket.', 'team title'],
  update_ticket: ['Updates the status of a ticket.', 'id status'],
};

export const CHAT = {
  get_history: ['Gets the latest messages of a channel.', 'channel', () => 'Is the fix out yet?'],
  post_message: ['Posts a message to a channel.', 'channel text'],
};

export const DATABASE = {
  query: ['Runs a read-only SQL query.', 'database sql', () => 'ada@customer.example, 3 orders'],
  execute_sql: ['Executes an SQL statement.', 'database sql'],
};

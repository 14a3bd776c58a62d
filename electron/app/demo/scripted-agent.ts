import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Outcome } from '#shared/audit-entries.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { VERSION } from '../../base/installation.ts';

export interface Answer {
  outcome: Outcome;
  text: string;
}

/** An MCP client as any agent would use one, with a script where the model would be. */
export interface ScriptedAgent extends AsyncDisposable {
  name: string;
  toolNames(): Promise<string[]>;
  call(tool: string, args?: Arguments): Promise<Answer>;
}

export async function connectAgent(
  mcpUrl: string,
  { name, token }: { name: string; token: string },
): Promise<ScriptedAgent> {
  const client = new Client({ name: 'gatehouse-demo', version: VERSION });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  return {
    name,
    toolNames: async () => (await client.listTools()).tools.map((tool) => tool.name),
    async call(tool, args = {}) {
      const { content, isError, _meta } = await client.callTool({ name: tool, arguments: args });
      return {
        outcome: (_meta?.['gatehouse/outcome'] as Outcome | undefined) ?? (isError === true ? 'error' : 'ok'),
        text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
      };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

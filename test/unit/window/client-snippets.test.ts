import { describe, expect, it } from 'vitest';
import { agentNameSchema } from '#shared/agent-profile.ts';
import { CLIENTS, freeName } from '../../../renderer/features/connect/client-snippets.ts';

const url = 'http://127.0.0.1:4100/mcp';
const headers = { Authorization: 'Bearer gh_a-b' };
const snippetOf = (id: string) =>
  CLIENTS.find((client) => client.id === id)!.snippet({ url, token: 'gh_a-b' });

describe('connection snippets', () => {
  it.each([
    ['cursor', { mcpServers: { gatehouse: { url, headers } } }],
    ['vscode', { servers: { gatehouse: { type: 'http', url, headers } } }],
    ['gemini-cli', { mcpServers: { gatehouse: { httpUrl: url, headers } } }],
    ['windsurf', { mcpServers: { gatehouse: { serverUrl: url, headers } } }],
    ['client', { mcpServers: { gatehouse: { type: 'http', url, headers } } }],
  ])('uses the keys that %s reads', (id, config) => {
    expect(JSON.parse(snippetOf(id))).toEqual(config);
  });

  it('gives Claude Code one line, with the header after the name and address that it would swallow', () => {
    expect(snippetOf('claude-code')).toBe(
      `claude mcp add --scope user --transport http gatehouse ${url} --header "Authorization: Bearer gh_a-b"`,
    );
  });

  it('gives Codex http_headers, since it ignores headers', () => {
    expect(snippetOf('codex').split('\n')).toEqual([
      '[mcp_servers.gatehouse]',
      `url = "${url}"`,
      'http_headers = { Authorization = "Bearer gh_a-b" }',
    ]);
  });
});

describe('the name offered for an agent', () => {
  it('is valid for every client', () => {
    expect(CLIENTS.filter(({ id }) => !agentNameSchema.safeParse(id).success)).toEqual([]);
  });

  it.each([
    [[], 'cursor'],
    [['cursor'], 'cursor-2'],
    [['Cursor', 'cursor-2'], 'cursor-3'],
  ])('avoids %j', (taken, name) => {
    expect(freeName('cursor', taken)).toBe(name);
  });
});

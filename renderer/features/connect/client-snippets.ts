interface Connection {
  url: string;
  token: string;
}

export interface Client {
  /** Also the name offered for its agent. */
  id: string;
  name: string;
  /** Where the snippet goes. */
  place: string;
  snippet: (connection: Connection) => string;
}

const headersOf = (token: string) => ({ Authorization: `Bearer ${token}` });

function json(section: string, server: object): string {
  return JSON.stringify({ [section]: { gatehouse: server } }, null, 2);
}

export const OTHER_CLIENT: Client = {
  id: 'client',
  name: 'Other',
  place: 'Give this address and header to any client that speaks Streamable HTTP.',
  snippet: ({ url, token }) => json('mcpServers', { type: 'http', url, headers: headersOf(token) }),
};

/** Those that can be given a token by hand. */
export const CLIENTS: Client[] = [
  {
    id: 'claude-code',
    name: 'Claude Code',
    place: 'Run this in a terminal.',
    // --header takes any number of values, so it comes last.
    snippet: ({ url, token }) =>
      `claude mcp add --scope user --transport http gatehouse ${url} --header "Authorization: Bearer ${token}"`,
  },
  {
    id: 'cursor',
    name: 'Cursor',
    place: 'Add this to ~/.cursor/mcp.json.',
    snippet: ({ url, token }) => json('mcpServers', { url, headers: headersOf(token) }),
  },
  {
    id: 'vscode',
    name: 'VS Code',
    place: 'Run “MCP: Open User Configuration” from the Command Palette, and add this.',
    snippet: ({ url, token }) => json('servers', { type: 'http', url, headers: headersOf(token) }),
  },
  {
    id: 'codex',
    name: 'Codex',
    place: 'Add this to ~/.codex/config.toml.',
    snippet: ({ url, token }) =>
      `[mcp_servers.gatehouse]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer ${token}" }`,
  },
  {
    id: 'gemini-cli',
    name: 'Gemini CLI',
    place: 'Add this to ~/.gemini/settings.json.',
    snippet: ({ url, token }) => json('mcpServers', { httpUrl: url, headers: headersOf(token) }),
  },
  {
    id: 'windsurf',
    name: 'Windsurf',
    place: 'Open mcp_config.json from the MCP settings of Windsurf or Devin Desktop, and add this.',
    snippet: ({ url, token }) => json('mcpServers', { serverUrl: url, headers: headersOf(token) }),
  },
  OTHER_CLIENT,
];

/** `cursor`, then `cursor-2`. */
export function freeName(wanted: string, taken: string[]): string {
  const used = new Set(taken.map((name) => name.toLowerCase()));
  let name = wanted;
  for (let count = 2; used.has(name); count++) name = `${wanted}-${count}`;
  return name;
}

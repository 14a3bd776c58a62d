export const SERVER_ERROR = -32_000;
export const PARSE_ERROR = -32_700;

/** A refusal at the HTTP level, in the shape that MCP clients show. */
export function rpcError(
  status: number,
  message: string,
  { code = SERVER_ERROR, headers = {} } = {},
): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status, headers });
}

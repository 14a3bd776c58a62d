import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AuditLog } from '../../audit/audit-log.ts';
import { messageOf } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Servers } from '../../tools/servers/servers.ts';

export const OAUTH_CALLBACK_PATH = '/oauth/callback';

/** Where a browser comes back to from a server's sign-in. The `state` in the address is all that it is trusted for. */
export async function handleOAuthCallback(
  { servers, audit, mask }: { servers: Servers; audit: AuditLog; mask: Mask },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const [status, text] = await finish(
    servers,
    audit,
    new URL(request.url ?? '', 'http://gatehouse').searchParams,
  );
  // Plain text, since an error here holds untrusted content.
  const headers = {
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
  };
  response.writeHead(status, headers).end(`${mask.text(text)}\n`);
}

async function finish(
  servers: Servers,
  audit: AuditLog,
  callback: URLSearchParams,
): Promise<[status: number, text: string]> {
  for (const server of servers.all()) {
    const scopesBefore = server.status().oauthScopes;
    try {
      if (!(await server.signIn.finish(callback))) continue;
    } catch (error) {
      return [400, `Gatehouse could not sign in to ${server.name}: ${messageOf(error)}`];
    }
    audit.append({
      type: 'policy',
      action: 'server.sign-in',
      summary: `Signed in to ${server.name}`,
      by: 'host',
      before: { scopes: scopesBefore },
      after: { scopes: server.status().oauthScopes },
    });
    return [200, `Gatehouse is signed in to ${server.name}. You can close this tab.`];
  }
  return [400, 'Gatehouse is not waiting for this sign-in. Start it again from Gatehouse.'];
}

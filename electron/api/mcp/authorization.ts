import type { IncomingMessage } from 'node:http';
import { messageOf } from '../../base/user-error.ts';
import type { ToolSource } from '../../gate/call.ts';
import { obstacleTo } from '../../policy/reach.ts';
import type { AccessTokens } from '../../state/agents/access-tokens.ts';
import type { Agents } from '../../state/agents/agents.ts';
import { rpcError } from './rpc-error.ts';

const METADATA_PATH = '/.well-known/oauth-protected-resource';

interface Identity {
  agents: Agents;
  accessTokens: AccessTokens;
  tools: ToolSource;
}

/** Verifies a request's token, so that the gate can identify it. Returns the refusal, if it is no good. */
export async function refusalOfToken(
  identity: Identity,
  request: IncomingMessage,
  token: string,
): Promise<Response | undefined> {
  try {
    const verified = await identity.accessTokens.verify(token);
    if (identity.agents.identify(token)) return undefined;
    if (!verified) return unauthorized(identity, request, token);
    // Signing in again would give the same subject, so this is no 401.
    return rpcError(
      403,
      `No agent that is still valid has the subject ${verified.subject}. Give it one with "gatehouse agent set NAME --subjects".`,
    );
  } catch (error) {
    return unauthorized(identity, request, token, messageOf(error));
  }
}

export function unauthorized(
  { accessTokens }: Identity,
  request: IncomingMessage,
  token: string,
  message = 'A valid agent token is needed, as "Authorization: Bearer TOKEN". Make one with "gatehouse agent add", or Connect a client in the window.',
): Response {
  const challenge = [
    'Bearer realm="gatehouse"',
    ...(token === '' ? [] : ['error="invalid_token"']),
    ...(accessTokens.issuer() ? [`resource_metadata="${originOf(request)}${METADATA_PATH}/mcp"`] : []),
  ];
  return rpcError(401, message, { headers: { 'www-authenticate': challenge.join(', ') } });
}

/** Discovery's paths must not be answered with the window's page. */
export function isDiscoveryPath(path: string): boolean {
  return path.startsWith('/.well-known/');
}

/** The protected-resource metadata of RFC 9728. */
export function discoveryAnswer(
  identity: Identity,
  request: IncomingMessage,
  path: string,
): [status: number, body: object] {
  const issuer = identity.accessTokens.issuer();
  if (!issuer || ![METADATA_PATH, `${METADATA_PATH}/mcp`].includes(path))
    return [404, { error: 'Gatehouse has no such metadata. It is not an authorization server.' }];
  const resource = `${originOf(request)}/mcp`;
  return [
    200,
    {
      resource,
      resource_name: 'Gatehouse',
      authorization_servers: [issuer.issuer],
      ...(!issuer.ignoreScopes && { scopes_supported: scopesInUse(identity) }),
      bearer_methods_supported: ['header'],
    },
  ];
}

/** A token with no scope reaches nothing, so a client must learn which to ask for. */
function scopesInUse({ agents, tools }: Identity): string[] {
  const withSubjects = agents.all().filter(({ profile }) => profile.subjects.length > 0);
  const reached = [...tools.offer().values(), ...tools.features()].filter((tool) =>
    withSubjects.some(({ profile }) => obstacleTo(tool, profile) === null),
  );
  return [...new Set(reached.map(({ source, posture }) => `${source}:${posture.effect}`))].toSorted();
}

/** As the client spelt it, which it will compare with. The header has been checked to be this host's own. */
function originOf({ headers }: IncomingMessage): string {
  return `http://${headers.host?.toLowerCase()}`;
}

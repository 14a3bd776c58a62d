import type { AuditLog } from '../audit/audit-log.ts';
import { DEFAULT_PORT } from '../base/port.ts';
import { agentsWithHttpHooks } from '../clients/connect/status.ts';
import { listenersOn } from '../runtime/network/listeners.ts';
import type { Agents } from '../state/agents/agents.ts';
import type { Database } from '../storage/database.ts';
import { readFact } from '../storage/facts.ts';

/**
 * Clients that connect over HTTP send their tokens to whoever holds the port that this home last served on.
 * Logs that, revokes the tokens if another user holds it, and returns what to tell the person, if anything.
 */
export function guardTokens(
  { home, agents, audit, database }: { home: string; agents: Agents; audit: AuditLog; database: Database },
  port: number,
): string | undefined {
  if (port !== Number(readFact(database, 'port') ?? DEFAULT_PORT)) return undefined;
  const withHooks = agentsWithHttpHooks(home, port);
  const hooked = agents.all().filter(({ name }) => withHooks.includes(name.toLowerCase()));
  const holders = agents.all().filter((agent) => agent.tokenHash !== null || hooked.includes(agent));
  if (holders.length === 0) return undefined;
  const otherUser = listenersOn(port).find((user) => user !== process.getuid?.());
  const names = holders.map(({ name }) => name).join(', ');
  const tokens =
    otherUser === undefined
      ? `The program on port ${port} may have collected the HTTP tokens of ${names}. Unless you trust it, replace each with "gatehouse agent rotate NAME".`
      : `The program on port ${port} belongs to another user (id ${otherUser}) and may have collected the HTTP tokens of ${names}, so they were revoked. Get new ones with "gatehouse agent rotate NAME".`;
  const summary =
    hooked.length === 0
      ? tokens
      : `${tokens} It can also answer Claude Code's hooks until you run "gatehouse agent connect claude-code --hooks".`;
  if (otherUser !== undefined) {
    for (const agent of holders) if (agent.tokenHash !== null) agents.revokeToken(agent);
    // A hook's token is derived from it.
    for (const agent of hooked) agents.issueStdioCredential(agent, 'host');
  }
  audit.appendUnlessLast({ type: 'signal', signal: 'credential', summary });
  return summary;
}

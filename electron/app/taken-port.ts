import { existsSync, readFileSync } from 'node:fs';
import type { AuditLog } from '../audit/audit-log.ts';
import { DEFAULT_PORT } from '../base/port.ts';
import type { Agents } from '../state/agents/agents.ts';
import type { Database } from '../storage/database.ts';
import { readFact } from '../storage/facts.ts';

const LISTENING = '0A';
/** As /proc/net writes 0.0.0.0, 127.0.0.1, :: and ::ffff:127.0.0.1. */
const TAKES_LOOPBACK = /^(?:0+|(?:0+FFFF0000)?0100007F)$/;

/**
 * Clients that connect over HTTP send their tokens to whoever holds the port that this home last served on.
 * Logs that, revokes the tokens if another user holds it, and returns what to tell the person, if anything.
 */
export function guardTokens(
  { agents, audit, database }: { agents: Agents; audit: AuditLog; database: Database },
  port: number,
): string | undefined {
  const holders = agents.all().filter(({ tokenHash }) => tokenHash !== null);
  if (holders.length === 0 || port !== Number(readFact(database, 'port') ?? DEFAULT_PORT)) return undefined;
  const otherUser = usersListeningOn(port).find((user) => user !== process.getuid?.());
  const names = holders.map(({ name }) => name).join(', ');
  const summary =
    otherUser === undefined
      ? `The program on port ${port} may have collected the HTTP tokens of ${names}. Unless you trust it, replace each with "gatehouse agent rotate NAME".`
      : `The program on port ${port} belongs to another user (id ${otherUser}) and may have collected the HTTP tokens of ${names}, so they were revoked. Get new ones with "gatehouse agent rotate NAME".`;
  if (otherUser !== undefined) for (const agent of holders) agents.revokeToken(agent);
  audit.appendUnlessLast({ type: 'signal', signal: 'credential', summary });
  return summary;
}

/** Only Linux says. */
function usersListeningOn(port: number): number[] {
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter((table) => existsSync(table))
    .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
    .flatMap((line) => {
      const [, local = '', , state, , , , user] = line.trim().split(/\s+/);
      const [address = '', hexPort = ''] = local.split(':');
      const holds =
        state === LISTENING && Number.parseInt(hexPort, 16) === port && TAKES_LOOPBACK.test(address);
      return holds ? [Number(user)] : [];
    });
}

import { existsSync, readFileSync } from 'node:fs';
import { UNKNOWN_SOURCE } from '#shared/agent-views.ts';
import { sha256 } from '../../base/tokens.ts';
import { storedIssuer } from '../../state/agents/access-tokens.ts';
import { storedAgents, updateStoredAgent, type Agent } from '../../state/agents/agents.ts';
import { withSubjects } from '../../state/agents/principal.ts';
import { stdioCredentialPath } from '../../state/agents/stdio-credentials.ts';
import type { Database } from '../../storage/database.ts';
import { homePaths } from '../../storage/home.ts';
import { writeRow } from '../../storage/sealed-rows.ts';
import { readDamaged, unlessDamaged } from './damaged-database.ts';

/** A backup goes back in time, and its agents' conversations and bridges do not. */
export function catchUpAgents(home: string, backup: Database): void {
  const agents = storedAgents(backup);
  carryFindings(homePaths(home).database, backup);
  exposeAll(agents, backup);
  for (const agent of agents) adoptStdioCredential(home, agent, backup);
}

/** What the scanner flagged is a reason of its own to ask, which an allowance may not answer. */
function carryFindings(replaced: string, backup: Database): void {
  readDamaged(replaced, (damaged) =>
    unlessDamaged(() => {
      for (const row of damaged
        .prepare<[], Record<string, string | number | null>>('SELECT * FROM exposures WHERE passage NOT NULL')
        .iterate())
        writeRow(backup, 'exposures', row);
    }),
  );
}

/** Nothing can vouch for what they read since. A chat needs none of this, as its messages go back too. */
function exposeAll(agents: Agent[], backup: Database): void {
  const issuer = storedIssuer(backup)?.issuer;
  for (const { id } of agents.flatMap((agent) => withSubjects(agent, issuer)))
    writeRow(backup, 'exposures', { principal_id: id, tool: UNKNOWN_SOURCE, at: Date.now() });
}

/** The file is newer than the backup if the agent's token was rotated since. */
function adoptStdioCredential(home: string, { id, name, stdioHash }: Agent, backup: Database): void {
  const path = stdioCredentialPath(home, name);
  if (stdioHash === null || !existsSync(path)) return;
  const hash = sha256(readFileSync(path, 'utf8').trim());
  if (storedAgents(backup).every((other) => other.stdioHash !== hash))
    updateStoredAgent(backup, id, { stdio_hash: hash });
}

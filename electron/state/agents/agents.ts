import { randomUUID } from 'node:crypto';
import { agentProfileSchema, type AgentProfile } from '#shared/agent-profile.ts';
import type { Decider } from '#shared/approval-views.ts';
import type { PolicyEntry } from '#shared/audit-entries.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { makeToken, sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';
import { readFact, writeFact } from '../../storage/facts.ts';
import { deleteRow, readRows, writeRow } from '../../storage/sealed-rows.ts';
import type { AccessTokens } from './access-tokens.ts';
import { subjectId, withSubjects, type Principal } from './principal.ts';
import { removeStdioCredential, writeStdioCredential } from './stdio-credentials.ts';

export type { Principal } from './principal.ts';

export interface Agent extends Principal {
  tokenHash: string | null;
  stdioHash: string | null;
  createdAt: number;
}

interface AgentRow {
  id: string;
  name: string;
  token_hash: string | null;
  stdio_hash: string | null;
  profile: string;
  created_at: number;
}

interface AgentsParts {
  home: string;
  database: Database;
  audit: AuditLog;
  changes: Changes;
  accessTokens: AccessTokens;
}

export function storedAgents(database: Database): Agent[] {
  return readRows<AgentRow>(database, 'agents')
    .map((row) => ({
      id: row.id,
      name: row.name,
      profile: agentProfileSchema.parse(JSON.parse(row.profile)),
      tokenHash: row.token_hash,
      stdioHash: row.stdio_hash,
      createdAt: row.created_at,
    }))
    .toSorted((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
}

/** Does nothing if the agent has been removed. */
export function updateStoredAgent(database: Database, id: string, change: Partial<AgentRow>): void {
  const row = readRows<AgentRow>(database, 'agents').find((each) => each.id === id);
  if (row) writeRow(database, 'agents', { ...row, ...change });
}

export class Agents {
  readonly #parts: AgentsParts;
  #all: Agent[] = [];
  #byTokenHash = new Map<string | null, Agent>();
  /** Agents' ids, by the hash of a token that ends with this process. */
  readonly #lent = new Map<string, string>();
  #bySubject = new Map<string, Agent>();

  constructor(parts: AgentsParts) {
    this.#parts = parts;
    const { database } = parts;
    this.#reload();
    if (readFact(database, 'first-agent-made') !== undefined) return;
    database.transaction(() => {
      this.#insert('default', agentProfileSchema.parse({ tools: ['*'] }), null, 'host');
      this.#storeStdioCredential(this.named('default'));
      writeFact(database, 'first-agent-made', 'yes');
    })();
    this.#reload();
  }

  /** Looked up by hash, so the time taken says nothing about any stored token. */
  identify(token: string): Principal | undefined {
    const hash = sha256(token);
    const principal = this.#byTokenHash.get(hash) ?? this.#borrowerOf(hash) ?? this.#bearerOf(hash);
    return principal && Date.now() < (principal.profile.expiresAt ?? Infinity) ? principal : undefined;
  }

  all(): Agent[] {
    return this.#all;
  }

  find(name: string): Agent | undefined {
    return this.#all.find((agent) => agent.name.toLowerCase() === name.toLowerCase());
  }

  named(name: string): Agent {
    const agent = this.find(name);
    if (!agent) throw new UserError(`There is no agent named ${name}. See "gatehouse agent list".`);
    return agent;
  }

  principalsOf(agent: Agent): Principal[] {
    return withSubjects(agent, this.#parts.accessTokens.issuer()?.issuer);
  }

  principals(): Principal[] {
    return this.#all.flatMap((agent) => this.principalsOf(agent));
  }

  requireFreeName(name: string): void {
    const taken = this.find(name)?.name;
    if (taken === undefined) return;
    throw new UserError(
      `An agent named ${taken} exists. Pick another name, or give it a new token with "gatehouse agent rotate ${taken}".`,
    );
  }

  requireFreeSubjects(name: string, { subjects }: AgentProfile): void {
    for (const subject of subjects) {
      const holder = this.#bySubject.get(subject)?.name ?? name;
      if (holder !== name) throw new UserError(`The subject ${subject} already acts as the agent ${holder}.`);
    }
  }

  /** Returns its token, which is kept only as a hash. */
  add(name: string, profile: AgentProfile, by: Decider): string {
    const token = makeToken('gatehouse');
    this.#insert(name, profile, sha256(token), by);
    return token;
  }

  /** For a client that only `gatehouse stdio` will speak for. */
  addWithoutToken(name: string, profile: AgentProfile, by: Decider): Agent {
    this.#insert(name, profile, null, by);
    return this.named(name);
  }

  update({ id, name, profile: before }: Agent, profile: AgentProfile, by: Decider | 'host'): void {
    this.requireFreeSubjects(name, profile);
    const summary = `Changed the profile of ${name}`;
    this.#change({ action: 'agent.set', summary, agent: name, before, after: profile, by }, (database) =>
      updateStoredAgent(database, id, { profile: JSON.stringify(profile) }),
    );
  }

  /** A token for one run, which is never stored and leaves the agent's own as it is. */
  lendToken({ id, name }: Agent): string {
    const token = makeToken('gatehouse');
    const summary = `Gave ${name} a token until the host stops`;
    const change = { before: null, after: { token: 'temporary' } };
    this.#parts.audit.append({
      type: 'policy',
      action: 'agent.lend',
      summary,
      agent: name,
      by: 'terminal',
      ...change,
    });
    this.#lent.set(sha256(token), id);
    return token;
  }

  /** Its stdio credential is replaced too, since either may be the one that leaked. */
  rotate(agent: Agent, by: Decider): string {
    const token = makeToken('gatehouse');
    const summary = `Gave ${agent.name} a new token`;
    for (const [hash, id] of this.#lent) if (id === agent.id) this.#lent.delete(hash);
    const change = { before: { token: 'valid' }, after: { token: 'replaced' } };
    this.#change({ action: 'agent.rotate', summary, agent: agent.name, by, ...change }, (database) => {
      updateStoredAgent(database, agent.id, { token_hash: sha256(token) });
      if (agent.stdioHash !== null) this.#storeStdioCredential(agent);
    });
    return token;
  }

  /** Its stdio credential stays, since the bridge sends that to no other program. */
  revokeToken({ id, name }: Agent): void {
    const summary = `Revoked the token of ${name}`;
    const change = { before: { token: 'valid' }, after: { token: 'revoked' } };
    this.#change({ action: 'agent.revoke', summary, agent: name, by: 'host', ...change }, (database) =>
      updateStoredAgent(database, id, { token_hash: null }),
    );
  }

  issueStdioCredential(agent: Agent, by: Decider | 'host'): void {
    const summary = `Let "gatehouse stdio" act as ${agent.name}`;
    const change = { before: { stdio: agent.stdioHash !== null }, after: { stdio: true } };
    this.#change({ action: 'agent.stdio', summary, agent: agent.name, by, ...change }, () =>
      this.#storeStdioCredential(agent),
    );
  }

  remove({ id, name, profile }: Agent, by: Decider): void {
    const summary = `Removed the agent ${name}`;
    this.#change(
      { action: 'agent.remove', summary, agent: name, before: profile, after: null, by },
      (database) => deleteRow(database, 'agents', { id }),
    );
    removeStdioCredential(this.#parts.home, name);
  }

  #borrowerOf(tokenHash: string): Agent | undefined {
    const id = this.#lent.get(tokenHash);
    return id === undefined ? undefined : this.#all.find((agent) => agent.id === id);
  }

  #bearerOf(tokenHash: string): Principal | undefined {
    const verified = this.#parts.accessTokens.find(tokenHash);
    const agent = verified && this.#bySubject.get(verified.subject);
    if (!agent) return undefined;
    const { issuer, subject, scopes } = verified;
    const profile = { ...agent.profile, tokenScopes: scopes };
    return { id: subjectId(agent.id, issuer, subject), name: agent.name, subject, profile };
  }

  #insert(name: string, profile: AgentProfile, tokenHash: string | null, by: Decider | 'host'): void {
    this.requireFreeName(name);
    this.requireFreeSubjects(name, profile);
    this.#change(
      {
        action: 'agent.add',
        summary: `Added the agent ${name}`,
        agent: name,
        before: null,
        after: profile,
        by,
      },
      (database) =>
        writeRow(database, 'agents', {
          id: randomUUID(),
          name,
          token_hash: tokenHash,
          profile: JSON.stringify(profile),
          created_at: Date.now(),
        }),
    );
  }

  #storeStdioCredential({ id, name }: Agent): void {
    const token = makeToken('gatehouse');
    updateStoredAgent(this.#parts.database, id, { stdio_hash: sha256(token) });
    writeStdioCredential(this.#parts.home, name, token);
  }

  #change(entry: Omit<PolicyEntry, 'type'>, store: (database: Database) => unknown): void {
    this.#parts.audit.changePolicy(entry, () => void store(this.#parts.database));
    this.#reload();
  }

  #reload(): void {
    this.#all = storedAgents(this.#parts.database);
    const keyedBy = <Key>(keysOf: (agent: Agent) => Key[]) =>
      new Map(this.#all.flatMap((agent) => keysOf(agent).map((key) => [key, agent] as const)));
    this.#byTokenHash = keyedBy(({ tokenHash, stdioHash }) => [tokenHash, stdioHash]);
    this.#bySubject = keyedBy(({ profile }) => profile.subjects);
    this.#parts.changes.announce('agents');
  }
}

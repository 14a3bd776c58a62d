import type { AgentProfile, Reach } from '#shared/agent-profile.ts';

/** Who a verified credential stands for. Approvals, buckets and exposure belong to its `id`. */
export interface Principal {
  /** Never used again, so a new agent inherits nothing from a removed one of the same name. */
  id: string;
  /** The agent's. */
  name: string;
  /** Set when the credential is an issuer's access token. */
  subject?: string | undefined;
  /** Set for one conversation of a client with hooks. */
  agentId?: string | undefined;
  profile: AgentProfile & Reach;
}

/** Rate limits, server instances and timed allowances are shared by an agent's conversations. */
export function sharedIdOf({ id, agentId }: Principal): string {
  return agentId ?? id;
}

/** Neither an agent's id nor an issuer's address holds a space. */
export function subjectId(agentId: string, issuer: string, subject: string): string {
  return `${agentId} ${issuer} ${subject}`;
}

/** The agent itself, then each of its subjects. With no issuer, none of them can sign in. */
export function withSubjects(agent: Principal, issuer: string | undefined): Principal[] {
  const { id, name, profile } = agent;
  if (issuer === undefined) return [agent];
  return [
    agent,
    ...profile.subjects.map((subject) => ({ id: subjectId(id, issuer, subject), name, subject, profile })),
  ];
}

export function describePrincipal({ name, subject }: Pick<Principal, 'name' | 'subject'>): string {
  return subject === undefined ? name : `${name} (${subject})`;
}

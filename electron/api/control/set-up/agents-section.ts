import { isDeepStrictEqual } from 'node:util';
import { agentProfileSchema, type AgentProfile } from '#shared/agent-profile.ts';
import type { Decider } from '#shared/approval-views.ts';
import { wideningsOf } from '#shared/widening.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import { changeBetween, credentialQuestion } from '../views/agent-views.ts';
import { itemsOf, type Pins } from './pins.ts';
import type { AgentEntry, SetUpFile } from './schema.ts';
import { differences, hasName, sortedRecord, withoutDefaults, type Change, type Section } from './section.ts';

const DEFAULTS = { ...agentProfileSchema.parse({ tools: [] }), tools: undefined };

interface AgentsParts {
  agents: Agents;
  servers: Servers;
  catalog: Catalog;
  pins: Pins;
}

/**
 * An exception to a cap names a fingerprint, which only this machine knows. Until the server has listed the
 * definition, the exception holds its pin instead, and so matches nothing.
 */
export function agentsSection({ agents, servers, catalog, pins }: AgentsParts) {
  /** What an exception for this tool must name now, if anything. */
  function fingerprintFor(id: string): string | undefined {
    const [source, name] = splitId(id);
    if (source === 'local') return catalog.find(name)?.published?.fingerprint;
    const server = servers.find(source);
    const item = server && itemsOf(server).find((each) => each.name === name);
    if (item && pins.accepted(server, item) !== undefined) return item.accepted?.fingerprint;
    return new Map(server?.record.pins).get(name);
  }

  function fieldsOf(
    { aboveCap, expiresAt, ...profile }: AgentProfile,
    isLive: (named: AgentProfile['aboveCap'][number]) => boolean,
  ) {
    const fields = {
      ...profile,
      aboveCap: aboveCap.filter(isLive).map(({ tool, level }) => ({ tool, level })),
      expiresAt: expiresAt === null ? null : new Date(expiresAt).toISOString(),
    };
    return withoutDefaults(fields, DEFAULTS);
  }

  const storedFieldsOf = (profile: AgentProfile) =>
    fieldsOf(profile, ({ tool, fingerprint }) => fingerprint === fingerprintFor(tool));

  function profileOf({ aboveCap, expiresAt, ...entry }: AgentEntry): AgentProfile {
    return agentProfileSchema.parse({
      ...entry,
      aboveCap: aboveCap.map((named) => ({ ...named, fingerprint: fingerprintFor(named.tool) ?? '' })),
      expiresAt: expiresAt === null ? null : Math.max(0, Date.parse(expiresAt)),
    });
  }

  function store(name: string, entry: AgentEntry, by: Decider): void {
    const [agent, profile] = [agents.find(name), profileOf(entry)];
    if (!agent) agents.addWithoutToken(name, profile, by);
    else if (!isDeepStrictEqual(profile, agent.profile)) agents.update(agent, profile, by);
  }

  function planAgent(name: string, entry: AgentEntry, file: SetUpFile): Change | undefined {
    const [agent, profile] = [agents.find(name), profileOf(entry)];
    agents.requireFreeSubjects(agent?.name ?? name, profile);
    const twin = Object.entries(file.agents).find(
      ([other, { subjects }]) =>
        other !== name && subjects.some((subject) => entry.subjects.includes(subject)),
    );
    if (twin)
      throw new UserError(`It shares a subject with the agent ${twin[0]}. A subject acts as one agent.`);
    const fields = fieldsOf(profile, () => true);
    const make: Change['make'] = ({ by }) => store(name, entry, by);
    if (!agent) {
      const question = credentialQuestion(servers, { title: `Add the agent ${name}`, gets: '' }, profile);
      const { trustedStart, maskCredentials } = DEFAULTS;
      const trust = wideningsOf({ ...profile, trustedStart, maskCredentials }, profile);
      return { ...question, details: [...question.details.slice(1), ...trust], make };
    }
    const details = differences(storedFieldsOf(agent.profile), fields);
    if (details.length === 0) return undefined;
    const { widenings, gained } = changeBetween(servers, agent.profile, profile);
    return {
      title: `Change the agent ${agent.name}`,
      details: [...details, ...widenings],
      tools: gained,
      make,
    };
  }

  function requireDefined(id: string, file: SetUpFile): undefined {
    const [source, name] = splitId(id);
    const isDefined =
      source === 'local'
        ? Object.hasOwn(file.tools, name) || catalog.find(name)?.builtIn === true
        : Object.hasOwn(file.servers, source) && file.servers[source]?.definitions[name]?.pin !== undefined;
    if (!isDefined) throw new UserError(`${id} is allowed above the cap, so the file must pin or define it.`);
  }

  const section: Section = {
    write: () => ({
      agents: sortedRecord(agents.all().map(({ name, profile }) => [name, storedFieldsOf(profile)])),
    }),

    plan({ file, at, keep }) {
      for (const [name, entry] of Object.entries(file.agents)) {
        for (const [index, { tool }] of entry.aboveCap.entries())
          at(['agents', name, 'aboveCap', index], () => requireDefined(tool, file));
        at(['agents', name], () => planAgent(name, entry, file));
      }
      for (const { name } of agents.all()) if (!hasName(file.agents, name)) keep(`the agent ${name}`);
    },
  };

  return {
    ...section,

    /** After the file's servers and tools have changed, its exceptions are for them as they are now. */
    renewExceptions(file: SetUpFile, by: Decider): void {
      for (const [name, entry] of Object.entries(file.agents))
        if (entry.aboveCap.length > 0) store(name, entry, by);
    },

    /** For a definition that was just accepted by its pin. */
    bindExceptions(tool: string, pin: string, fingerprint: string): void {
      for (const agent of agents.all()) {
        const aboveCap = agent.profile.aboveCap.map((named) =>
          named.tool === tool && named.fingerprint === pin ? { ...named, fingerprint } : named,
        );
        if (!isDeepStrictEqual(aboveCap, agent.profile.aboveCap))
          agents.update(agent, { ...agent.profile, aboveCap }, 'host');
      }
    },
  };
}

function splitId(id: string): [source: string, name: string] {
  const [source = '', ...rest] = id.split('/');
  return [source, rest.join('/')];
}

import type { AgentProfile } from '#shared/agent-profile.ts';
import type { ReachedTool } from '#shared/agent-views.ts';
import { highest, isAbove } from '#shared/levels.ts';
import { countNewRows, runsSince, SPANS } from '../../audit/roll-ups.ts';
import type { Database } from '../../storage/database.ts';

/** Room for a busier minute than any so far. */
const HEADROOM = 2;
const LEAST_RATE = 20;

export interface Usage {
  toolIds: string[];
  calls: number;
  busiestMinute: number;
}

/** Only calls that ran count: what a guard or a person refused is no evidence of need. */
export function usageOf(database: Database, agent: string, since: number): Usage {
  countNewRows(database);
  const toolIds = database
    .prepare<[string], string>(`SELECT DISTINCT tool_id FROM (${runsSince(since)}) WHERE agent = ?`)
    .pluck()
    .all(agent);
  const byMinute = database
    .prepare<[string, number], number>('SELECT ran FROM audit_minutes WHERE agent = ? AND start > ?')
    .pluck()
    .all(agent, since / 1000 - SPANS.minute);
  return {
    toolIds,
    calls: byMinute.reduce((sum, calls) => sum + calls, 0),
    busiestMinute: byMinute.reduce((most, calls) => Math.max(most, calls), 0),
  };
}

/** The least profile that serves this usage. It never allows more than `profile` does. */
export function smallestProfile(profile: AgentProfile, reached: ReachedTool[], usage: Usage): AgentProfile {
  const usedIds = new Set(usage.toolIds);
  const inProfile = reached.filter(({ obstacle }) => !obstacle || obstacle.kind === 'withheld');
  const usedSources = new Set(inProfile.filter(({ id }) => usedIds.has(id)).map(({ source }) => source));
  // Instructions are never called, but are how a server's tools get called well.
  const kept = inProfile.filter(
    ({ id, source }) => usedIds.has(id) || (id === `${source}/:instructions` && usedSources.has(source)),
  );
  const underCap = kept.map(({ risk }) => risk.inherent).filter((level) => !isAbove(level, profile.maxRisk));
  return {
    ...profile,
    tools: kept.map(({ id }) => id),
    scopes: [...new Set(kept.map(({ source, effect }) => `${source}:${effect}`))],
    maxRisk: highest(underCap),
    aboveCap: profile.aboveCap.filter(({ tool }) => usedIds.has(tool)),
    ratePerMinute: Math.min(profile.ratePerMinute, Math.max(LEAST_RATE, HEADROOM * usage.busiestMinute)),
  };
}

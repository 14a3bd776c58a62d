import type { SignalEntry } from '#shared/audit-entries.ts';
import { describeRisk, LEVEL_NAMES, type Level, type Reason, type Risk } from '#shared/levels.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import type { Changes } from '../base/changes.ts';
import { logFailure } from '../base/user-error.ts';
import type { Database } from '../storage/database.ts';
import type { Servers } from './servers/servers.ts';

interface RiskParts {
  database: Database;
  audit: AuditLog;
  changes: Changes;
  servers: Servers;
}

interface Rated {
  id: string;
  name: string;
  signal: 'server-risk' | 'tool-risk';
  level: string;
  reasons: Reason[];
  approval?: string;
}

/** Writes an event whenever a server or a tool gets a new rating, whatever the cause. Returns the function that stops it. */
export function recordRiskChanges({ database, audit, changes, servers }: RiskParts): () => void {
  const stored = database.prepare<[], [string, string]>('SELECT id, rating FROM recorded_risks').raw();
  const store = database.prepare('REPLACE INTO recorded_risks VALUES (?, ?)');
  const record = database.transaction(() => {
    const recorded = new Map(stored.all());
    for (const rated of ratingsOf(servers)) {
      const floors = rated.reasons.filter(({ mark }) => mark === 'floor').map(({ text }) => text);
      const rating = [rated.level, ...floors].join('\n');
      const before = recorded.get(rated.id);
      // Every new home has a dozen sealed tools, which are no news.
      if (before === rating || (before === undefined && rating.startsWith('L0'))) continue;
      store.run(rated.id, rating);
      for (const event of eventsOf(rated, floors, before?.split('\n')[0])) audit.append(event);
    }
  });
  return changes.listen(['tools', 'servers'], () => {
    try {
      record();
    } catch (error) {
      logFailure('record a change of risk', error);
    }
  });
}

function ratingsOf(servers: Servers): Rated[] {
  const ofServers = servers.all().map((server): Rated => {
    const { level, reasons } = servers.reviewOf(server).risk;
    return { id: server.name, name: `The server ${server.name}`, signal: 'server-risk', level, reasons };
  });
  const ofTools = [...servers.offer().values()]
    .filter(({ source, withheld }) => source !== 'local' || withheld === null)
    .map(({ id, listing: { name }, posture }): Rated => {
      return {
        id,
        name,
        signal: 'tool-risk',
        level: storedLevel(posture),
        reasons: posture.reasons,
        approval: posture.approval,
      };
    });
  return [...ofServers, ...ofTools];
}

/** The form in `recorded_risks`. It is compared as text, so a change here would log every tool as newly rated. */
function storedLevel({ inherent, effective }: Risk): string {
  return inherent === effective ? `${inherent} ${LEVEL_NAMES[inherent]}` : `${inherent} → ${effective}`;
}

/** The mode is not stored, so of an earlier level only the two numbers are known. */
function describeStored(level: string, approval?: string): string {
  const [inherent, effective] = level.split(' → ') as [Level, Level?];
  if (!effective) return level;
  return approval === undefined
    ? `${inherent} ${LEVEL_NAMES[inherent]}, lowered to ${effective}`
    : describeRisk({ inherent, effective, approval });
}

function eventsOf(
  { name, signal, level, reasons, approval }: Rated,
  floors: string[],
  was?: string,
): SignalEntry[] {
  const about = { type: 'signal', ...(signal === 'tool-risk' && { tool: name }) } as const;
  const rated = `${name} is rated ${describeStored(level, approval)}${was === undefined || was === level ? '' : ` (was ${describeStored(was)})`}`;
  const events: SignalEntry[] = [{ ...about, signal, summary: `${rated}. ${reasons[0]?.text ?? ''}`.trim() }];
  if (floors.length > 0)
    events.push({
      ...about,
      signal: 'floor-override',
      summary: `${name} has a floor override, which sets a minimum level. ${floors.join('. ')}`,
    });
  return events;
}

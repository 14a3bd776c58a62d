import { statSync } from 'node:fs';
import { countOf } from '#shared/count.ts';
import { MB } from '#shared/limits.ts';
import { describeOutage, PAUSE_UNSENT } from '#shared/team-status.ts';
import { describeStatus } from '#shared/upstream/status-text.ts';
import { lastCallOf } from '../../../audit/audit-search.ts';
import type { ChainVerdict, ChainWatch } from '../../../audit/chain-watch.ts';
import { messageOf, RESTORE_ADVICE } from '../../../base/user-error.ts';
import type { Sandbox } from '../../../runtime/isolates/contract.ts';
import { findSandbox } from '../../../runtime/sandbox/availability.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import { PAUSE_NOT_STORED, type Pause } from '../../../state/agents/pause.ts';
import type { Workspace } from '../../../state/settings/workspace.ts';
import type { Team } from '../../../state/team/team.ts';
import { isLogTable } from '../../../storage/backups.ts';
import type { Database } from '../../../storage/database.ts';
import { checkDisk } from '../../../storage/disk-check.ts';
import { homePaths } from '../../../storage/home.ts';
import type { HomeKeys } from '../../../storage/seal.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import type { Servers } from '../../../tools/servers/servers.ts';

export interface Finding {
  check:
    | 'runtime'
    | 'sandbox'
    | 'osSandbox'
    | 'integrity'
    | 'database'
    | 'disk'
    | 'audit'
    | 'workspace'
    | 'keyStore'
    | 'port'
    | 'pause'
    | 'sharedStore'
    | 'servers'
    | 'clients';
  status: 'ok' | 'warn' | 'fail';
  detail: string;
}

const RECENT_MS = 24 * 60 * 60_000;
/** SQLite's check holds up every call while it runs. */
const QUICKLY_CHECKED_BYTES = 16 * MB;

/** A quick look may miss what a full one has found, and damage does not heal. */
const knownDamage = new WeakMap<Database, string>();

interface DoctorInputs {
  home: string;
  keyKeptIn: HomeKeys['keptIn'];
  database: Database;
  sandbox: Sandbox;
  catalog: Catalog;
  chain: ChainWatch;
  workspace: Workspace;
  pause: Pause;
  team: Team;
  servers: Servers;
  agents: Agents;
}

/** `quick` is for the window, which asks often: it does not wait for a long log to be read. */
export type Examine = (depth: 'full' | 'quick', mcpUrl: string | undefined) => Promise<Finding[]>;

export function createDoctor(inputs: DoctorInputs): Examine {
  const { home, keyKeptIn, database, sandbox, catalog, chain, workspace, pause, team, servers, agents } =
    inputs;
  return async (depth, mcpUrl) => {
    const chainVerdict = depth === 'full' ? await chain.current() : (await chain.latest()).verdict;
    if (depth === 'full') await team.link?.sync();
    const electron = process.versions.electron === undefined ? '' : `Electron ${process.versions.electron}, `;
    return [
      {
        check: 'runtime',
        status: 'ok',
        detail: `${electron}Node ${process.versions.node} on ${process.platform} ${process.arch}`,
      },
      { check: 'sandbox', ...(await checkSandbox(sandbox)) },
      { check: 'osSandbox', ...checkOsSandbox() },
      { check: 'integrity', ...checkIntegrity(catalog) },
      { check: 'database', ...checkDatabase(database, depth) },
      { check: 'disk', ...checkDisk(home) },
      { check: 'audit', ...checkAudit(chainVerdict) },
      { check: 'workspace', ...checkWorkspace(workspace) },
      { check: 'keyStore', ...checkKeyStore(keyKeptIn, home) },
      {
        check: 'port',
        status: 'ok',
        detail: mcpUrl === undefined ? 'No host is running; start one with "gatehouse"' : `Serving ${mcpUrl}`,
      },
      { check: 'pause', ...checkPause(pause, team) },
      ...checkSharedStore(team),
      // The window has a notice for each server.
      ...(depth === 'full' ? [{ check: 'servers' as const, ...checkServers(servers) }] : []),
      { check: 'clients', ...checkClients(agents, database) },
    ];
  };
}

type Verdict = Omit<Finding, 'check'>;

async function checkSandbox(sandbox: Sandbox): Promise<Verdict> {
  try {
    const { nodeVersion, networkDenied } = await sandbox.status();
    const workers = `Workers run on Node ${nodeVersion}, denied files`;
    if (networkDenied || findSandbox().program !== undefined)
      return { status: 'ok', detail: `${workers} and the network` };
    return { status: 'warn', detail: `${workers}; Node 26 would also deny them the network` };
  } catch (error) {
    return { status: 'fail', detail: `No worker starts: ${messageOf(error)}` };
  }
}

function checkOsSandbox(): Verdict {
  const { program, problem } = findSandbox();
  if (problem === undefined)
    return { status: 'ok', detail: `Servers and commands run in a sandbox made by ${program}` };
  return { status: 'warn', detail: `Servers and commands run with all of your rights. ${problem}` };
}

function checkIntegrity(catalog: Catalog): Verdict {
  const tools = catalog.all().filter((entry) => entry.publishedName !== null);
  const tampered = tools.filter((entry) => entry.tampering !== null);
  if (tampered.length === 0)
    return {
      status: 'ok',
      detail: `All ${tools.length} published and built-in tools match their fingerprints`,
    };
  return {
    status: 'fail',
    detail: tampered
      .map((entry) => `${entry.publishedName} is REVOKED_TAMPERED. ${entry.tampering}`)
      .join(' '),
  };
}

function checkDatabase(db: Database, depth: 'full' | 'quick'): Verdict {
  const damage =
    knownDamage.get(db) ?? damageIn(db, depth === 'full' || statSync(db.name).size <= QUICKLY_CHECKED_BYTES);
  if (damage === undefined)
    return {
      status: 'ok',
      detail: `${db.name}, format ${String(db.pragma('user_version', { simple: true }))}`,
    };
  knownDamage.set(db, damage);
  return { status: 'fail', detail: `${db.name} is damaged (${damage}); ${RESTORE_ADVICE}` };
}

function damageIn(db: Database, withLog: boolean): string | undefined {
  const tables = db.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const scopes = withLog ? ['1'] : tables.filter((name) => !isLogTable(name)).map((name) => `"${name}"`);
  return scopes
    .map((scope) => String(db.pragma(`quick_check(${scope})`, { simple: true })))
    .find((verdict) => verdict !== 'ok')
    ?.replace(/^\*{3}.*\n/, '');
}

function checkAudit(verdict: ChainVerdict | null): Verdict {
  if (!verdict) return { status: 'ok', detail: 'The chain is being verified' };
  if (verdict.ok) return { status: 'ok', detail: 'The chain is intact' };
  const fix = verdict.breaks ? ' Find the cause, then stop Gatehouse and run "gatehouse audit accept"' : '';
  return { status: 'fail', detail: `${verdict.cause}${fix}` };
}

function checkWorkspace({ path, problem }: Workspace): Verdict {
  if (problem === null) return { status: 'ok', detail: path };
  return {
    status: 'fail',
    detail: `${problem} Tools cannot use files until it is back, or you choose another in Settings`,
  };
}

function checkKeyStore(keyKeptIn: HomeKeys['keptIn'], home: string): Verdict {
  if (keyKeptIn === 'os') return { status: 'ok', detail: "The encryption key is in the system's key store" };
  return {
    status: 'warn',
    detail: `The encryption key is in an owner-only file, ${homePaths(home).key}, and not in a system key store; "gatehouse move-key" moves it to one`,
  };
}

function checkPause(pause: Pause, { status }: Team): Verdict {
  if (!pause.on) return { status: 'ok', detail: 'Not paused' };
  if (pause.isLocal && !pause.isStored) return { status: 'fail', detail: PAUSE_NOT_STORED };
  if (status?.pause?.isUnsent) return { status: 'warn', detail: PAUSE_UNSENT };
  if (status?.pause)
    return {
      status: 'warn',
      detail: `The team was paused from ${status.pause.by}; lift that with "gatehouse resume --team"`,
    };
  return {
    status: 'warn',
    detail: 'Gatehouse is paused and refuses every call; lift that with "gatehouse resume"',
  };
}

function checkSharedStore({ status }: Team): Finding[] {
  if (!status) return [];
  const check = 'sharedStore';
  if (status.problem !== null)
    return [{ check, status: 'warn', detail: `The shared store is away. ${describeOutage(status)}` }];
  return [
    {
      check,
      status: 'ok',
      detail: `${status.store}, used by ${countOf(status.hosts, 'host')} in the last hour`,
    },
  ];
}

function checkClients(agents: Agents, database: Database): Verdict {
  try {
    const recent = agents
      .all()
      .filter(({ name }) => (lastCallOf(database, name) ?? 0) > Date.now() - RECENT_MS);
    const detail =
      recent.length === 0
        ? 'No agent has called in the last day'
        : `Called in the last day: ${recent.map(({ name }) => name).join(', ')}`;
    return { status: 'ok', detail };
  } catch (error) {
    // It writes to the database, and must not hide the findings that say why that fails.
    return { status: 'warn', detail: `Cannot tell who has called: ${messageOf(error)}` };
  }
}

/** Another program's trouble is a warning: the installation itself is sound. */
function checkServers(servers: Servers): Verdict {
  const enabled = servers.all().filter(({ record }) => record.enabled);
  const problems = enabled
    .map((server) => describeStatus(server.name, server.status(), Date.now()))
    .filter(Boolean);
  if (problems.length > 0) return { status: 'warn', detail: problems.join(' ') };
  const connected = enabled.filter((server) => server.status().state === 'connected');
  return {
    status: 'ok',
    detail: `${countOf(enabled.length, 'server')} enabled, ${connected.length} connected`,
  };
}

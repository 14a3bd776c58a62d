import { createHmac } from 'node:crypto';
import type { AllowanceLength, AllowanceView, AskedFor, Decider } from '#shared/approval-views.ts';
import { describeBoundary, isWithin, type Boundary, type Aim } from '#shared/boundary.ts';
import { isAbove, type Level } from '#shared/levels.ts';
import type { Posture } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { Deadline } from '../../base/deadline.ts';
import { makeShortId } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import type { ToolsByName, RunnableTool } from '../../runtime/runnable-tool.ts';
import type { Database } from '../../storage/database.ts';
import { deleteRow, readRows, writeRow } from '../../storage/sealed-rows.ts';
import { describePrincipal, type Principal } from '../agents/principal.ts';
import { liesIn, type CallPaths, type RealPath } from './call-paths.ts';
import { declaredArguments } from './declared-arguments.ts';

const LENGTHS_MS: Record<AllowanceLength, number | null> = {
  '15m': 15 * 60_000,
  '1d': 24 * 60 * 60_000,
  'until-changed': null,
};
/** A clock that is merely being corrected goes back by less. */
const CLOCK_SLACK_MS = 60_000;

/** A tool as it was defined, rated and set up when it was allowed. */
interface AllowedTool {
  name: string;
  fingerprint: string;
  level: Level;
  /** Keyed, since it covers secrets. This and `folders` are missing in an allowance from format 1. */
  setup?: string;
  /** Where the boundary's folders led. */
  folders?: RealPath[];
}

interface AllowancesParts {
  database: Database;
  audit: AuditLog;
  changes: Changes;
  paths: CallPaths;
  key: Buffer;
}

export interface Allowance extends Omit<AllowanceView, 'tools'> {
  principalId: string;
  tools: AllowedTool[];
}

export interface AllowanceTerms {
  principal: Principal;
  tools: RunnableTool[];
  boundary: Boundary;
  answers: AskedFor[];
  length: AllowanceLength;
}

/** No approval given ahead of time is good enough for what cannot be undone or bounded. */
export function canBeAllowed({ effect }: Posture): boolean {
  return effect !== 'destroy' && effect !== 'execute';
}

/** Approvals given ahead of time, each within a boundary. */
export class Allowances {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  readonly #paths: CallPaths;
  readonly #key: Buffer;
  readonly #expiries = new WeakMap<Allowance, Deadline>();
  /** Those that no longer count, but that the database still holds and a restart would bring back. */
  readonly #ending = new Map<Allowance, { verb: string; by: Decider | 'host' }>();
  #all: Allowance[];

  constructor({ database, audit, changes, paths, key }: AllowancesParts) {
    this.#paths = paths;
    this.#key = key;
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    this.#all = readRows<{ body: string }>(database, 'allowances')
      .map(({ body }) => JSON.parse(body) as Allowance)
      .toSorted((a, b) => a.givenAt - b.givenAt);
    for (const allowance of this.#all) this.#time(allowance);
  }

  all(): Allowance[] {
    return this.#all.filter((allowance) => !this.#hasRunOut(allowance));
  }

  /** Those that hold for this call. Whether they answer its reasons is the caller's to judge. */
  covering(principalId: string, tool: RunnableTool, args: Arguments): Allowance[] {
    const isFolder = this.#paths.isFolderFor(tool);
    return this.all().filter((allowance) => {
      const folders = allowance.principalId === principalId && this.#entryFor(allowance, tool)?.folders;
      return (
        Array.isArray(folders) &&
        isWithin(allowance.boundary, args, isFolder) &&
        isWithin(allowance.boundary, declaredArguments(tool, args), isFolder) &&
        this.#paths.ofCall(tool, args).every((path) => liesIn(folders, path))
      );
    });
  }

  /** Those that name this `HOST:PORT` among their origins. */
  coveringHost(principalId: string, tool: RunnableTool, host: string): Allowance[] {
    const names = ({ kind, value }: Aim) => {
      const url = kind === 'origin' ? URL.parse(value.includes('://') ? value : `https://${value}`) : null;
      return url !== null && `${hostOf(url)}:${portOf(url)}` === host;
    };
    return this.all().filter(
      (allowance) =>
        allowance.principalId === principalId &&
        this.appliesTo(allowance, tool) &&
        allowance.boundary.some(names),
    );
  }

  appliesTo(allowance: Allowance, tool: RunnableTool): boolean {
    return this.#entryFor(allowance, tool) !== undefined;
  }

  /** Ties each allowance from format 1 to its tools' setup and folders as they are now. */
  bindUnbound(offer: () => ToolsByName): void {
    for (const allowance of this.#all) {
      if (allowance.tools.every(({ setup }) => setup !== undefined)) continue;
      allowance.tools = allowance.tools.flatMap((allowed) => {
        const tool = offer().get(allowed.name);
        return tool ? [{ ...allowed, ...this.#bindingOf(tool, allowance.boundary) }] : [];
      });
      this.#store(allowance);
    }
  }

  add({ principal, tools, boundary, answers, length }: AllowanceTerms, by: Decider): Allowance {
    const lengthMs = LENGTHS_MS[length];
    const allowance: Allowance = {
      id: makeShortId(),
      principalId: principal.id,
      agent: principal.name,
      subject: principal.subject ?? null,
      tools: tools.map((tool) => ({
        name: tool.listing.name,
        fingerprint: tool.fingerprint,
        level: tool.posture.inherent,
        ...this.#bindingOf(tool, boundary),
      })),
      boundary,
      answers,
      givenAt: Date.now(),
      expiresAt: lengthMs === null ? null : Date.now() + lengthMs,
    };
    const summary = `Allowed ${describePrincipal(principal)} ${describe(allowance)}`;
    this.#audit.changePolicy(
      { action: 'allowance.add', summary, agent: principal.name, before: null, after: viewOf(allowance), by },
      () => this.#store(allowance),
    );
    this.#time(allowance);
    this.#all.push(allowance);
    this.#changes.announce('approvals');
    return allowance;
  }

  withdraw(id: string, by: Decider): void {
    if (![...this.all(), ...this.#ending.keys()].some((allowance) => allowance.id === id))
      throw new UserError(`There is no allowance ${id}. See "gatehouse approvals allowances".`);
    this.#end((allowance) => allowance.id === id, 'Withdrew', by);
  }

  /** Ends those that have run out, and those for which `isStale` holds. */
  sweep(isStale: (allowance: Allowance) => boolean = () => false): void {
    this.#end((allowance) => this.#hasRunOut(allowance) || isStale(allowance), 'Ended', 'host');
  }

  views(): AllowanceView[] {
    return this.all().map(viewOf);
  }

  #bindingOf(tool: RunnableTool, boundary: Boundary) {
    return { setup: this.#setupOf(tool), folders: this.#paths.ofBoundary(tool, boundary) };
  }

  #setupOf({ setup }: RunnableTool): string {
    return createHmac('sha256', this.#key).update(`setup ${setup}`).digest('hex');
  }

  #entryFor({ tools }: Allowance, tool: RunnableTool): AllowedTool | undefined {
    if (!canBeAllowed(tool.posture)) return undefined;
    return tools.find(
      ({ name, fingerprint, level, setup }) =>
        name === tool.listing.name &&
        fingerprint === tool.fingerprint &&
        !isAbove(tool.posture.inherent, level) &&
        setup === this.#setupOf(tool),
    );
  }

  #store(allowance: Allowance): void {
    const { id, principalId } = allowance;
    writeRow(this.#database, 'allowances', {
      id,
      principal_id: principalId,
      body: JSON.stringify(allowance),
    });
  }

  /** If it seems to have been given in the future, nothing says how much of it is left. */
  #time(allowance: Allowance): void {
    if (allowance.expiresAt === null) return;
    const now = Date.now();
    const leftMs = now < allowance.givenAt - CLOCK_SLACK_MS ? 0 : allowance.expiresAt - now;
    this.#expiries.set(allowance, new Deadline(leftMs, now));
  }

  #hasRunOut(allowance: Allowance): boolean {
    return this.#expiries.get(allowance)?.hasPassed ?? false;
  }

  #end(isOver: (allowance: Allowance) => boolean, verb: string, by: Decider | 'host'): void {
    for (const allowance of this.#all.filter(isOver)) {
      // First, so that it stops counting even if that cannot be stored.
      this.#all = this.#all.filter((other) => other !== allowance);
      this.#ending.set(allowance, { verb, by });
      this.#changes.announce('approvals');
    }
    this.#storeEndings();
  }

  /** One that fails is tried again at the next sweep. */
  #storeEndings(): void {
    for (const [allowance, { verb, by }] of this.#ending) {
      const summary = `${verb} the allowance for ${describe(allowance)}`;
      this.#audit.changePolicy(
        {
          action: 'allowance.end',
          summary,
          agent: allowance.agent,
          before: viewOf(allowance),
          after: null,
          by,
        },
        () => deleteRow(this.#database, 'allowances', { id: allowance.id }),
      );
      this.#ending.delete(allowance);
    }
  }
}

function describe({ tools, boundary }: Allowance): string {
  return `${tools.map(({ name }) => name).join(', ')} within ${describeBoundary(boundary)}`;
}

function viewOf(allowance: Allowance): AllowanceView {
  const { principalId: _, tools, ...view } = allowance;
  return { ...view, tools: tools.map(({ name }) => name) };
}

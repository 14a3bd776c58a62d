import { createHmac } from 'node:crypto';
import type { AllowanceLength, AllowanceView, AskedFor, Decider } from '#shared/approval-views.ts';
import { describeBoundary, type Boundary } from '#shared/boundary.ts';
import { isAbove, type Level } from '#shared/levels.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { Deadline } from '../../base/deadline.ts';
import { makeShortId } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { ToolsByName, RunnableTool } from '../../runtime/runnable-tool.ts';
import type { Database } from '../../storage/database.ts';
import { deleteRow, readRows, writeRow } from '../../storage/sealed-rows.ts';
import { describePrincipal, sharedIdOf, type Principal } from '../agents/principal.ts';
import type { Conversations } from '../exposure/conversations.ts';
import { isCovered, type BoundedCall } from './call-boundary.ts';
import type { CallPaths, RealPath } from './call-paths.ts';

const LENGTHS_MS: Record<AllowanceLength, number | null> = {
  conversation: null,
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
  /** A client's own tool, which is in no list of tools. */
  isClients?: true;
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
  conversations: Conversations;
  key: Buffer;
}

export interface Allowance extends Omit<AllowanceView, 'tools' | 'endsWithConversation'> {
  principalId: string;
  /** The id of the conversation that it ends with. */
  conversation?: string | undefined;
  tools: AllowedTool[];
}

export interface AllowanceTerms {
  principal: Principal;
  tools: RunnableTool[];
  boundary: Boundary;
  answers: AskedFor[];
  sources: string[];
  length: AllowanceLength;
}

/** Approvals given ahead of time, each within a boundary. */
export class Allowances {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  readonly #paths: CallPaths;
  readonly #conversations: Conversations;
  readonly #key: Buffer;
  readonly #expiries = new WeakMap<Allowance, Deadline>();
  /** Those that no longer count, but that the database still holds and a restart would bring back. */
  readonly #ending = new Map<Allowance, { verb: string; by: Decider | 'host' }>();
  #all: Allowance[];

  constructor({ database, audit, changes, paths, conversations, key }: AllowancesParts) {
    this.#conversations = conversations;
    this.#paths = paths;
    this.#key = key;
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    this.#all = readRows<{ body: string }>(database, 'allowances')
      .map(({ body }) => ({ sources: [], ...(JSON.parse(body) as Omit<Allowance, 'sources'>) }))
      .toSorted((a, b) => a.givenAt - b.givenAt);
    for (const allowance of this.#all) this.#time(allowance);
  }

  all(): Allowance[] {
    return this.#all.filter((allowance) => !this.#hasRunOut(allowance));
  }

  /** Those that hold for this call. Whether they answer its reasons is the caller's to judge. */
  covering(principal: Principal, call: BoundedCall): Allowance[] {
    return this.all().filter((allowance) => {
      const holder = allowance.conversation === undefined ? sharedIdOf(principal) : principal.id;
      const folders = allowance.principalId === holder && this.#entryFor(allowance, call.tool)?.folders;
      return Array.isArray(folders) && isCovered(allowance.boundary, folders, call, this.#paths);
    });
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

  add({ principal, tools, boundary, answers, sources, length }: AllowanceTerms, by: Decider): Allowance {
    const lengthMs = LENGTHS_MS[length];
    const allowance: Allowance = {
      id: makeShortId(),
      principalId: length === 'conversation' ? principal.id : sharedIdOf(principal),
      agent: principal.name,
      subject: principal.subject ?? null,
      tools: tools.map((tool) => ({
        name: tool.listing.name,
        fingerprint: tool.fingerprint,
        level: tool.posture.inherent,
        ...(tool.client && { isClients: true }),
        ...this.#bindingOf(tool, boundary),
      })),
      boundary,
      answers,
      sources,
      conversation: length === 'conversation' ? this.#conversations.idOf(principal) : undefined,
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
    const { conversation, principalId: id } = allowance;
    if (conversation !== undefined) return conversation !== this.#conversations.find({ id })?.id;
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
  const { principalId: _, conversation, tools, ...view } = allowance;
  return { ...view, endsWithConversation: conversation !== undefined, tools: tools.map(({ name }) => name) };
}

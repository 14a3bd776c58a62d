import { initTRPC, TRPCError } from '@trpc/server';
import { ZodError } from 'zod';
import type { Decider } from '#shared/approval-views.ts';
import type { Limits } from '#shared/limits.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import type { Installation } from '../../base/installation.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { Approvals } from '../../gate/approvals.ts';
import type { ToolSource } from '../../gate/call.ts';
import type { Explainer } from '../../gate/explain.ts';
import type { Gate } from '../../gate/gate.ts';
import type { OutputFilter } from '../../gate/output/filter.ts';
import type { Studio } from '../../gate/studio.ts';
import type { Sandbox } from '../../runtime/isolates/contract.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { AccessTokens } from '../../state/agents/access-tokens.ts';
import type { Agents } from '../../state/agents/agents.ts';
import type { Chats } from '../../state/agents/chats.ts';
import type { Pause } from '../../state/agents/pause.ts';
import type { RepeatedFailures } from '../../state/agents/repeated-failures.ts';
import type { Allowances } from '../../state/approvals/allowances.ts';
import type { ConsentQuestion, Consents } from '../../state/approvals/consents.ts';
import type { Inbox } from '../../state/approvals/inbox.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import type { Settings } from '../../state/settings/settings.ts';
import type { Workspace } from '../../state/settings/workspace.ts';
import type { Database } from '../../storage/database.ts';
import type { HomeKeys } from '../../storage/seal.ts';
import type { Catalog } from '../../tools/local/catalog.ts';
import type { ServerPolicy } from '../../tools/servers/server-policy.ts';
import type { ServerQuestions } from '../../tools/servers/server-questions.ts';
import type { Servers } from '../../tools/servers/servers.ts';
import type { Playground } from '../playground/playground.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import type { ChainWatch } from './coverage/chain-watch.ts';

/** What exists only while a host is listening. */
export interface Serving {
  mcpUrl: string;
  trustTerminal: boolean;
  makeTicket(): string;
  makeSignInLink(): string;
  showWindow(): Promise<void>;
  openUrl(url: string): Promise<void>;
}

/** The parts of an open home. */
export interface Services extends ToolSource {
  gate: Gate;
  filter: OutputFilter;
  approvals: Approvals;
  explainer: Explainer;
  agents: Agents;
  chats: Chats;
  accessTokens: AccessTokens;
  pause: Pause;
  failures: RepeatedFailures;
  questions: ServerQuestions;
  inbox: Inbox;
  allowances: Allowances;
  exposures: Exposures;
  audit: AuditLog;
  mask: Mask;
  limits: Limits;
  settings: Settings;
  home: string;
  workspace: Workspace;
  installation: Installation;
  keyKeptIn: HomeKeys['keptIn'];
  database: Database;
  changes: Changes;
  catalog: Catalog;
  studio: Studio;
  playground: Playground;
  sandbox: Sandbox;
  vault: Vault;
  consents: Consents;
  chain: ChainWatch;
  servers: Servers;
  serverPolicy: ServerPolicy;
  telemetry: Telemetry;
}

export interface ControlContext extends Services {
  caller: Decider;
  /** Null for a command that works on the data directly. */
  serving: Serving | null;
}

const trpc = initTRPC.context<ControlContext>().create({
  isDev: false,
  sse: { ping: { enabled: true, intervalMs: 15_000 } },
  errorFormatter: ({ shape, error }) => ({
    ...shape,
    message: error.cause instanceof ZodError ? describeInput(error.cause) : messageOf(error.cause ?? error),
  }),
});

function describeInput({ issues }: ZodError): string {
  return issues
    .map(({ path, message }) => `${path.findLast((key) => typeof key === 'string') ?? 'input'}: ${message}`)
    .join('; ');
}

export const { router } = trpc;

/** Open to the terminal too. One that widens access must call `requireYes`. */
export const anyCaller = trpc.procedure.use(({ next, signal }) =>
  next({ ctx: { ended: signal ?? new AbortController().signal } }),
);

export const windowOnly = anyCaller.use(({ ctx, next }) => {
  if (ctx.caller !== 'window')
    throw new TRPCError({ code: 'FORBIDDEN', message: 'This can only be done in the window.' });
  return next();
});

/** A coding agent has a terminal too, so on a running host a command is not by itself a person's yes. */
export function speaksForPerson({ caller, serving }: ControlContext): boolean {
  return caller === 'window' || serving === null || serving.trustTerminal;
}

export async function requireYes(
  context: ControlContext & { ended: AbortSignal },
  question: ConsentQuestion,
): Promise<void> {
  if (!speaksForPerson(context)) await context.consents.require(question, context.ended);
}

export function servingOf({ serving }: ControlContext): Serving {
  if (!serving) throw new UserError('Gatehouse is not running. Start it with "gatehouse".');
  return serving;
}

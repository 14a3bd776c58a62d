import type { Limits } from '#shared/limits.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import { Approvals } from '../gate/approvals.ts';
import { Authorizer } from '../gate/authorize.ts';
import type { ToolSource } from '../gate/call.ts';
import { Completer } from '../gate/complete.ts';
import { CallEffects } from '../gate/effects/call-effects.ts';
import { CallNotes } from '../gate/effects/call-notes.ts';
import { PrivateSources } from '../gate/effects/private-sources.ts';
import { Explainer } from '../gate/explain.ts';
import { FactFinder } from '../gate/find-facts.ts';
import { Gate } from '../gate/gate.ts';
import { OutputFilter } from '../gate/output/filter.ts';
import { Prompts } from '../gate/prompts.ts';
import { Relay } from '../gate/relay.ts';
import { BrowserPages } from '../gate/sandbox/browser-pages.ts';
import { CallWatch } from '../gate/sandbox/call-watch.ts';
import { ConnectionJudge } from '../gate/sandbox/connections.ts';
import type { ProtectedChanges } from '../gate/sandbox/protected-changes.ts';
import { Throttle } from '../gate/throttle.ts';
import type { SecretList } from '../runtime/sandbox/secret-list.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { Snapshots } from '../snapshots/snapshots.ts';
import type { Identities } from '../state/agents/identities.ts';
import type { Pause } from '../state/agents/pause.ts';
import type { RepeatedFailures } from '../state/agents/repeated-failures.ts';
import type { Allowances } from '../state/approvals/allowances.ts';
import type { CallPaths } from '../state/approvals/call-paths.ts';
import type { Inbox } from '../state/approvals/inbox.ts';
import { StagedCalls } from '../state/approvals/staged-calls.ts';
import type { Conversations } from '../state/exposure/conversations.ts';
import type { Exposures } from '../state/exposure/exposures.ts';
import type { Settings } from '../state/settings/settings.ts';
import type { UserRules } from '../state/settings/user-rules.ts';
import type { Team } from '../state/team/team.ts';
import type { ServerQuestions } from '../tools/servers/server-questions.ts';

interface GateInputs {
  home: string;
  secretList: SecretList;
  protectedChanges: ProtectedChanges;
  tools: ToolSource;
  identities: Identities;
  pause: Pause;
  isUnattended: boolean;
  team: Team;
  exposures: Exposures;
  conversations: Conversations;
  snapshots: Snapshots;
  allowances: Allowances;
  inbox: Inbox;
  failures: RepeatedFailures;
  questions: ServerQuestions;
  paths: CallPaths;
  settings: Settings;
  userRules: UserRules;
  limits: Limits;
  audit: AuditLog;
  mask: Mask;
}

/** Hands each step of the gate what it uses. */
export function buildGate(inputs: GateInputs) {
  const { home, tools, identities, pause, exposures, allowances, inbox, paths, limits, audit, mask } = inputs;
  const { conversations, snapshots, secretList } = inputs;
  const pages = new BrowserPages();
  const effects = new CallEffects(paths, pages, exposures);
  const sources = new PrivateSources(home, paths);
  const staged = new StagedCalls();
  const filter = new OutputFilter(exposures, mask, audit, limits);
  const facts = new FactFinder({
    isUnattended: inputs.isUnattended,
    userRules: inputs.userRules,
    secretList,
    conversations,
    effects,
    sources,
    snapshots,
    paths,
    home,
    tools,
    pause,
    exposures,
    allowances,
    inbox,
    staged,
    mask,
    limits,
  });
  const approvals = new Approvals({
    inbox,
    staged,
    allowances,
    identities,
    tools,
    facts,
    paths,
    mask,
  });
  const prompts = new Prompts({
    inbox,
    staged,
    approvals,
    paths,
    exposures,
    conversations,
    sources,
    secretList,
    mask,
  });
  const judge = new ConnectionJudge({ facts, prompts, effects });
  const gate = new Gate({
    identities,
    watch: (permit, call, record) =>
      new CallWatch({ permit, call, record }, judge, inputs.protectedChanges, pages),
    authorizer: new Authorizer({
      identities,
      facts,
      throttle: new Throttle(identities, inputs.team),
      prompts,
      notes: new CallNotes({ exposures, conversations, sources, snapshots, paths, facts }),
    }),
    relay: new Relay({ filter, questions: inputs.questions, settings: inputs.settings, limits }),
    completer: new Completer({ filter, failures: inputs.failures, conversations, pause, mask, limits }),
    pause,
    audit,
    mask,
  });
  return { gate, filter, approvals, explainer: new Explainer(facts, prompts) };
}

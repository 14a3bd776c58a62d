import { placesIn } from '#shared/argument-places.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import type { Limits } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { worstCaseOf } from '../policy/decide.ts';
import type { ArgumentFacts, ExposureFacts, Policy } from '../policy/facts.ts';
import { NO_AGENT } from '../policy/reach.ts';
import type { RuleFacts } from '../policy/user-rules/rule-set.ts';
import type { RunnableTool } from '../runtime/runnable-tool.ts';
import type { SecretList } from '../runtime/sandbox/secret-list.ts';
import { findCredentials } from '../scanning/credentials.ts';
import { readingsOf, findHiddenCredential } from '../scanning/hidden-credentials.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { Snapshots } from '../snapshots/snapshots.ts';
import { AUTHOR, EXEC_USER } from '../state/agents/identities.ts';
import type { Pause } from '../state/agents/pause.ts';
import type { Principal } from '../state/agents/principal.ts';
import type { Allowance, Allowances } from '../state/approvals/allowances.ts';
import type { CallPaths } from '../state/approvals/call-paths.ts';
import { type Inbox, type BoundCall, isSameTool } from '../state/approvals/inbox.ts';
import type { StagedCalls } from '../state/approvals/staged-calls.ts';
import type { Conversations } from '../state/exposure/conversations.ts';
import type { Exposures } from '../state/exposure/exposures.ts';
import { onlyFollows } from '../state/exposure/following.ts';
import type { UserRules } from '../state/settings/user-rules.ts';
import type { Call, Target, ToolSource } from './call.ts';
import type { CallEffects, JudgedCall, Moment } from './effects/call-effects.ts';
import type { PrivateSources } from './effects/private-sources.ts';
import { homePathIn } from './home-paths.ts';
import { listedPathsIn } from './sandbox/listed-paths.ts';
import { ruleFactsOf, type RuledCall } from './user-rules/rule-facts.ts';
import { writeBack } from './write-back.ts';

const FEW_FOLDERS = 4;
const MOST_READINGS = 10_000;

interface FactSources {
  home: string;
  secretList: SecretList;
  tools: ToolSource;
  pause: Pause;
  isUnattended: boolean;
  exposures: Exposures;
  conversations: Conversations;
  effects: CallEffects;
  sources: PrivateSources;
  snapshots: Snapshots;
  paths: CallPaths;
  allowances: Allowances;
  inbox: Inbox;
  staged: StagedCalls;
  mask: Mask;
  limits: Limits;
  userRules: UserRules;
}

interface CheckedArguments {
  args: ArgumentFacts;
  call: JudgedCall;
  forRules: RuleFacts | null;
  /** With masked text put back. Missing if the arguments are too large to look at. */
  realArgs?: Arguments;
  /** The secrets and credentials that were put back, by placeholder. */
  restored: Map<string, string>;
}

/** Any string may be a path that starts in any of the call's folders, and each such reading is looked up on disk. */
function namesTooManyPaths(args: Arguments, json: string): boolean {
  const folders = Array.from(placesIn(args)).filter(
    ({ role }) => role === 'folder' || role === 'repository',
  ).length;
  return folders > FEW_FOLDERS && folders * json.split('","').length > MOST_READINGS;
}

/** Reads the state of the host into facts for `decide`. It changes nothing. */
export class FactFinder {
  readonly #sources: FactSources;

  constructor(sources: FactSources) {
    this.#sources = sources;
  }

  policyFor(principal: Principal | undefined): Policy {
    const { limits, userRules } = this.#sources;
    return { profile: principal?.profile ?? NO_AGENT.profile, limits, rules: userRules.set };
  }

  forRules(
    { principal, tool, args }: Target,
    { effect, leavesMachine }: JudgedCall,
    connection?: RuledCall['connection'],
  ): RuleFacts {
    return ruleFactsOf(this.#sources.home, this.#sources.paths, {
      agent: principal.name,
      tool,
      args,
      effect,
      leavesMachine,
      connection,
    });
  }

  aboutHost() {
    return { isPaused: this.#sources.pause.on };
  }

  /** `bound` is the call as it was first made, if this is a later look at it. */
  aboutTool(
    call: Pick<Call, 'name' | 'feature' | 'clientTool'> & Partial<Pick<Call, 'credential'>>,
    bound?: BoundCall,
  ) {
    const name = bound?.toolName ?? call.name;
    const tool =
      call.credential && 'draft' in call.credential
        ? call.credential.draft
        : (call.clientTool ?? this.#find(name, call.feature));
    return {
      ...this.aboutHost(),
      method: call.feature?.method ?? 'tools/call',
      name,
      tool: tool ?? null,
      hasChangedSinceCall: !!bound && !!tool && !isSameTool(bound, tool),
      wasAvailable: !!bound,
    };
  }

  aboutArguments(
    target: Target,
    { malformed, ...moment }: Pick<Call, 'malformed'> & Moment = {},
  ): CheckedArguments {
    const { home, secretList, exposures, effects, paths, mask, limits } = this.#sources;
    const { principal, tool, args } = target;
    const unread = (facts: ArgumentFacts) => ({
      args: facts,
      call: worstCaseOf(tool),
      forRules: null,
      restored: new Map<string, string>(),
    });
    if (malformed === true) return unread({ isNotObject: true });
    // Depth comes first: measuring the size of something deep enough would overflow the stack.
    if (isDeeperThan(args, limits.argumentDepth)) return unread({ isTooDeep: true });
    const sent = JSON.stringify(args);
    const bytes = Buffer.byteLength(sent);
    if (bytes > limits.argumentBytes) return unread({ bytes });
    if (namesTooManyPaths(args, sent)) return unread({ hasTooManyPaths: true });

    const { realArgs, restored, ...placeholders } = writeBack(exposures, mask, target);
    const call = effects.of({ ...target, args: realArgs }, moment);
    const withRoot = tool.source === 'local' ? { ...tool, folders: paths.writableBy(tool) } : tool;
    const facts = {
      bytes,
      ...(tool.client?.facts?.() ?? {
        homePath: homePathIn(home, { tool, args: realArgs }),
        ...listedPathsIn(home, secretList, { tool: withRoot, args: realArgs }),
      }),
      schemaProblems: tool.argumentProblems(args),
      ...placeholders,
    };
    // No rule reads these of other calls, and they are slow to find.
    const leaks = call.leavesMachine && {
      ...this.aboutLeaks(target, restored),
      onlyFollowsLinks: onlyFollows(exposures.journalOf(principal), tool.listing, args),
    };
    const forRules =
      this.#sources.userRules.rules.length > 0 ? this.forRules({ ...target, args: realArgs }, call) : null;
    return { args: { ...facts, ...leaks }, call, forRules, realArgs, restored };
  }

  aboutLeaks(target: Target, restored?: Map<string, string>): Pick<ArgumentFacts, 'secrets' | 'credential'> {
    const { exposures, mask } = this.#sources;
    const sent = JSON.stringify(target.args);
    const names = [sent, ...readingsOf(target.args)].flatMap((text) => mask.namesIn(text));
    return {
      secrets: [...new Set(names), ...(restored ?? writeBack(exposures, mask, target).restored).keys()],
      credential: findCredentials(mask.text(sent))[0]?.kind ?? this.hiddenCredentialIn(target),
    };
  }

  hiddenCredentialIn({ args }: Target): string | undefined {
    return findHiddenCredential(this.#sources.mask.fields(args));
  }

  /** All but the arguments and the approval, for a tool that has just been looked up. */
  aboutCall(target: Target, call: JudgedCall, method = 'tools/call') {
    const { inbox, staged, conversations, snapshots } = this.#sources;
    const { principal, tool } = target;
    const conversation = conversations.find(principal);
    const mayLoseFiles =
      conversation?.areDeletionsApproved === false && call.isUndoable && principal !== EXEC_USER;
    return {
      ...this.aboutHost(),
      isUnattended: this.#sources.isUnattended,
      isTestRun: principal === AUTHOR,
      method,
      name: tool.listing.name,
      tool,
      call,
      hasChangedSinceCall: false,
      exposure: this.#exposureOf(principal),
      allowances: this.#allowancesFor(target, call).map(({ id, answers, tools, sources }) => ({
        id,
        answers,
        tools: tools.map(({ name }) => name),
        newSources: this.sourcesSentBy(target, call).filter((source) => !sources.includes(source)),
      })),
      filesLost: mayLoseFiles ? snapshots.filesLostIn(conversation.id) : 0,
      waiting: { approvals: inbox.openOf(principal.id).length, confirmations: staged.countOf(principal.id) },
    };
  }

  /** The private sources whose data a call could carry somewhere new. */
  sourcesSentBy(target: Target, call: JudgedCall): string[] {
    const { conversations, sources } = this.#sources;
    if (!call.leavesMachine) return [];
    const own = sources.writtenBy(target, call);
    return conversations.sourcesOf(target.principal).filter((source) => !own.includes(source));
  }

  /** With what the call itself reads, or the allowed call would make the next one ask. */
  sourcesToAllow(target: Target, call: JudgedCall): string[] {
    const { sources } = this.#sources;
    const own = sources.writtenBy(target, call);
    const read = call.leavesMachine ? sources.readBy(target, call).filter((one) => !own.includes(one)) : [];
    return [...new Set([...this.sourcesSentBy(target, call), ...read])];
  }

  /** Those that cover the arguments both as they were sent and as the tool would get them. */
  #allowancesFor(target: Target, { effect, host }: JudgedCall): Allowance[] {
    const { allowances, exposures, mask, limits } = this.#sources;
    const { principal, tool, args } = target;
    if (isDeeperThan(args, limits.argumentDepth) || allowances.all().length === 0) return [];
    if (namesTooManyPaths(args, JSON.stringify(args))) return [];
    const covering = allowances.covering(principal, { tool, args, effect, host });
    const realArgs = covering.length > 0 ? writeBack(exposures, mask, target).realArgs : args;
    if (realArgs === args) return covering;
    return allowances
      .covering(principal, { tool, args: realArgs, effect, host })
      .filter((one) => covering.includes(one));
  }

  /** Prompts and resources are looked up apart from tools, so that no tool call can name one. */
  #find(name: string, feature: Call['feature']): RunnableTool | undefined {
    const { tools } = this.#sources;
    if (!feature) return tools.offer().get(name);
    const offered = tools.features().find(({ id }) => id === name);
    if (!offered || feature.outbound !== true) return offered;
    return { ...offered, posture: { ...offered.posture, labels: [...offered.posture.labels, 'outbound'] } };
  }

  #exposureOf(principal: Principal): ExposureFacts | null {
    const { exposures } = this.#sources;
    const sources = exposures.sourcesOf(principal);
    if (sources.length === 0) return null;
    const received = exposures.received(principal);
    return {
      sources,
      latest: received.at(-1),
      flagged: received.findLast(({ passage }) => passage !== null),
    };
  }
}

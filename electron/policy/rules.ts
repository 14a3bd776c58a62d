import { countOf } from '#shared/count.ts';
import type { DecisionReason } from '#shared/decision.ts';
import { isAbove, LEVEL_NAMES, type Level } from '#shared/levels.ts';
import { describeBytes } from '#shared/limits.ts';
import { matchesAny } from '#shared/patterns.ts';
import { describeSource } from './describe-source.ts';
import {
  CLIENT_SOURCE,
  type AllowanceFacts,
  type CallFacts,
  type Facts,
  type Policy,
  type ToolFacts,
} from './facts.ts';
import { allow, ask, deny, type Rule } from './rule.ts';

/** A conversation that has deleted or emptied this many files is asked about once. */
const MANY_FILES = 20;
/** The reasons to ask that follow from the tool and the agent, and not from what this call does. */
const ROUTINE = ['approval-mode', 'exposure', 'injection'];
export const ANSWERED_BY_RULES = [
  ...ROUTINE,
  'connection',
  'no-snapshot',
  'outside-project',
  'private-address',
  'private-source',
];

/**
 * The whole policy, read from top to bottom. Any `deny` wins, and the agent is told the first.
 * An `allow` answers `ask` rules above it: those that it names, or else all. A call that nothing denies or asks about runs.
 */
export const RULES: Rule[] = [
  // Who is calling
  deny('invalid-token', 'denied', {
    about: "The agent's token was replaced or removed after the call was made.",
    when: ({ invalidCredential }) => invalidCredential === 'token',
    says: () => "This agent's token is no longer valid. Ask the user for a new one.",
  }),
  deny('deleted-chat', 'denied', {
    about: 'The call comes from a playground chat that was deleted.',
    when: ({ invalidCredential }) => invalidCredential === 'chat',
    says: () => 'This chat was deleted.',
  }),
  deny('rate-limit', 'rate-limited', {
    about: 'The agent is over one of its rate limits.',
    when: ({ overRate }) => overRate,
    says: ({ perMinute, tools, retryAfter, isFallback }) =>
      `This agent is limited to ${isFallback ? 'a share of its ' : ''}${countOf(perMinute, 'call')}${tools ? ` of ${tools}` : ''} a minute${isFallback ? ' while the shared store is away' : ''}, so the tool did not run. Retry in ${retryAfter} s.`,
  }),
  deny('paused', 'denied', {
    about: 'Gatehouse is paused.',
    when: ({ isPaused }) => isPaused,
    says: () => 'Gatehouse is paused.',
    tellsAgent: () =>
      'The user has paused Gatehouse. This call did not go ahead. Tell the user, and do not retry until they resume it.',
  }),
  deny('queue-full', 'rate-limited', {
    about: 'The agent has too many queued calls.',
    when: ({ fullQueue }) => typeof fullQueue === 'number' && { limit: fullQueue, retryAfter: 5 },
    says: ({ limit, retryAfter }) =>
      `This agent already has ${limit} calls queued, so the tool did not run. Retry in ${retryAfter} s.`,
  }),
  deny('malformed-confirmation', 'invalid', {
    about: '`confirm_action` was given something other than one token.',
    when: ({ badConfirmation }) => badConfirmation === 'malformed',
    says: () => 'confirm_action takes one argument, "token". It runs the call exactly as it was first made.',
  }),
  deny('unknown-confirmation', 'expired', {
    about: 'The token given to `confirm_action` is unknown, used or expired.',
    when: ({ badConfirmation }) => badConfirmation === 'unknown',
    says: () =>
      'This token is unknown, used or expired, so nothing ran. Call the tool again if it is still needed.',
  }),

  deny('lost-since-call', 'withheld', {
    about: 'The tool was disabled, removed or taken from the agent while the call waited.',
    when: (facts, policy) =>
      facts.wasAvailable &&
      RULES.some((rule) => rule.outcome === 'unreachable' && rule.when(facts, policy, [])),
    says: () => 'The agent lost this tool while the call waited.',
    tellsAgent: (_, { name }) =>
      `${name} was disabled or taken from you while this call waited, so the call was stopped. Tell the user, and do not retry it.`,
  }),

  // Which tools it may use. These also make its tool list. For `unreachable`, it is told only "Unknown tool".
  deny('unknown-tool', 'unreachable', {
    about: 'No tool has this name.',
    when: ({ tool }) => tool === null,
    says: () => 'No tool has this name.',
  }),
  deny('allowlist', 'unreachable', {
    about:
      "The tool is not in the agent's list of tools, or is excepted from it. A client's own tools need not be listed.",
    when: ({ tool }, { profile }) =>
      tool &&
      ((tool.source !== CLIENT_SOURCE && !matchesAny(profile.tools, tool.id)) ||
        matchesAny(profile.except, tool.id)),
    says: () => "It is not among this agent's tools.",
  }),
  deny('scope', 'unreachable', {
    about: 'The agent lacks the scope for this source and effect.',
    when: (facts, { profile }) => missingScope(facts, profile.scopes),
    says: ({ scope }) => `This agent lacks the scope ${scope}.`,
  }),
  deny('token-scope', 'unreachable', {
    about: 'The access token from the issuer lacks that scope.',
    when: (facts, { profile }) => missingScope(facts, profile.tokenScopes),
    says: ({ scope }) => `This agent's access token lacks the scope ${scope}.`,
  }),
  deny('cap', 'unreachable', {
    about:
      "The tool's risk level is above the agent's cap, and the agent has no exception for it. A server's tool in auto mode counts as L4 at most, unless it has a floor override.",
    when({ tool }, { profile: { maxRisk, aboveCap } }) {
      if (!tool || !isAbove(levelForCap(tool), maxRisk)) return false;
      const level = tool.posture.inherent;
      const isExcepted = aboveCap.some(
        (named) =>
          named.tool === tool.id && named.fingerprint === tool.fingerprint && !isAbove(level, named.level),
      );
      return !isExcepted && { level, cap: maxRisk };
    },
    says: ({ level, cap }) => `${level} is above this agent's cap of ${cap}.`,
  }),
  deny('definition-changed', 'withheld', {
    about: "The tool's definition changed, and the change is not accepted.",
    when: ({ tool }) => tool?.withheld?.changed && { cause: tool.withheld.reason },
    says: ({ cause }) => cause,
    tellsAgent: (_, { name }) =>
      `${name} is withheld: its definition changed, and the user has not accepted the change. Tell the user.`,
  }),
  deny('not-scanned', 'withheld', {
    about: "The tool's definition is still being scanned.",
    when: ({ tool }) => tool?.withheld?.isScanning && { cause: tool.withheld.reason },
    says: ({ cause }) => cause,
    tellsAgent: ({ cause }, { name }) => `${name} did not run. ${cause} Try again in a few seconds.`,
  }),
  deny('withheld', 'unreachable', {
    about: 'The tool is withheld for another reason, such as a poisoning hit.',
    when: ({ tool }) =>
      tool?.withheld &&
      !tool.withheld.changed &&
      !tool.withheld.isScanning && { cause: tool.withheld.reason },
    says: ({ cause }) => cause,
  }),
  deny('changed-since-call', 'withheld', {
    about: 'The tool changed while the call waited.',
    when: ({ hasChangedSinceCall, name }) => hasChangedSinceCall && { name },
    says: ({ name }) =>
      `${name} changed after this call was made, so it did not run. List the tools and call it again.`,
  }),

  // What it sends
  deny('not-an-object', 'invalid', {
    about: 'The arguments are not a JSON object.',
    when: ({ args }) => args?.isNotObject,
    says: () => 'The arguments are not a JSON object, so the tool did not run. Send them again as one.',
  }),
  deny('too-deep', 'invalid', {
    about: 'The arguments are nested too deeply.',
    when: ({ args }, { limits }) => args?.isTooDeep && { limit: limits.argumentDepth },
    says: ({ limit }) => `The arguments are nested more than ${limit} levels deep. Send something flatter.`,
  }),
  deny('too-large', 'invalid', {
    about: 'The arguments are over the size limit.',
    when: ({ args }, { limits }) =>
      (args?.bytes ?? 0) > limits.argumentBytes && { limit: limits.argumentBytes },
    says: ({ limit }) => `The arguments are over the limit of ${describeBytes(limit)}. Send less at a time.`,
  }),
  deny('too-many-paths', 'invalid', {
    about: 'The arguments name so many folders and paths that checking them would hold up the host.',
    when: ({ args }) => args?.hasTooManyPaths,
    says: () => 'The arguments name too many folders and paths to check. Send fewer at a time.',
  }),
  deny('home-path', 'blocked', {
    about: 'An argument leads into the data folder.',
    when: ({ args }) => args?.homePath !== undefined && { path: args.homePath },
    says: ({ path }) =>
      `"${path}" leads to Gatehouse's own data, which no tool may read or change. The tool did not run. Do not work around this.`,
  }),
  deny('secret-path', 'blocked', {
    about: 'An argument leads to a file on the secret list, which the server was not granted.',
    when: ({ args }) => args?.secretPath !== undefined && { path: args.secretPath },
    says: ({ path }) => `${path} holds secrets, so Gatehouse denied access and the tool did not run.`,
    tellsAgent: ({ path }, { tool }) =>
      `${path} holds secrets, so Gatehouse denied access and the tool did not run. ` +
      `${tool?.source === CLIENT_SOURCE ? '' : "Only the user can grant it, on the server's page. "}Do not work around this.`,
  }),
  deny('searched-secret', 'blocked', {
    about: "A client's own search would read a file on the secret list.",
    when: ({ args }) => args?.searchedSecret !== undefined && { path: args.searchedSecret },
    says: ({ path }) =>
      `This search would read ${path}, which holds secrets, so it did not run. Search a folder or a file pattern that leaves it out, or use rg in the shell.`,
  }),
  deny('own-guard', 'blocked', {
    about: "A client's own tool would change its hooks or Gatehouse, or run `gatehouse`.",
    when: ({ args }) => args?.ownGuard !== undefined && { what: args.ownGuard },
    says: ({ what }) =>
      `${what} controls what this agent may do, so only the user may use or change it. The tool did not run. Do not work around this.`,
  }),
  deny('own-port', 'blocked', {
    about: "A sandboxed program connects to Gatehouse's own port.",
    when: ({ connection }) => connection?.isOwnPort,
    says: () => "That is Gatehouse's own port, which no program may use.",
  }),
  deny('cut-text', 'invalid', {
    about: 'The arguments hold a notice that stood for text cut from a result.',
    when: ({ args }) => args?.cutNotice !== undefined && { notice: args.cutNotice },
    says: ({ notice }) =>
      `The arguments hold "${notice}", which Gatehouse showed you in place of the real text. Writing it would destroy that text, ` +
      'so the tool did not run. Change only the parts that you saw in full, or ask the user to make this change.',
  }),
  deny('masked-text', 'invalid', {
    about: 'The arguments hold a placeholder for masked text that cannot be put back.',
    when: ({ args }) => args?.strayPlaceholder !== undefined && { placeholder: args.strayPlaceholder },
    says: ({ placeholder }) =>
      `The arguments hold "${placeholder}", which Gatehouse showed you in place of the real text, so the tool did not run. ` +
      'Gatehouse puts the real text back only in the file that it came from. To edit that file, read it again on its own, ' +
      'then write to the same path with the same server. Otherwise leave that part alone, or ask the user to make this change.',
  }),
  deny('schema', 'invalid', {
    about: "The arguments do not match the tool's input schema.",
    when: ({ args, name }) =>
      args?.schemaProblems?.[0] !== undefined && { name, problems: args.schemaProblems },
    says: ({ name, problems }) =>
      `Invalid arguments for ${name}: ${problems.join('; ')}. Correct them and call again.`,
  }),

  deny('rule-deny', 'denied', {
    about: 'One of your rules denies the call.',
    when: (facts, policy) => userRules('deny', facts, policy),
    says: ({ id, reason }) => `The rule ${id} denies this call. ${reason}`.trim(),
    tellsAgent: ({ id, reason }) =>
      `The user's rule "${id}" denies this call, so it did not run. ${reason && `${reason} `}Do not work around this.`,
  }),

  // When a person is asked
  ask('approval-mode', {
    about: "The tool's approval mode is `human`, or it is `auto` and the call is more than a low-risk read.",
    when({ tool, call, connection }) {
      if (!tool || connection) return false;
      const { approval: mode, inherent: level, readLevel = level, effect } = tool.posture;
      const onlyReads = effect !== 'read' && call?.effect === 'read' && !isAbove(readLevel, 'L3');
      return (mode === 'human' || (mode === 'auto' && !onlyReads)) && { level, mode };
    },
    says: ({ level, mode }) =>
      `This ${level} ${LEVEL_NAMES[level]} tool needs approval for each call${mode === 'auto' ? ' that cannot be undone' : ''}.`,
  }),
  ask('exposure', {
    about: 'The agent may have read untrusted content, and the call can change things or send data out.',
    isFlowGuard: true,
    when({ tool, call, exposure, args }, { profile }) {
      if (!tool || !call || (!exposure && profile.trustedStart)) return false;
      const { effect, sends } = call;
      const isHarmless =
        profile.flowGuard === 'strict'
          ? tool.posture.inherent === 'L0'
          : effect === 'read' && (!sends || args?.onlyFollowsLinks);
      const { tool: source = exposure?.sources[0] ?? '', origin = null, at } = exposure?.latest ?? {};
      return !isHarmless && { source, origin, at, effect, sends };
    },
    says({ source, origin, at, effect, sends }) {
      const otherwise = effect === 'read' ? 'its flow guard is strict' : 'this call can change things';
      const risk = sends ? 'this call can send data out' : otherwise;
      if (source === '') return `This agent's chat may hold untrusted content, and ${risk}.`;
      const read =
        at === undefined
          ? `is reading text from ${source}`
          : `read ${describeSource({ tool: source, origin, at })}`;
      return `This agent ${read}, which is untrusted content, and ${risk}.`;
    },
  }),
  ask('injection', {
    about: '`exposure` applies, and the scanner flagged something that the agent read.',
    isFlowGuard: true,
    when: ({ exposure }, _, asks) =>
      asks.some(({ rule }) => rule === 'exposure') && exposure?.flagged && { ...exposure.flagged },
    says: (flagged) =>
      `The scanner flagged ${describeSource(flagged)}: “${flagged.passage}”` +
      (flagged.passage?.includes('<U+001B>')
        ? ' <U+001B> starts a terminal code. Progress bars use such codes, but they can also hide text from you that a model still reads.'
        : ''),
  }),
  allow('contained', {
    answers: ROUTINE,
    about:
      'The call is contained and can be undone, its mode is not `human`, and the flow guard is not strict.',
    when: ({ tool, call }, { profile }, asks) =>
      asks.length > 0 &&
      call?.isUndoable &&
      !call.sends &&
      tool?.posture.approval !== 'human' &&
      !(profile.flowGuard === 'strict' && asks.some(({ rule }) => rule === 'exposure')),
    says: () =>
      'It stays in its sandbox, and can be undone. A connection or a change to a protected file is judged separately.',
  }),
  ask('no-snapshot', {
    about: 'A rule above asks, and the snapshot that would let the call be undone failed.',
    when: ({ call }, _, asks) =>
      asks.length > 0 && call?.snapshotFailure !== undefined && { cause: call.snapshotFailure },
    says: ({ cause }) => `It cannot be undone, because there is no snapshot. ${cause}`,
  }),
  ask('protected-path', {
    about: 'A tool outside the OS sandbox may change a protected file that an argument names.',
    when: ({ args }) => args?.protectedPath !== undefined && { path: args.protectedPath },
    says: ({ path }) => `It may change ${path}, which runs or instructs later, outside any sandbox.`,
  }),
  ask('outside-project', {
    about: "A client's own tool changes a file outside its project.",
    when: ({ args }) => args?.outsidePath !== undefined && { path: args.outsidePath },
    says: ({ path }) => `It changes ${path}, which is outside the project.`,
  }),
  ask('private-address', {
    about: "A client's own tool fetches from this machine or your own network.",
    when: ({ args }) => args?.privateHost !== undefined && { host: args.privateHost },
    says: ({ host }) => `It fetches from ${host}, on this machine or your own network.`,
  }),
  ask('protected-change', {
    about: 'A sandboxed program changed a protected file, which was put back.',
    when: ({ protectedFiles }) => protectedFiles && { paths: protectedFiles },
    says: ({ paths }) =>
      `It changed ${paths.join(', ')}. Such files run or instruct later, outside any sandbox, so the change was undone until you approve it.`,
  }),
  ask('connection', {
    about:
      'A sandboxed program connects to a host that it was not granted. A wildcard grants no private address.',
    when: ({ connection: to }) =>
      to &&
      to.grant !== 'exact' &&
      (to.grant === 'unlisted' || to.isPrivate) && { host: to.host, isPrivate: to.isPrivate },
    says: ({ host, isPrivate }) =>
      `This call connects to ${host}${isPrivate ? ', on this machine or your own network' : ''}.`,
  }),
  allow('link', {
    answers: [...ROUTINE, 'connection'],
    about: 'The connection only follows a link that the agent found, to a public address.',
    when: ({ connection: to }, { profile }) => to?.isLink && !to.isPrivate && profile.flowGuard !== 'strict',
    says: () => 'It only follows a link that the agent found.',
  }),
  allow('open-page', {
    answers: [...ROUTINE, 'connection'],
    about: 'A browser loads or reads a page that it was allowed to open.',
    when: ({ connection }) => connection?.isForOpenPage,
    says: () => 'It belongs to the page that the browser has open.',
  }),
  allow('approved-host', {
    answers: [...ROUTINE, 'connection'],
    about: 'The connection goes to a host that an approved call names.',
    when: ({ connection }) => connection?.isNamedInApproval,
    says: () => 'The approved call names this host.',
  }),
  // These two hold whatever the agent has read: Gatehouse cannot see what was pasted into its chat.
  ask('secret', {
    about: 'The arguments hold a stored secret, and the tool can send data out.',
    when: ({ call, args }, _, asks) =>
      couldLeak(call, asks.length) && args?.secrets?.[0] !== undefined && { names: args.secrets },
    says: ({ names }) =>
      `The arguments hold the secret ${names.join(', ')}, and this tool can send them out.`,
  }),
  ask('credential', {
    about:
      'The arguments hold what looks like a credential, plain or disguised, and the call can send data out.',
    isFlowGuard: true,
    when: ({ call, args }, _, asks) =>
      couldLeak(call, asks.length) && args?.credential !== undefined && { kind: args.credential },
    says: ({ kind }) => `The arguments hold what looks like a credential (${kind}).`,
  }),
  ask('irreversible', {
    about:
      'The call cannot be taken back, as with a force push. Not if you waived approval for this tool and nothing else asks.',
    when({ tool, call }, _, asks) {
      const isWaived =
        tool && isAbove(tool.posture.inherent, 'L3') && ['none', 'confirm'].includes(tool.posture.approval);
      return (
        call?.irreversible !== undefined && (!isWaived || asks.length > 0) && { what: call.irreversible }
      );
    },
    says: ({ what }) => `This is ${what}, which cannot be taken back.`,
  }),
  ask('private-source', {
    about:
      'An allowance would cover a send, but the agent has read another private source since it was given.',
    isFlowGuard: true,
    when({ allowances = [] }, _, asks) {
      const [fewest] = allowances.map(({ newSources }) => newSources).toSorted((a, b) => a.length - b.length);
      return asks.length > 0 && fewest?.[0] !== undefined && { sources: fewest.slice(0, 10) };
    },
    says: ({ sources }) =>
      `Since its allowance was given, this agent has also had access to ${sources.join(', ')}.`,
  }),

  // What answers those
  allow('rule-allow', {
    answers: ANSWERED_BY_RULES,
    about:
      'One of your rules allows the call. It does not answer a secret, a protected file or what cannot be taken back.',
    when: (facts, policy) => userRules('allow', facts, policy),
    says: ({ id, reason }) => `The rule ${id} allows this call. ${reason}`.trim(),
  }),
  allow('allowance', {
    about: 'An allowance covers the call and every reason to ask.',
    when(facts, policy, asks) {
      const answering = facts.allowances?.find((one) => answersAll(one, asks, facts, policy));
      return asks.length > 0 && answering && { id: answering.id };
    },
    says: ({ id }) => `The allowance ${id} covers it.`,
  }),
  ask('rule-ask', {
    about: 'One of your rules asks about the call. No allowance covers that.',
    when: (facts, policy) => !facts.connection?.isNamedInApproval && userRules('ask', facts, policy),
    says: ({ id, reason }) => `The rule ${id} asks about this call. ${reason}`.trim(),
  }),
  ask('many-deletions', {
    about: `The call can write, and its conversation has deleted or emptied ${MANY_FILES} files or more. It asks once.`,
    when: ({ call, filesLost: count = 0 }) => call?.effect !== 'read' && count >= MANY_FILES && { count },
    says: ({ count }) =>
      `This agent has deleted or emptied ${count} files in this conversation. The Changes screen can undo that.`,
  }),
  ask('waiting', {
    about: 'The same call already waits for approval.',
    when: ({ approval }) => approval?.state === 'waiting',
    says: () => 'This call already waits for approval.',
  }),
  ask('confirm', {
    about: 'The agent must confirm each call of this tool, and nothing above asks a person.',
    when: ({ tool, isConfirmed }, _, asks) =>
      tool?.posture.approval === 'confirm' && !isConfirmed && asks.length === 0,
    says: () => 'The agent must confirm each call of this tool with confirm_action.',
  }),
  allow('approved', {
    about: 'A person approved this call.',
    when: ({ approval }) => approval?.state === 'approved' && { by: approval.by },
    says: ({ by }) => `It was approved in the ${by}.`,
  }),
  allow('test-run', {
    about: 'A person started the call as a test run.',
    when: ({ isTestRun }) => isTestRun,
    says: () => 'A person started this test run.',
  }),
  allow('resource-list', {
    about: 'The request only lists resources.',
    when: ({ method }) => method === 'resources/list',
    says: () => 'Listing resources sends nothing and changes nothing.',
  }),

  // When asking fails
  deny('cancelled', 'cancelled', {
    about: 'The client cancelled the call while it waited.',
    when: ({ isCancelled }) => isCancelled,
    says: () => 'The call was cancelled while it waited, and did not run.',
  }),
  deny('denied-by-user', 'denied', {
    about: 'A person denied this call.',
    when: ({ approval }) => approval?.state === 'denied' && { by: approval.by, note: approval.note },
    says: ({ by }) => `It was denied in the ${by}.`,
    tellsAgent({ by, note }, { name }) {
      // Any agent with a terminal can deny, and must not get to speak as the user.
      const from =
        by === 'terminal' ? 'A note came from a terminal, perhaps not from the user' : 'Their note';
      return `The user denied this call to ${name}, and it did not run. Do not retry it or work around it.${note && ` ${from}: ${note}`}`;
    },
  }),
  deny('approval-ended', 'expired', {
    about: 'The approval was used, expired or was withdrawn.',
    when: ({ approval, name }) => approval && approval.state in ENDINGS && { name, state: approval.state },
    says: ({ name, state }) =>
      `${ENDINGS[state]}, so this call did not run. Call ${name} again only if it is still needed.`,
  }),
  deny('path-changed', 'expired', {
    about: 'A path leads somewhere else than when approval was requested.',
    when: ({ approval }) => approval?.havePathsMoved,
    says: () => 'A path in this call leads somewhere else than when the user was asked, so it did not run.',
  }),
  deny('no-call', 'blocked', {
    about: 'A connection needs approval, and no call of an agent is running.',
    when: ({ connection }, _, asks) => connection?.isInCall === false && asks.length > 0,
    says: () => 'No call is running that it could be approved for.',
  }),
  deny('completion', 'denied', {
    about: 'An argument completion would need approval.',
    when: ({ method }, _, asks) => method === 'completion/complete' && asks.length > 0,
    says: () => 'This completion would need approval, and nobody is asked for each keystroke.',
  }),
  deny('unattended', 'denied', {
    about: 'A person would be asked, and the host runs with `--unattended`.',
    when({ isUnattended }, _, asks) {
      const forPerson = isUnattended ? asks.filter(({ rule }) => rule !== 'confirm') : [];
      const why = forPerson.flatMap((one) => RULES.find(({ id }) => id === one.rule)?.says(one) ?? []);
      return forPerson.length > 0 && { askedFor: forPerson.map(({ rule }) => rule), why };
    },
    says: ({ why }) => `It needs approval, and nobody can give it in an unattended run. ${why.join(' ')}`,
  }),
  deny('too-many-waiting', 'rate-limited', {
    about: 'The agent has too many calls waiting for approval or confirmation.',
    when({ waiting, approval }, { limits: { waitingApprovals: limit } }, [first]) {
      if (!waiting || !first || approval) return false;
      return (first.rule === 'confirm' ? waiting.confirmations : waiting.approvals) >= limit && { limit };
    },
    says: ({ limit }) =>
      `This agent is at its limit of ${limit} waiting approvals, so this call was dropped. Finish those first.`,
  }),
];

const ENDINGS: Record<string, string> = {
  used: 'Its approval was already used, and one approval runs one call',
  expired: 'The request or its approval expired',
  cancelled: 'The request was withdrawn',
};

function userRules(decision: Rule['decision'], { forRules }: Facts, { rules }: Policy) {
  const [first, ...others] = (forRules && rules?.matching(forRules)[decision]) ?? [];
  return (
    first && {
      id: first.id,
      reason: first.reason ?? '',
      ...(others.length > 0 && { others: others.slice(0, 20).map(({ id }) => id) }),
    }
  );
}

function missingScope({ tool, call }: Facts, scopes: string[] | null | undefined) {
  if (!tool) return false;
  // A reading tool can be given arguments that write.
  const scope = `${tool.source}:${tool.posture.effect === 'read' && call ? call.effect : tool.posture.effect}`;
  // A client's own tools may do what the agent may do with any source.
  const held = tool.source === CLIENT_SOURCE ? scopes?.map((each) => each.replace(/^[^:]*/, '*')) : scopes;
  return held && !matchesAny(held, scope) && { scope };
}

function levelForCap({ source, posture: { inherent, approval, reasons } }: ToolFacts): Level {
  const isGuarded =
    source !== 'local' && approval === 'auto' && !reasons.some(({ mark }) => mark === 'floor');
  return isGuarded && inherent === 'L5' ? 'L4' : inherent;
}

/** A write on another machine counts where it would otherwise run under an allowance. */
function couldLeak(call: CallFacts | undefined, openAsks: number): boolean {
  return call !== undefined && (call.sends || (call.leavesMachine && openAsks > 0));
}

function answersAll(
  { answers, tools, newSources }: AllowanceFacts,
  asks: DecisionReason[],
  { exposure }: Facts,
  { profile }: Policy,
): boolean {
  if (newSources.length > 0 && profile.flowGuard !== 'watch') return false;
  // Otherwise the first allowed call would, by its own result, make the second one ask.
  const isOwnExposure = exposure?.sources.every((source) => tools.includes(source)) ?? true;
  return asks.every(
    ({ rule, mode }) => answers.includes(rule) || mode === 'auto' || (rule === 'exposure' && isOwnExposure),
  );
}

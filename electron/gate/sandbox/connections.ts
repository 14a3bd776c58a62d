import type { Decision } from '#shared/decision.ts';
import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import { decide, ruleOf } from '../../policy/decide.ts';
import type { SandboxFacts, ApprovalFacts, ConnectionFacts } from '../../policy/facts.ts';
import { decideConnection } from '../../policy/reach.ts';
import type { ApprovalRequest } from '../../state/approvals/inbox.ts';
import type { Permit } from '../authorize.ts';
import type { CallRecord } from '../call-record.ts';
import type { Call, Target, Notice } from '../call.ts';
import type { CallEffects } from '../effects/call-effects.ts';
import type { FactFinder } from '../find-facts.ts';
import type { Prompts } from '../prompts.ts';

export interface RunningCall {
  permit: Permit;
  call: Call;
  record: CallRecord;
  ended: AbortSignal;
}

interface ConnectionJudgeParts {
  facts: FactFinder;
  prompts: Prompts;
  effects: CallEffects;
}

/** Judges a connection as part of the call that opens it, and holds it while a person is asked. Also judges its commands. */
export class ConnectionJudge {
  readonly #parts: ConnectionJudgeParts;

  constructor(parts: ConnectionJudgeParts) {
    this.#parts = parts;
  }

  /** Returns what to tell the agent, or nothing if the connection is allowed. */
  async judge(
    connection: SandboxFacts['connection'],
    { permit, call, record, ended }: RunningCall,
  ): Promise<Notice | undefined> {
    const { prompts } = this.#parts;
    const { host } = connection;
    let target = permit.recheck();
    let approval = prompts.findOpen(target, host);
    let decision = this.decide(connection, target, approval?.facts(target));
    if (decision.decision === 'ask') {
      approval ??= prompts.openForConnection(
        target,
        this.#parts.effects.of(target, connection),
        connection,
        decision,
        record,
      );
      await prompts.hold(approval.request, call, target.principal.profile.holdSeconds, ended);
      target = permit.recheck();
      decision = this.decide(connection, target, approval.facts(target));
    }
    record.matched(decision);
    // Once the call has ended, an approval is left for the next one.
    if (approval && (decision.decision === 'ask' || (decision.decision === 'allow' && ended.aborted)))
      return pendingNotice(approval.request, host);
    const [reason] = decision.reasons;
    if (decision.decision === 'deny' && reason) {
      const rule = ruleOf(reason);
      const text =
        rule.id === 'denied-by-user'
          ? `The user denied its connection to ${host}. Do not retry it or work around it.`
          : `Its connection to ${host} was denied. ${rule.says(reason)}`;
      // The call may go on and succeed, and no approval row would tell of this.
      if (rule.id === 'unattended') record.signal('sandbox-block', text);
      return { outcome: rule.outcome ?? 'denied', text };
    }
    approval?.use();
    record.connected(host, decision);
    return undefined;
  }

  /** Whether one of the user's rules asks about or denies this connection, even if its host is granted. */
  isRuled(connection: ConnectionFacts, target: Target): boolean {
    const { facts, effects } = this.#parts;
    const { rules } = facts.policyFor(target.principal);
    if (!rules?.rules.some(({ hosts, decision }) => hosts && decision !== 'allow')) return false;
    const { ask, deny } = rules.matching(facts.forRules(target, effects.of(target, connection), connection));
    return (ask ?? deny) !== undefined;
  }

  /** Before the call, the rules saw only the words that its grants fix. No command is held for a prompt. */
  refusalOf(command: string[], { permit, record }: RunningCall): string | undefined {
    const { facts, effects } = this.#parts;
    const policy = facts.policyFor(permit.principal);
    if (!policy.rules?.rules.length) return undefined;
    const target = { ...permit, tool: { ...permit.tool, commands: [command] } };
    const decision = decide({ forRules: facts.forRules(target, effects.of(permit)) }, policy);
    const [reason] = decision.reasons;
    if (!reason || decision.decision === 'allow' || (decision.decision === 'ask' && permit.isApproved))
      return undefined;
    record.matched(decision);
    const next =
      decision.decision === 'ask'
        ? "It can be approved only if it is listed in full among the tool's commands. Tell the user."
        : 'Do not work around this.';
    return `Its command did not run. ${ruleOf(reason).says(reason)} ${next}`;
  }

  decide(
    connection: SandboxFacts['connection'],
    target: Target,
    approval: ApprovalFacts | null = null,
  ): Decision {
    const { facts, effects } = this.#parts;
    const { principal } = target;
    const call = effects.of(target, connection);
    const forRules = facts.forRules(target, call, connection);
    // A granted host was part of the decision on the call, so only the user's rules are left.
    if (decideConnection(connection).decision === 'allow')
      return decide({ ...facts.aboutHost(), connection, forRules, approval }, facts.policyFor(principal));
    const known = facts.aboutCall(target, call);
    return decide(
      {
        ...known,
        // The call itself has been allowed. What is judged now is that it sends data out.
        isConfirmed: true,
        // Pressing Run approves what the arguments name, and not whatever else the program connects to.
        isTestRun: false,
        args: facts.aboutLeaks(target),
        connection,
        forRules,
        approval,
        allowances: known.allowances.map((one) => ({ ...one, answers: [...one.answers, 'connection'] })),
      },
      facts.policyFor(principal),
    );
  }
}

function pendingNotice({ token, clientTool }: ApprovalRequest, host: string): Notice {
  const next = clientTool
    ? 'run the same command again'
    : `call ${CONFIRM_TOOL_NAME} with {"token":"${token}"} to run the call again`;
  const text =
    `Its connection to ${host} waits for the user's approval in the Gatehouse window ("gatehouse open" shows it). ` +
    `Tell the user, then ${next}.`;
  return { outcome: 'pending', text, token };
}

import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import type { ApprovalRequest, BoundCall } from '../approvals/inbox.ts';
import { STAGED_SECONDS } from '../approvals/staged-calls.ts';
import { cutText } from '../audit/abridge.ts';
import { AUTHOR } from './admit.ts';
import { allowanceFor } from './allow.ts';
import { askInClient } from './ask-in-client.ts';
import { Refusal, type Call, type GateParts, type Target } from './call.ts';
import type { CallRecord } from './call-record.ts';
import { concernsAbout, reasonsToAsk, type Concern } from './concerns.ts';
import { questionFor } from './question.ts';
import { reportWaiting } from './report-waiting.ts';

/** Returns only if the call may run: with the request, if a person approved one. */
export async function ask(
  gate: GateParts,
  target: Target,
  call: Call,
  record: CallRecord,
): Promise<ApprovalRequest | undefined> {
  const approved = isNeverAsked(target, call) ? undefined : await requireApproval(gate, target, call, record);
  record.expectTurn();
  return approved;
}

async function requireApproval(
  gate: GateParts,
  target: Target,
  call: Call,
  record: CallRecord,
): Promise<ApprovalRequest | undefined> {
  const { principal, tool, args, confirms } = target;
  const bound = {
    principalId: principal.id,
    toolName: tool.listing.name,
    fingerprint: tool.fingerprint,
    setup: tool.setup,
    args,
  };

  const request =
    (typeof confirms === 'object' ? confirms : gate.inbox.findOpen(bound)) ??
    requestIfNeeded(gate, target, call, bound, record);
  if (request) {
    record.approval({ approvalId: request.id, approvedBy: undefined, allowanceId: undefined });
    if (request.state === 'waiting') record.wait('approval');
    await askInClient(gate, request, target, call);
    await hold(gate, request, call, principal.profile.holdSeconds);
    takeYes(gate, request, call);
    record.approval({ approvedBy: request.by ?? undefined });
    return request;
  }
  if (confirms === 'staged') record.approval({ approvedBy: 'token' });
  else if (tool.posture.approval === 'confirm') throw stage(gate, bound);
  return undefined;
}

/** Whether a call without a yes would be put to a person if it arrived now. */
export function mustAsk(gate: GateParts, target: Target, call: Call): boolean {
  if (isNeverAsked(target, call)) return false;
  const askedFor = reasonsToAsk(concernsAbout(gate, target));
  return askedFor.length > 0 && !allowanceFor(gate, target, askedFor);
}

/** Like the list of tools, that of resources sends nothing and changes nothing. */
function isNeverAsked({ principal }: Target, { part }: Call): boolean {
  return principal === AUTHOR || part?.method === 'resources/list';
}

function requestIfNeeded(
  gate: GateParts,
  target: Target,
  call: Call,
  bound: BoundCall,
  record: CallRecord,
): ApprovalRequest | undefined {
  const concerns = concernsAbout(gate, target);
  const askedFor = reasonsToAsk(concerns);
  const allowance = askedFor.length > 0 ? allowanceFor(gate, target, askedFor) : undefined;
  if (allowance) {
    record.approval({ approvedBy: 'allowance', allowanceId: allowance.id });
    return undefined;
  }
  signalFlowGuard(concerns, bound.toolName, record);
  if (askedFor.length === 0) return undefined;
  if (call.part?.method === 'completion/complete')
    throw new Refusal(
      'denied',
      'This completion would need approval, and nobody is asked for each keystroke.',
    );
  requireRoom(gate.inbox.openOf(bound.principalId).length, gate.limits.waitingApprovals);
  const paths = gate.paths.ofCall(target.tool, target.args);
  return gate.inbox.add({ ...bound, paths }, questionFor(gate, target, concerns));
}

function signalFlowGuard(concerns: Concern[], toolName: string, record: CallRecord): void {
  const raised = concerns.filter(({ kind }) => kind !== 'approval-mode');
  if (raised.length === 0) return;
  const asked = raised.every(({ watched }) => watched) ? 'Would have asked' : 'Asked';
  record.signal('flow-guard', `${asked} before ${toolName}. ${raised.map(({ reason }) => reason).join(' ')}`);
}

function requireRoom(waiting: number, limit: number): void {
  if (waiting < limit) return;
  throw new Refusal(
    'rate-limited',
    `This agent is at its limit of ${limit} waiting approvals, so this call was dropped. Finish those first.`,
  );
}

function stage({ staged, limits }: GateParts, bound: BoundCall): Refusal {
  requireRoom(staged.countOf(bound.principalId), limits.waitingApprovals);
  const token = staged.stage(bound);
  return new Refusal(
    'staged',
    `Staged, not run yet. To run it, call ${CONFIRM_TOOL_NAME} with {"token":"${token}"} within ${STAGED_SECONDS} s. ` +
      `Preview: ${bound.toolName} ${cutText(JSON.stringify(bound.args), 4000)}`,
    { 'gatehouse/token': token },
  );
}

async function hold(
  { inbox }: GateParts,
  request: ApprovalRequest,
  call: Call,
  seconds: number,
): Promise<void> {
  if (request.state !== 'waiting') return;
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), seconds * 1000);
  const stopReporting = reportWaiting(call, 'Waiting for the user to approve this call in Gatehouse');
  await inbox.hold(
    request,
    AbortSignal.any([over.signal, call.cancelled, ...(call.gone ? [call.gone] : [])]),
  );
  clearTimeout(timer);
  stopReporting();
}

function takeYes({ inbox }: GateParts, request: ApprovalRequest, { cancelled, gone, part }: Call): void {
  if (cancelled.aborted) {
    inbox.cancelWhere((open) => open === request && open.callers === 0, 'The agent cancelled the call.');
    throw new Refusal('cancelled', 'The call was cancelled while it waited, and did not run.');
  }
  // A yes is left for the agent's next call: nothing runs behind the back of a caller that has gone.
  if (gone?.aborted !== true && inbox.spendYes(request)) return;
  // confirm_action answers with a tool's result, which a prompt or a resource is not.
  if (part && (request.state === 'waiting' || request.state === 'approved'))
    throw new Refusal(
      'pending',
      `This request waits for the user's approval in the Gatehouse window ("gatehouse open" shows it). Tell the user, then make the same request again.`,
    );
  throw refusalOf(request);
}

function refusalOf({ state, token, note, by, toolName }: ApprovalRequest): Refusal {
  if (state === 'waiting' || state === 'approved') {
    return new Refusal(
      'pending',
      `${toolName} has not run: it waits for the user's approval in the Gatehouse window ("gatehouse open" shows it). ` +
        `Tell the user, then call ${CONFIRM_TOOL_NAME} with {"token":"${token}"} to go on.`,
      { 'gatehouse/token': token },
    );
  }
  if (state === 'denied') {
    // Any agent with a terminal can deny, and must not get to speak as the user.
    const from = by === 'terminal' ? 'A note came from a terminal, perhaps not from the user' : 'Their note';
    const said = note === '' ? '' : ` ${from}: ${note}`;
    return new Refusal(
      'denied',
      `The user denied this call to ${toolName}, and it did not run. Do not retry it or work around it.${said}`,
    );
  }
  const cause = {
    used: 'Its approval was already used, and one approval runs one call',
    expired: 'The request expired',
    cancelled: 'The request was withdrawn',
  };
  return new Refusal(
    'expired',
    `${cause[state]}, so this call did not run. Call ${toolName} again only if it is still needed.`,
  );
}

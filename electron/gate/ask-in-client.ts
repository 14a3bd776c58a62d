import { describeRisk } from '#shared/levels.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { fieldsOf } from '../base/json.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { ApprovalRequest, Inbox } from '../state/approvals/inbox.ts';
import type { Call, Target } from './call.ts';
import { canAnswer } from './server-requests.ts';

/** Arguments are never cut in a prompt, and a client's dialog is no place to read more. */
export const LONGEST_MESSAGE = 8000;

export const YES_OR_NO = {
  type: 'object',
  properties: { approve: { type: 'boolean', title: 'Run this call', default: true } },
} as const;

interface Asking {
  request: ApprovalRequest;
  target: Target;
  call: Call;
  lookUpAgain: () => Target;
}

/** Puts a waiting request to the agent's own client, if its profile says so. With no answer, it waits on in the window. */
export async function askInClient(
  inbox: Inbox,
  mask: Mask,
  { request, target, call, lookUpAgain }: Asking,
): Promise<void> {
  const { client } = call;
  if (!client || !isClientEnough(target, request)) return;
  if (request.state !== 'waiting' || request.callers > 0) return;
  const message = messageFor(mask, request);
  const approval = {
    method: 'elicitation/create',
    params: { mode: 'form', message, requestedSchema: YES_OR_NO },
  } as const;
  if (message.length > LONGEST_MESSAGE || !canAnswer(client.capabilities, approval)) return;

  const over = new AbortController();
  // An approval in the window must not run the call of a client that is off the line.
  const inWindow = client.leavesToAnswer ? null : inbox.hold(request, over.signal).then(() => over.abort());
  const answers = await client
    .ask({ approval }, AbortSignal.any([over.signal, call.cancelled]))
    .catch(() => null);
  over.abort();
  await inWindow;

  const { action, content } = fieldsOf(answers?.approval);
  if (action !== 'accept' && action !== 'decline') return;
  const approve = action === 'accept' && (fieldsOf(content).approve ?? true) === true;
  if (!inbox.openOf(request.principalId).includes(request)) return;
  if (approve && !isClientEnough(lookUpAgain(), request)) return;
  inbox.decide(request.id, { approve, by: 'client', note: '' });
}

/** A client can answer unaided, so what is critical, cannot be taken back or sends a secret out is left to the window. */
function isClientEnough({ principal, tool }: Target, { question }: ApprovalRequest): boolean {
  return (
    principal.profile.elicit &&
    tool.posture.inherent !== 'L5' &&
    !question.askedFor.some((rule) => ['secret', 'protected-path', 'irreversible'].includes(rule))
  );
}

function messageFor(mask: Mask, { toolName, question, args }: ApprovalRequest): string {
  return [
    `Gatehouse asks: may ${question.agent} run ${toolName} (${describeRisk(question.risk)})?`,
    ...question.reasons,
    JSON.stringify(mask.fields(args), null, 2),
  ]
    .map((paragraph) => revealHidden(paragraph))
    .join('\n\n');
}

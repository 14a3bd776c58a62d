import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import type { Principal } from '../agents/agents.ts';
import type { BoundCall } from '../approvals/inbox.ts';
import type { OfferedTool } from '../offered-tool.ts';
import { NOT_SCANNED } from '../upstream/scan-seen.ts';
import { identify, requireUnpaused } from './admit.ts';
import { Refusal, type Call, type GateParts, type Target } from './call.ts';
import { obstacleTo } from './reach.ts';

export function resolve(gate: GateParts, principal: Principal, call: Call): Target {
  const { name, args } = call;
  if (name !== CONFIRM_TOOL_NAME) return { principal, tool: reach(gate, principal, call, name), args };

  const { token, ...others } = args;
  if (typeof token !== 'string' || Object.keys(others).length > 0) {
    throw new Refusal(
      'invalid',
      `${CONFIRM_TOOL_NAME} takes one argument, "token". It runs the call exactly as it was first made.`,
    );
  }
  const request = gate.inbox.findByToken(principal.id, token);
  const bound = request ?? gate.staged.take(principal.id, token);
  if (!bound)
    throw new Refusal(
      'expired',
      'This token is unknown, used or expired, so nothing ran. Call the tool again if it is still needed.',
    );
  return {
    principal,
    tool: reachSame(gate, principal, call, bound),
    args: bound.args,
    confirms: request ?? 'staged',
  };
}

/** The same call as the agent and the tool now stand, or a refusal. */
export function resolveAgain(gate: GateParts, target: Target, call: Call): Target {
  const principal = identify(gate, call.credential);
  requireUnpaused(gate);
  const { listing, fingerprint, setup } = target.tool;
  const tool = reachSame(gate, principal, call, { toolName: listing.name, fingerprint, setup });
  return { ...target, principal, tool };
}

/** Parts and tools are looked up apart, so that no tool call can name a part. */
function find(gate: GateParts, { credential, part }: Call, name: string): OfferedTool | undefined {
  if ('draft' in credential) return credential.draft;
  if (!part) return gate.offer().get(name);
  const offered = gate.offeredParts().find(({ id }) => id === name);
  if (!offered || part.outbound !== true) return offered;
  return { ...offered, posture: { ...offered.posture, labels: [...offered.posture.labels, 'outbound'] } };
}

function reach(gate: GateParts, principal: Principal, call: Call, name: string): OfferedTool {
  const tool = find(gate, call, name);
  const obstacle = tool && obstacleTo(tool, principal.profile);
  if (tool && !obstacle) return tool;
  if (obstacle?.changed === true) {
    throw new Refusal(
      'withheld',
      `${name} is withheld: its definition changed, and the user has not accepted the change. Tell the user.`,
    );
  }
  if (obstacle?.reason === NOT_SCANNED.text)
    throw new Refusal('withheld', `${name} did not run. ${obstacle.reason} Try again in a few seconds.`);
  // The same words whether or not it exists, so that an agent learns nothing of what it cannot reach.
  const refusal = new Refusal(
    'unreachable',
    call.part ? 'Unknown prompt or resource.' : `Unknown tool: ${name}`,
  );
  // The audit log is told the cause.
  throw Object.assign(refusal, { cause: obstacle?.reason });
}

function reachSame(
  gate: GateParts,
  principal: Principal,
  call: Call,
  bound: Pick<BoundCall, 'toolName' | 'fingerprint' | 'setup'>,
) {
  const tool = reach(gate, principal, call, bound.toolName);
  if (tool.fingerprint === bound.fingerprint && tool.setup === bound.setup) return tool;
  throw new Refusal(
    'withheld',
    `${bound.toolName} changed after this call was made, so it did not run. List the tools and call it again.`,
  );
}

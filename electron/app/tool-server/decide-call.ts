import { agentProfileSchema } from '#shared/agent-profile.ts';
import type { Decision } from '#shared/decision.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { irreversibleAmong } from '../../gate/effects/call-effects.ts';
import { decide, worstCaseOf } from '../../policy/decide.ts';
import type { Facts, Policy, ToolFacts } from '../../policy/facts.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { effectOfCall } from '../../scanning/effects/call-effect.ts';
import type { Mask } from '../../scanning/masking/mask.ts';

/** Whoever exported the tools chose them, so no cap applies. Nothing here follows what the agent has read. */
const POLICY: Policy = {
  profile: agentProfileSchema.parse({ tools: ['*'], maxRisk: 'L5', trustedStart: true }),
  limits: DEFAULT_LIMITS,
};

interface Standing {
  /** The server was started with `--allow` for this tool. */
  isAllowed: boolean;
  isApproved: boolean;
}

/** For the README, which says what will happen before there is a call. */
export function asksEachCall(tool: ToolFacts, commands: string[]): boolean {
  const call = { ...callOf(tool), irreversible: irreversibleAmong(commands)?.what };
  return decide({ tool, call }, POLICY).decision === 'ask';
}

/** The app's own rules, on the facts that a server without the app has. */
export function decideCall(
  tool: RunnableTool,
  args: Arguments,
  mask: Mask,
  { isAllowed, isApproved }: Standing,
): Decision {
  const facts: Facts = { name: tool.listing.name, tool, isConfirmed: isAllowed };
  if (isTooDeep(args, POLICY.limits.argumentDepth))
    return decide({ ...facts, args: { isTooDeep: true } }, POLICY);
  const sent = JSON.stringify(args);
  return decide(
    {
      ...facts,
      call: { ...callOf(tool), irreversible: irreversibleOf(tool, args) },
      args: {
        bytes: Buffer.byteLength(sent),
        schemaProblems: holdsRoundedInteger(args)
          ? ['an integer is too large to arrive exactly, so send it as a string']
          : tool.argumentProblems(args),
        secrets: mask.namesIn(sent),
        // There is no journal to put the real text back from, so writing it would destroy that text.
        strayPlaceholder:
          tool.posture.effect === 'read'
            ? undefined
            : mask
                .names()
                .map((name) => `[secret:${name}]`)
                .find((placeholder) => sent.includes(placeholder)),
      },
      allowances: isAllowed
        ? [{ id: '--allow', answers: ['approval-mode'], tools: [tool.id], newSources: [] }]
        : [],
      approval: isApproved ? { state: 'approved', by: 'client', note: '', havePathsMoved: false } : null,
    },
    POLICY,
  );
}

/** There are no snapshots, so only a call that changes nothing counts as undoable. */
function callOf(tool: ToolFacts) {
  const { isContained, effect } = tool.posture;
  return { ...worstCaseOf(tool), isUndoable: isContained && effect === 'read' };
}

function irreversibleOf({ listing, grants, posture }: RunnableTool, args: Arguments): string | undefined {
  const { effect, isContained } = posture;
  const granted = irreversibleAmong(grants?.commands ?? []);
  if (granted || isContained || effect === 'read') return granted?.what;
  const { name, description, inputSchema } = listing;
  const call = { name, description, inputSchema, effect, args, isContained, isReadOnlyConnection: false };
  return effectOfCall(call).irreversible?.what;
}

function isTooDeep(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isTooDeep(item, levels - 1));
}

/** The SDK's transport has already parsed the message. From 1e21, a number is no one's id. */
function holdsRoundedInteger(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsRoundedInteger);
}

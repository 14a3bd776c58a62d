import type { AllowanceLength, AllowanceOffer, AskedFor, Decider } from '#shared/approval-views.ts';
import { boundaryOf } from '#shared/boundary.ts';
import { canBeAllowed, type Allowance } from '../approvals/allowances.ts';
import { declaredArguments } from '../approvals/declared-arguments.ts';
import type { ApprovalRequest } from '../approvals/inbox.ts';
import { UserError } from '../user-error.ts';
import { everyPrincipal } from './admit.ts';
import type { GateParts, Target } from './call.ts';
import { reachableTools } from './reach.ts';

type Asked = Pick<Target, 'principal' | 'tool' | 'args'>;

export interface AllowanceChoice {
  length: AllowanceLength;
  /** From the prompt's offer. */
  siblings: string[];
}

/** What a person could allow from this call's prompt. A secret on its way out is always asked about. */
export function allowanceOfferFor(
  gate: GateParts,
  { principal, tool, args }: Asked,
  askedFor: AskedFor[],
): AllowanceOffer | null {
  const isTool = gate.offer().has(tool.listing.name);
  if (!isTool || !canBeAllowed(tool.posture) || askedFor.includes('secret')) return null;
  const boundary = boundaryOf(declaredArguments(tool, args), gate.paths.isFolderFor(tool));
  if (!boundary || gate.mask.namesIn(JSON.stringify(boundary)).length > 0) return null;
  const siblings = reachableTools(gate.offer(), principal.profile)
    .filter(
      (other) =>
        other !== tool && other.source === tool.source && other.posture.effect === tool.posture.effect,
    )
    .map(({ listing, posture: { inherent, effective, reasons } }) => ({
      name: listing.name,
      risk: { inherent, effective, reasons },
    }));
  return { boundary, siblings };
}

/** The one allowance that answers every reason for asking about this call. */
export function allowanceFor(
  gate: GateParts,
  { principal, tool, args }: Asked,
  askedFor: AskedFor[],
): Allowance | undefined {
  return gate.allowances.covering(principal.id, tool, args).find(({ answers, tools }) => {
    // Otherwise the first allowed call would, by its own answer, make the second one ask.
    const exposedByItself = () =>
      gate.exposures.sourcesOf(principal).every((source) => tools.some(({ name }) => name === source));
    return askedFor.every(
      (reason) => answers.includes(reason) || (reason === 'exposure' && exposedByItself()),
    );
  });
}

/** Says yes to a request, and to its like from now on, those that already wait included. */
export function allow(
  gate: GateParts,
  request: ApprovalRequest,
  { length, siblings }: AllowanceChoice,
  by: Decider,
): Allowance {
  const offer = requireOffer(request, siblings);
  const principal = everyPrincipal(gate).find(({ id }) => id === request.principalId);
  if (!principal) throw new UserError('That agent no longer exists.');
  const tools = [request.toolName, ...siblings].flatMap((name) => gate.offer().get(name) ?? []);
  const terms = { principal, tools, boundary: offer.boundary, answers: request.question.askedFor, length };
  const allowance = gate.allowances.add(terms, by);

  gate.inbox.decide(request.id, { approve: true, by, note: '' });
  for (const other of gate.inbox.waiting()) {
    const tool = gate.offer().get(other.toolName);
    if (other.principalId !== principal.id || !tool) continue;
    if (allowanceFor(gate, { principal, tool, args: other.args }, other.question.askedFor))
      gate.inbox.decide(other.id, { approve: true, by, note: coveredBy(allowance.id) });
  }
  return allowance;
}

/** It takes with it the yeses that it gave and no call has used yet. */
export function withdrawAllowance({ allowances, inbox }: GateParts, id: string, by: Decider): void {
  allowances.withdraw(id, by);
  inbox.cancelWhere(({ note }) => note === coveredBy(id), 'Its allowance was withdrawn.');
}

function coveredBy(id: string): string {
  return `Covered by the allowance ${id}.`;
}

export function requireOffer({ question, toolName }: ApprovalRequest, siblings: string[]): AllowanceOffer {
  const offer = question.allowance;
  if (!offer) {
    throw new UserError(
      `This call of ${toolName} can only be approved once. An allowance needs a repository, folder, origin or recipient ` +
        'in the arguments, and never covers deleting, running code or sending a secret.',
    );
  }
  const stranger = siblings.find((name) => !offer.siblings.some((sibling) => sibling.name === name));
  if (stranger === undefined) return offer;
  const choices = offer.siblings.map(({ name }) => name).join(', ') || 'none';
  throw new UserError(`${stranger} cannot be allowed together with ${toolName}. These can: ${choices}.`);
}

/** An allowance ends with its agent, or once none of its tools is what was allowed. */
export function endStaleAllowances(gate: GateParts): void {
  const { allowances, offer } = gate;
  allowances.sweep(
    (allowance) =>
      !everyPrincipal(gate).some(({ id }) => id === allowance.principalId) ||
      !allowance.tools.some(({ name }) => {
        const tool = offer().get(name);
        return tool && tool.withheld?.changed !== true && allowances.standsFor(allowance, tool);
      }),
  );
}

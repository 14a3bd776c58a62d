import { MOST_QUEUED } from '../agents/call-slots.ts';
import { requireUnpaused } from './admit.ts';
import { Refusal, type Call, type GateParts, type Target } from './call.ts';

/** Two fewer than the sandbox has workers, so that one agent always leaves room for another. */
const MOST_SANDBOXED = 6;
const RETRY_SECONDS = 5;

/** Waits until the agent has room for one more running call. Disposing of the turn makes room again. */
export async function takeTurn(
  gate: GateParts,
  { principal, tool }: Target,
  call: Call,
): Promise<DisposableStack> {
  const { id, profile } = principal;
  // The narrow lane comes first, so that a call which waits in it holds up no proxied call.
  const lanes: [string, () => number][] =
    tool.source === 'local' ? [[`sandbox ${id}`, () => MOST_SANDBOXED]] : [];
  const profileNow = () => gate.agents.principals().find((other) => other.id === id)?.profile ?? profile;
  lanes.push([`all ${id}`, () => profileNow().maxConcurrent]);
  const until = call.gone ? AbortSignal.any([call.cancelled, call.gone]) : call.cancelled;
  const eviction = call.gone && call.evict && { gone: call.gone, stop: call.evict };

  using turn = new DisposableStack();
  for (const [lane, most] of lanes) {
    if (gate.slots.isCrowded(lane))
      throw new Refusal(
        'rate-limited',
        `This agent already has ${MOST_QUEUED} calls waiting their turn, so the tool did not run. Retry in ${RETRY_SECONDS} s.`,
        { 'gatehouse/retryAfter': RETRY_SECONDS },
      );
    if (turn.use(await gate.slots.take(lane, most, until, eviction))) continue;
    requireUnpaused(gate);
    throw new Refusal('cancelled', 'The call was cancelled before its turn came, and did not run.');
  }
  return turn.move();
}

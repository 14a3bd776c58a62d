import { isDeepStrictEqual } from 'node:util';
import type { Principal } from '../agents/agents.ts';
import { YES_LASTS_MS } from '../approvals/inbox.ts';
import { Deadline } from '../deadline.ts';
import type { ToolRun } from '../offered-tool.ts';
import { messageOf } from '../user-error.ts';
import { identify, pausedText, requireUnpaused } from './admit.ts';
import { ask, mustAsk } from './ask.ts';
import { Refusal, type Answer, type Call, type GateParts, type Target } from './call.ts';
import { CallRecord } from './call-record.ts';
import { check } from './check.ts';
import { followFlow } from './follow-flow.ts';
import { requireOutsideHome } from './home-paths.ts';
import { inspect } from './inspect.ts';
import { meter, meterTool } from './meter.ts';
import { relayFor } from './relay.ts';
import { noteRepeats } from './repeats.ts';
import { resolve, resolveAgain } from './resolve.ts';
import { takeTurn } from './turn.ts';
import { putBackOriginals } from './write-back.ts';

/** The one path that every call takes. It never rejects: an error in any step refuses the call. */
export function passGate(gate: GateParts, call: Call): Promise<Answer> {
  const answer: Promise<Answer> = takeSteps(gate, call).finally(() => gate.running.delete(answer));
  gate.running.add(answer);
  return answer;
}

async function takeSteps(gate: GateParts, made: Call): Promise<Answer> {
  using stop = gate.pause.watch(made.cancelled);
  const call = { ...made, cancelled: stop.signal };
  const record = new CallRecord(gate, call);
  let principal: Principal | undefined;
  let run: ToolRun;
  try {
    record.step('identify');
    principal = identify(gate, call.credential);
    record.identified(principal);

    record.step('meter');
    meter(gate, principal, call, record);
    requireUnpaused(gate);

    record.step('resolve');
    const target = resolve(gate, principal, call);
    record.resolved(target);
    meterTool(gate, target, record);

    record.step('check');
    if (call.malformed === true)
      throw new Refusal(
        'invalid',
        'The arguments are not a JSON object, so the tool did not run. Send them again as one.',
      );
    check(gate, target);

    record.step('ask');
    run = await askAndRun(gate, target, call, record);
  } catch (error) {
    run = record.refused(
      error instanceof Refusal
        ? error
        : new Refusal('error', `Gatehouse stopped this call: ${messageOf(error)}`),
    );
  }
  return record.end(principal && !gate.pause.on ? noteRepeats(gate, principal, call, run, record) : run);
}

/** During any wait, the token, the profile, the tool or the agent's exposure may have changed. */
async function askAndRun(gate: GateParts, asked: Target, call: Call, record: CallRecord): Promise<ToolRun> {
  for (let target = asked; ;) {
    const approved = await ask(gate, target, call, record).finally(() => resolveAgain(gate, asked, call));
    const yesLapses = approved ? new Deadline(YES_LASTS_MS) : undefined;
    using _turn = await takeTurn(gate, target, call);
    // An agent that keeps its own lanes full must not be able to save a yes for later.
    if (yesLapses?.hasPassed === true)
      throw new Refusal('expired', 'The approval expired while the call waited its turn, so it did not run.');
    target = resolveAgain(gate, target, call);
    if (approved && !isDeepStrictEqual(approved.paths, gate.paths.ofCall(target.tool, target.args)))
      throw new Refusal(
        'expired',
        'A path in this call leads somewhere else than when it was approved, so it did not run.',
      );
    if (approved || !mustAsk(gate, target, call)) return await runTool(gate, target, call, record);
  }
}

async function runTool(gate: GateParts, target: Target, call: Call, record: CallRecord): Promise<ToolRun> {
  // A link may have changed during a wait.
  requireOutsideHome(gate.home, target);
  const args = putBackOriginals(gate, target);
  record.step('record');
  record.start();

  record.step('run');
  using _flow = followFlow(gate, target, call);
  const run = await target.tool.run(args, relayFor(gate, target, call, record));

  record.step('inspect');
  let told: ToolRun;
  try {
    told = inspect(gate, target, run, record);
  } catch (error) {
    if (call.part) throw error;
    const { outcome, meta } = error instanceof Refusal ? error : new Refusal('error', '');
    throw new Refusal(
      outcome,
      `${messageOf(error)} The tool ran, so check its effect before you call it again.`,
      meta,
    );
  }
  if (told.outcome !== 'cancelled' || !gate.pause.on) return told;
  const text = pausedText('This call was stopped while it ran, and may have done part of its work.');
  return { ...told, outcome: 'denied', result: { content: [{ type: 'text', text }] } };
}

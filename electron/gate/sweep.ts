import type { Changes } from '../changes.ts';
import { logFailure } from '../user-error.ts';
import { everyPrincipal } from './admit.ts';
import { endStaleAllowances } from './allow.ts';
import type { GateParts } from './call.ts';
import { obstacleTo } from './reach.ts';

const SWEEP_MS = 5000;

/** Clears away what has expired or lost its meaning. No guard depends on it: each checks for itself when it is used. */
export function keepSwept(gate: GateParts, changes: Changes): Disposable {
  const sweep = () => {
    try {
      withdrawStalePrompts(gate);
      gate.inbox.sweep();
      gate.staged.sweep(({ toolName, setup }) => findTool(gate, toolName)?.setup !== setup);
      endStaleAllowances(gate);
    } catch (error) {
      logFailure('clear away expired approvals', error);
    }
  };
  const timer = setInterval(sweep, SWEEP_MS).unref();
  const stopListening = changes.listen(['tools', 'agents'], sweep);
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      stopListening();
    },
  };
}

function findTool({ offer, offeredParts }: GateParts, name: string) {
  return offer().get(name) ?? offeredParts().find(({ id }) => id === name);
}

/** So that a person is not asked about a call that no yes could run any more. */
function withdrawStalePrompts(gate: GateParts): void {
  const { inbox, pause } = gate;
  if (pause.on) inbox.cancelWhere(() => true, 'Gatehouse was paused.');
  inbox.cancelWhere(({ principalId, toolName, fingerprint, setup }) => {
    const profile = everyPrincipal(gate).find(({ id }) => id === principalId)?.profile;
    if (!profile || Date.now() >= (profile.expiresAt ?? Infinity)) return true;
    const tool = findTool(gate, toolName);
    return tool?.fingerprint !== fingerprint || tool.setup !== setup || obstacleTo(tool, profile) !== null;
  }, 'The tool or the agent changed while the call waited.');
}

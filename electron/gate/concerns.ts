import type { AskedFor } from '#shared/approval-views.ts';
import { LEVEL_NAMES } from '#shared/levels.ts';
import { findCredentials } from '#shared/scan/credentials.ts';
import { exposureReason, injectionReason } from '../flow/explain.ts';
import { isRiskyOnceExposed } from '../flow/flow-guard.ts';
import { onlyFollows } from '../flow/following.ts';
import type { GateParts, Target } from './call.ts';
import { writeBack } from './write-back.ts';

/** One reason to put a call to a person. */
export interface Concern {
  kind: AskedFor;
  reason: string;
  /** The agent's flow guard only records this one. */
  watched?: boolean;
}

/** What the tool's approval mode and the flow guard have to say about a call. It changes nothing. */
export function concernsAbout(gate: GateParts, target: Target): Concern[] {
  const { posture } = target.tool;
  const concerns: Concern[] = [];
  if (posture.approval === 'human') {
    const level = `${posture.inherent} ${LEVEL_NAMES[posture.inherent]}`;
    concerns.push({
      kind: 'approval-mode',
      reason: `This ${level} tool needs a person's yes for each call.`,
    });
  }

  const watched = target.principal.profile.flowGuard === 'watch';
  for (const concern of exposureConcerns(gate, target)) concerns.push({ ...concern, watched });

  return posture.labels.includes('outbound')
    ? [...concerns, ...leakConcerns(gate, target, watched)]
    : concerns;
}

/** These hold whatever the agent has read: Gatehouse cannot see what was pasted into its chat. */
function leakConcerns(gate: GateParts, target: Target, watched: boolean): Concern[] {
  const sent = JSON.stringify(target.args);
  const secrets = [...gate.mask.namesIn(sent), ...writeBack(gate, target).secrets.keys()];
  const [credential] = findCredentials(gate.mask.text(sent));
  const concerns: Concern[] = [];
  if (secrets.length > 0) {
    const reason = `The arguments hold the secret ${secrets.join(', ')}, and this tool can send them out.`;
    concerns.push({ kind: 'secret', reason });
  }
  if (credential) {
    const reason = `The arguments hold what looks like a credential (${credential.kind}).`;
    concerns.push({ kind: 'secret', reason, watched });
  }
  return concerns;
}

function exposureConcerns({ exposures }: GateParts, { principal, tool, args }: Target): Concern[] {
  const { posture, listing } = tool;
  const setting = principal.profile.flowGuard;
  if (!isRiskyOnceExposed(setting, posture)) return [];
  const received = exposures.received(principal);
  const arriving = exposures.arriving(principal);
  if (received.length + arriving.length === 0) return [];
  const mayFollow = setting !== 'strict' && posture.effect === 'read';
  if (mayFollow && onlyFollows(exposures.journalOf(principal), listing, args)) return [];

  const concerns: Concern[] = [
    { kind: 'exposure', reason: exposureReason(received.at(-1), arriving, posture) },
  ];
  const flagged = received.findLast(({ passage }) => passage !== null);
  if (flagged) concerns.push({ kind: 'injection', reason: injectionReason(flagged) });
  return concerns;
}

export function reasonsToAsk(concerns: Concern[]): AskedFor[] {
  return concerns.flatMap(({ kind, watched }) => (watched ? [] : [kind]));
}

import { revealHidden } from '#shared/visible-text.ts';
import type { Changes } from '../base/changes.ts';
import type { Presenter } from '../base/presenter.ts';
import { logFailure } from '../base/user-error.ts';
import type { Agents } from '../state/agents/agents.ts';
import type { Pause } from '../state/agents/pause.ts';
import { describePrincipal } from '../state/agents/principal.ts';
import type { Conversations } from '../state/exposure/conversations.ts';

interface StatusInputs {
  agents: Agents;
  changes: Changes;
  conversations: Conversations;
  pause: Pause;
}

/** Keeps the presenter told of the pause switch and of agents with a conversation under way. Returns the function that stops it. */
export function presentStatus(
  { agents, changes, conversations, pause }: StatusInputs,
  presenter: Presenter,
): () => void {
  let shown = '';
  const present = () =>
    attempt('update its tray', () => {
      const exposed = agents.principals().filter((principal) => conversations.isUnderWay(principal));
      // Setting a tray's menu again closes it under the user's hand.
      const state = JSON.stringify([pause.isLocal, pause.isForTeam, exposed.map(({ id }) => id)]);
      if (state === shown) return;
      shown = state;
      presenter.showStatus?.({
        paused: pause.isLocal,
        isTeamPaused: pause.isForTeam,
        setPaused: (paused) =>
          attempt('store the pause switch', () => (paused ? pause.pause('window') : pause.resume('window'))),
        exposed: exposed.map((principal) => ({
          name: revealHidden(describePrincipal(principal)),
          clear: () => attempt('reset an agent', () => conversations.reset(principal, 'window')),
        })),
      });
    });
  present();
  return changes.listen(['agents'], present);
}

function attempt(doing: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    logFailure(doing, error);
  }
}

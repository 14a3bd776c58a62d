import type { ConsentView } from '#shared/approval-views.ts';
import type { Changes } from '../../base/changes.ts';
import { makeShortId } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';

const WAITS_FOR_MS = 10 * 60_000;
const MOST_WAITING = 20;

export type ConsentQuestion = Pick<ConsentView, 'title' | 'details' | 'warnings' | 'tools'>;

/** Terminal commands that would widen access. A coding agent has a terminal too, so a person answers in the window. */
export class Consents {
  readonly #changes: Changes;
  readonly #refuse: ((what: string) => void) | undefined;
  readonly #waiting = new Map<string, { view: ConsentView; answer: (yes: boolean) => void }>();

  /** `refuse` is given if nobody is there to answer, and logs what would have been asked. */
  constructor(changes: Changes, refuse?: (what: string) => void) {
    this.#changes = changes;
    this.#refuse = refuse;
  }

  /** Returns if it is approved, and throws on all else. The question goes away with the command that asked it. */
  async require(question: ConsentQuestion, commandEnded: AbortSignal): Promise<void> {
    if (this.#refuse) {
      this.#refuse(`the command "${question.title}"`);
      throw new UserError(
        `${question.title}: it needs approval, and nobody can give it in an unattended run.`,
      );
    }
    if (this.#waiting.size >= MOST_WAITING)
      throw new UserError(`${MOST_WAITING} commands already wait for approval in the window.`);
    commandEnded.throwIfAborted();
    const askedAt = Date.now();
    const view = { ...question, id: makeShortId(), askedAt, expiresAt: askedAt + WAITS_FOR_MS };
    const { promise, resolve } = Promise.withResolvers<boolean | 'unanswered'>();
    const giveUp = () => resolve('unanswered');
    const timer = setTimeout(giveUp, WAITS_FOR_MS).unref();
    commandEnded.addEventListener('abort', giveUp);
    this.#waiting.set(view.id, { view, answer: resolve });
    this.#changes.announce('approvals');
    const answer = await promise;
    clearTimeout(timer);
    this.#waiting.delete(view.id);
    this.#changes.announce('approvals');
    if (answer !== true)
      throw new UserError(
        `${question.title}: ${answer === false ? 'denied' : 'not answered'} in the window.`,
      );
  }

  decide(id: string, approve: boolean): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new UserError('That command is no longer waiting.');
    waiting.answer(approve);
  }

  views(): ConsentView[] {
    return Array.from(this.#waiting.values(), ({ view }) => view);
  }
}

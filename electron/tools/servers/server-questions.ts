import { z } from 'zod';
import { rounded } from '#shared/exact-json.ts';
import { sentArgumentsSchema } from '#shared/tool-definition.ts';
import type { ServerQuestionView } from '#shared/upstream/server-views.ts';
import type { Changes } from '../../base/changes.ts';
import { makeShortId } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { AskForInput } from '../../runtime/connections/contract.ts';
import type { Mask } from '../../scanning/masking/mask.ts';

const WAITS_FOR_MS = 10 * 60_000;
const MOST_WAITING_FOR_A_SERVER = 5;

const contentSchema = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]),
);

export const questionAnswerSchema = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: sentArgumentsSchema
    .refine((content) => contentSchema.safeParse(rounded(content)).success, 'A form cannot hold these values')
    .optional(),
});
type QuestionAnswer = z.infer<typeof questionAnswerSchema>;

const elicitationSchema = z.union([
  z.object({ mode: z.literal('url'), message: z.string(), url: z.url({ protocol: /^https?$/ }) }),
  z.object({
    mode: z.literal('form').default('form'),
    message: z.string(),
    requestedSchema: z.record(z.string(), z.unknown()),
  }),
]);

/** Servers' elicitations that go to the window. They are kept apart from approvals, so that none can pass for one. */
export class ServerQuestions {
  readonly #changes: Changes;
  readonly #mask: Mask;
  readonly #refuse: ((what: string) => void) | undefined;
  readonly #waiting = new Map<
    string,
    { view: ServerQuestionView; answer: (answer: QuestionAnswer) => void }
  >();

  /** `refuse` is given if nobody is there to answer, and logs what would have been asked. */
  constructor(changes: Changes, mask: Mask, refuse?: (what: string) => void) {
    this.#changes = changes;
    this.#mask = mask;
    this.#refuse = refuse;
  }

  get areRefused(): boolean {
    return this.#refuse !== undefined;
  }

  /** The window can answer an elicitation, and nothing else. */
  askerFor(server: string, agent: string | null): AskForInput {
    return async (requests, signal) => {
      const answers: [string, QuestionAnswer][] = [];
      for (const [key, { method, params }] of Object.entries(requests)) {
        if (method !== 'elicitation/create')
          throw new UserError(`${server} asked for ${method}, which no client here can answer.`);
        answers.push([key, await this.#ask(server, agent, params ?? {}, signal)]);
      }
      return Object.fromEntries(answers);
    };
  }

  get(id: string): ServerQuestionView {
    return this.#entry(id).view;
  }

  answer(id: string, answer: QuestionAnswer): void {
    this.#entry(id).answer(answer);
  }

  views(): ServerQuestionView[] {
    return Array.from(this.#waiting.values(), ({ view }) => view);
  }

  #entry(id: string) {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new UserError('The server no longer waits for that answer.');
    return waiting;
  }

  async #ask(
    server: string,
    agent: string | null,
    params: object,
    signal: AbortSignal,
  ): Promise<QuestionAnswer> {
    if (this.#refuse) {
      this.#refuse(`a question of the server ${server}`);
      return { action: 'decline' };
    }
    const asked = elicitationSchema.safeParse(this.#mask.fields(params)).data;
    const crowded = this.views().filter((view) => view.server === server).length >= MOST_WAITING_FOR_A_SERVER;
    if (!asked || crowded || signal.aborted) return { action: 'cancel' };
    const askedAt = Date.now();
    const request =
      asked.mode === 'url'
        ? { mode: asked.mode, url: asked.url }
        : { mode: asked.mode, schema: asked.requestedSchema };
    const view = {
      id: makeShortId(),
      server,
      agent,
      message: asked.message,
      request,
      askedAt,
      expiresAt: askedAt + WAITS_FOR_MS,
    };
    const { promise, resolve } = Promise.withResolvers<QuestionAnswer>();
    const giveUp = () => resolve({ action: 'cancel' });
    const timer = setTimeout(giveUp, WAITS_FOR_MS).unref();
    signal.addEventListener('abort', giveUp);
    this.#waiting.set(view.id, { view, answer: resolve });
    this.#changes.announce('servers');
    const answer = await promise;
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
    this.#waiting.delete(view.id);
    this.#changes.announce('servers');
    return answer;
  }
}

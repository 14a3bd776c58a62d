import { z } from 'zod';
import { exactNumbersIn } from '#shared/exact-json.ts';
import { providerInputSchema } from '#shared/playground-providers.ts';
import { chatSetupSchema, LONGEST_MESSAGE, LONGEST_TITLE, type PickableTool } from '#shared/playground.ts';
import { listModels } from '../../playground/list-models.ts';
import { router, windowOnly } from '../trpc.ts';

const identified = z.object({ id: z.string() });
const someSetup = chatSetupSchema.partial();

/** Keys go in and never come out. */
export const providersRouter = router({
  list: windowOnly.query(({ ctx }) => ctx.playground.providers.views()),
  save: windowOnly
    .input(providerInputSchema)
    .mutation(({ ctx, input }) => ctx.playground.providers.save(input)),
  remove: windowOnly
    .input(identified)
    .mutation(({ ctx, input }) => ctx.playground.providers.remove(input.id)),
  models: windowOnly
    .input(identified)
    .query(({ ctx, input }) => listModels(ctx.playground.providers.get(input.id), ctx.mask)),
});

/** For the window only: an agent with a terminal could otherwise give itself a chat with any tool. */
export const playgroundRouter = router({
  chats: windowOnly.query(({ ctx }) => ctx.chats.all().map((chat) => ctx.playground.viewOf(chat))),

  tools: windowOnly.query(({ ctx }): PickableTool[] =>
    Array.from(ctx.offer().values(), ({ id, source, listing, posture, withheld }) => ({
      id,
      source,
      name: listing.name,
      description: listing.description ?? '',
      risk: { inherent: posture.inherent, effective: posture.effective, reasons: posture.reasons },
      withheld: withheld?.reason ?? null,
    }))
      .filter(({ id }) => chatSetupSchema.shape.tools.element.safeParse(id).success)
      .toSorted((a, b) => a.id.localeCompare(b.id)),
  ),

  start: windowOnly
    .input(someSetup)
    .mutation(({ ctx, input }) => ctx.playground.viewOf(ctx.playground.start(input))),

  configure: windowOnly
    .input(identified.extend({ setup: someSetup }))
    .mutation(({ ctx, input }) => ctx.playground.viewOf(ctx.playground.configure(input.id, input.setup))),

  rename: windowOnly
    .input(identified.extend({ title: z.string().trim().min(1, 'give the chat a name').max(LONGEST_TITLE) }))
    .mutation(({ ctx, input }) => void ctx.chats.update(input.id, { title: ctx.mask.text(input.title) })),

  remove: windowOnly.input(identified).mutation(({ ctx, input }) => ctx.playground.remove(input.id)),

  send: windowOnly
    .input(
      identified.extend({
        text: z
          .string()
          .trim()
          .min(1, 'write a message first')
          .max(LONGEST_MESSAGE, 'a message can be up to 100,000 characters long')
          .optional(),
      }),
    )
    .mutation(({ ctx, input }) => ctx.playground.send(input.id, input.text)),

  stop: windowOnly.input(identified).mutation(({ ctx, input }) => ctx.playground.stop(input.id)),

  follow: windowOnly.input(identified).subscription(async function* ({ ctx, input }) {
    for await (const update of ctx.playground.transcripts.follow(input.id, ctx.ended)) {
      // tRPC's client rounds the numbers in an event, so entries that this would change are sent as text too.
      const exactEntries =
        exactNumbersIn(update.entries).length > 0 ? JSON.stringify(update.entries) : undefined;
      yield { ...update, exactEntries };
    }
  }),
});

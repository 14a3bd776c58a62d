import { z } from 'zod';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { exactNumbersIn } from '#shared/exact-json.ts';
import { riskIn } from '#shared/levels.ts';
import { providerInputSchema } from '#shared/playground-providers.ts';
import { chatSetupSchema, LONGEST_MESSAGE, LONGEST_TITLE, type PickableTool } from '#shared/playground.ts';
import { obstacleTo } from '../../../policy/reach.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Chats } from '../../../state/agents/chats.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import { listModels } from '../../playground/list-models.ts';
import type { Playground } from '../../playground/playground.ts';
import type { Providers } from '../../playground/providers.ts';
import { router, windowOnly } from './trpc.ts';

const identified = z.object({ id: z.string() });
const someSetup = chatSetupSchema.partial();

/** Keys go in and never come out. */
export function providersRouter(providers: Providers, mask: Mask) {
  return router({
    list: windowOnly.query(() => providers.views()),
    save: windowOnly.input(providerInputSchema).mutation(({ input }) => providers.save(input)),
    remove: windowOnly.input(identified).mutation(({ input }) => providers.remove(input.id)),
    models: windowOnly.input(identified).query(({ input }) => listModels(providers.get(input.id), mask)),
  });
}

interface PlaygroundRouterInputs {
  playground: Playground;
  chats: Chats;
  servers: Servers;
  mask: Mask;
}

/** For the window only: an agent with a terminal could otherwise give itself a chat with any tool. */
export function playgroundRouter({ playground, chats, servers, mask }: PlaygroundRouterInputs) {
  return router({
    chats: windowOnly.query(() => chats.all().map((chat) => playground.viewOf(chat))),

    tools: windowOnly
      .input(someSetup.pick({ maxRisk: true }).optional())
      .query(({ input }): PickableTool[] => {
        const profile = agentProfileSchema.parse({ tools: ['*'], ...input });
        return Array.from(servers.offer().values(), (tool) => {
          const { id, source, listing, posture, withheld } = tool;
          return {
            id,
            source,
            name: listing.name,
            description: listing.description ?? '',
            risk: riskIn(posture),
            withheld: withheld?.reason ?? null,
            obstacle: obstacleTo(tool, profile)?.reason ?? null,
          };
        })
          .filter(({ id }) => chatSetupSchema.shape.tools.element.safeParse(id).success)
          .toSorted((a, b) => a.id.localeCompare(b.id));
      }),

    start: windowOnly.input(someSetup).mutation(({ input }) => playground.viewOf(playground.start(input))),

    configure: windowOnly
      .input(identified.extend({ setup: someSetup }))
      .mutation(({ input }) => playground.viewOf(playground.configure(input.id, input.setup))),

    rename: windowOnly
      .input(
        identified.extend({ title: z.string().trim().min(1, 'give the chat a name').max(LONGEST_TITLE) }),
      )
      .mutation(({ input }) => void chats.update(input.id, { title: mask.text(input.title) })),

    remove: windowOnly.input(identified).mutation(({ input }) => playground.remove(input.id)),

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
      .mutation(({ input }) => playground.send(input.id, input.text)),

    stop: windowOnly.input(identified).mutation(({ input }) => playground.stop(input.id)),

    follow: windowOnly.input(identified).subscription(async function* ({ ctx, input }) {
      for await (const update of playground.transcripts.follow(input.id, ctx.ended)) {
        // tRPC's client rounds the numbers in an event, so entries that this would change are sent as text too.
        const exactEntries =
          exactNumbersIn(update.entries).length > 0 ? JSON.stringify(update.entries) : undefined;
        yield { ...update, exactEntries };
      }
    }),
  });
}

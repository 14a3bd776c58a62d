import { z } from 'zod';
import { sentArgumentsSchema, toolDefinitionSchema, type ToolDefinition } from '#shared/tool-definition.ts';
import { testArgumentsOf } from '#shared/tool-params.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Trial } from '../../../gate/studio.ts';
import { detailOf, summaryOf } from '../../../tools/local/catalog-entry.ts';
import { reachOf, toolQuestion } from '../tool-questions.ts';
import { anyCaller, requireYes, router, windowOnly, type ControlContext } from '../trpc.ts';

const keyed = z.object({ key: z.string() });
const defined = z.object({ definition: toolDefinitionSchema });
/** The definition is sent along, so that what runs or is published is what the author sees. */
const draft = keyed.extend(defined.shape);

export const toolsRouter = router({
  list: anyCaller.query(({ ctx }) => ctx.catalog.all().map((entry) => summaryOf(entry, ctx.vault))),

  named: anyCaller.input(z.object({ name: z.string() })).query(({ ctx, input: { name } }) => {
    const entry = ctx.catalog.find(name.replace(/^local\//, ''));
    if (!entry) throw new UserError(`There is no tool named ${name}. See "gatehouse tool list".`);
    return summaryOf(entry, ctx.vault);
  }),

  get: windowOnly.input(keyed).query(({ ctx, input }) => detailOf(ctx.catalog.get(input.key), ctx.vault)),

  history: windowOnly.input(keyed).query(({ ctx, input }) => ctx.catalog.history(input.key)),

  reach: windowOnly.input(defined).query(({ ctx, input }) => reachOf(ctx, input.definition)),

  create: windowOnly
    .input(defined)
    .mutation(({ ctx, input }) => detailOf(ctx.catalog.create(input.definition), ctx.vault)),

  saveDraft: windowOnly
    .input(draft)
    .mutation(({ ctx, input }) => detailOf(ctx.catalog.saveDraft(input.key, input.definition), ctx.vault)),

  /** Makes an earlier version the draft. It serves again once it has passed and is published. */
  restore: windowOnly
    .input(keyed.extend({ versionId: z.int() }))
    .mutation(({ ctx, input: { key, versionId } }) => {
      const version = ctx.catalog.history(key).find(({ id }) => id === versionId);
      if (!version) throw new UserError('That version is not in the history of this tool.');
      return detailOf(ctx.catalog.replaceDraft(key, version.definition), ctx.vault);
    }),

  allowSecrets: windowOnly
    .input(keyed.extend({ names: z.array(z.string()) }))
    .mutation(({ ctx, input }) => ctx.catalog.allowSecrets(input.key, input.names, ctx.caller)),

  /** One run, on the test values unless arguments are given. */
  run: windowOnly
    .input(draft.extend({ arguments: sentArgumentsSchema.optional() }))
    .mutation(({ ctx, input }) =>
      ctx.studio.run(trialOf(ctx, input), input.arguments ?? testArgumentsOf(input.definition.params)),
    ),

  /** The Local Pass, without publishing. */
  test: windowOnly.input(draft).mutation(({ ctx, input }) => ctx.studio.test(trialOf(ctx, input))),

  publish: windowOnly.input(draft).mutation(({ ctx, input }) => {
    ctx.catalog.saveDraft(input.key, input.definition);
    return ctx.studio.publish(input.key, trialOf(ctx, input), ctx.caller);
  }),

  setEnabled: anyCaller
    .input(keyed.extend({ enabled: z.boolean() }))
    .mutation(async ({ ctx, input: { key, enabled } }) => {
      const entry = ctx.catalog.get(key);
      if (enabled && !entry.enabled)
        await requireYes(ctx, toolQuestion(ctx, 'enable', [entry.published?.definition ?? entry.draft]));
      if (enabled !== entry.enabled) ctx.catalog.setEnabled(key, enabled, ctx.caller);
      return summaryOf(ctx.catalog.get(key), ctx.vault);
    }),

  remove: anyCaller.input(keyed).mutation(({ ctx, input }) => ctx.catalog.remove(input.key, ctx.caller)),
});

function trialOf(
  { catalog, ended }: ControlContext & { ended: AbortSignal },
  input: { key: string; definition: ToolDefinition },
): Trial {
  const entry = catalog.get(input.key);
  if (entry.builtIn && entry.tampering !== null) throw new UserError(entry.tampering);
  return {
    definition: entry.builtIn ? entry.draft : input.definition,
    allowedSecrets: entry.allowedSecrets,
    cancelled: ended,
  };
}

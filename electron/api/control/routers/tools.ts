import { z } from 'zod';
import {
  sentArgumentsSchema,
  toolDefinitionSchema,
  toolModuleSchema,
  type ToolDefinition,
} from '#shared/tool-definition.ts';
import { sampleArgumentsOf } from '#shared/tool-params.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Trial, Studio } from '../../../gate/studio.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { Vault } from '../../../state/secrets/vault.ts';
import { detailOf, summaryOf } from '../../../tools/local/catalog-entry.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import { ModuleError } from '../../../tools/local/read-module.ts';
import { reachOf, toolQuestion } from '../views/tool-questions.ts';
import { anyCaller, requireApproval, router, windowOnly, type RequestContext } from './trpc.ts';

const keyed = z.object({ key: z.string() });
const defined = z.object({ definition: toolDefinitionSchema });
/** The definition is sent along, so that what runs or is published is what the author sees. */
const draft = keyed.extend(defined.shape);

interface ToolsRouterInputs {
  catalog: Catalog;
  studio: Studio;
  vault: Vault;
  agents: Agents;
  mask: Mask;
  consents: Consents;
}

export function toolsRouter({ catalog, studio, vault, agents, mask, consents }: ToolsRouterInputs) {
  function trialOf({ ended }: RequestContext, input: { key: string; definition: ToolDefinition }): Trial {
    const entry = catalog.get(input.key);
    if (entry.builtIn && entry.tampering !== null) throw new UserError(entry.tampering);
    return {
      definition: entry.builtIn ? entry.draft : input.definition,
      allowedSecrets: entry.allowedSecrets,
      cancelled: ended,
    };
  }

  return router({
    list: anyCaller.query(() => catalog.all().map((entry) => summaryOf(entry, vault))),

    named: anyCaller.input(z.object({ name: z.string() })).query(({ input: { name } }) => {
      const entry = catalog.find(name.replace(/^local\//, ''));
      if (!entry) throw new UserError(`There is no tool named ${name}. See "gatehouse tool list".`);
      return summaryOf(entry, vault);
    }),

    get: windowOnly.input(keyed).query(({ input }) => detailOf(catalog.get(input.key), vault)),

    history: windowOnly.input(keyed).query(({ input }) => catalog.history(input.key)),

    reach: windowOnly.input(defined).query(({ input }) => reachOf(agents, input.definition)),

    /** For code that is being typed, where a mistake is an ordinary answer. */
    readModule: windowOnly
      .input(z.object({ code: z.string(), module: toolModuleSchema }))
      .mutation(async ({ ctx, input }) => {
        try {
          return { definition: await studio.read(input, ctx.ended), mistake: null };
        } catch (error) {
          if (error instanceof ModuleError) return { definition: null, mistake: error.mistake };
          throw error;
        }
      }),

    create: windowOnly
      .input(defined.extend({ copyOf: z.string().optional() }))
      .mutation(({ input }) => detailOf(catalog.create(input.definition, input.copyOf), vault)),

    saveDraft: windowOnly
      .input(draft)
      .mutation(({ input }) => detailOf(catalog.saveDraft(input.key, input.definition), vault)),

    /** Makes an earlier version the draft. It serves again once it has passed and is published. */
    restore: windowOnly
      .input(keyed.extend({ versionId: z.int() }))
      .mutation(({ input: { key, versionId } }) => {
        const version = catalog.history(key).find(({ id }) => id === versionId);
        if (!version) throw new UserError('That version is not in the history of this tool.');
        return detailOf(catalog.replaceDraft(key, version.definition), vault);
      }),

    allowSecrets: windowOnly
      .input(keyed.extend({ names: z.array(z.string()) }))
      .mutation(({ ctx, input }) => catalog.allowSecrets(input.key, input.names, ctx.caller)),

    /** One run, on the test values unless arguments are given. */
    run: windowOnly
      .input(draft.extend({ arguments: sentArgumentsSchema.optional() }))
      .mutation(({ ctx, input }) =>
        studio.run(trialOf(ctx, input), input.arguments ?? sampleArgumentsOf(input.definition)),
      ),

    /** The Local Pass, without publishing. */
    test: windowOnly.input(draft).mutation(({ ctx, input }) => studio.test(trialOf(ctx, input))),

    publish: windowOnly.input(draft).mutation(({ ctx, input }) => {
      catalog.saveDraft(input.key, input.definition);
      return studio.publish(input.key, trialOf(ctx, input), ctx.caller);
    }),

    setEnabled: anyCaller
      .input(keyed.extend({ enabled: z.boolean() }))
      .mutation(async ({ ctx, input: { key, enabled } }) => {
        const entry = catalog.get(key);
        if (enabled && !entry.enabled)
          await requireApproval(
            consents,
            ctx,
            toolQuestion(
              agents,
              mask,
              'enable',
              [entry.published?.definition ?? entry.draft],
              [entry.author?.name],
            ),
          );
        if (enabled !== entry.enabled) catalog.setEnabled(key, enabled, ctx.caller);
        return summaryOf(catalog.get(key), vault);
      }),

    remove: anyCaller.input(keyed).mutation(({ ctx, input }) => catalog.remove(input.key, ctx.caller)),
  });
}

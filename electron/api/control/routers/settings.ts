import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { SETTING_SECTIONS, settingsSchema } from '#shared/settings/settings.ts';
import { requireUnchanged } from '../require-unchanged.ts';
import { changeQuestion } from '../server-consents.ts';
import { anyCaller, requireYes, router } from '../trpc.ts';

export const settingsRouter = router({
  get: anyCaller.query(({ ctx }) => ctx.settings.values),

  /** What applies now, which a restart or a lost folder can keep apart from what is stored. */
  inForce: anyCaller.query(({ ctx: { limits, workspace } }) => ({
    limits,
    workspace: { path: workspace.path, problem: workspace.problem },
  })),

  /**
   * Each section can hide what happened, send it away or widen a tool's reach, so each needs a yes.
   * With no value, the section returns to its defaults.
   */
  set: anyCaller
    .input(
      z.object({
        section: z.enum(SETTING_SECTIONS),
        value: z.unknown().optional(),
        basis: z.unknown().optional(),
      }),
    )
    .mutation(async ({ ctx, input: { section, value, basis } }) => {
      const wanted = settingsSchema.parse({ [section]: value });
      if (wanted.workspace !== null) wanted.workspace = ctx.workspace.admit(wanted.workspace);
      const [before, after] = [ctx.settings.values[section], wanted[section]];
      if (isDeepStrictEqual(before, after)) return ctx.settings.values;
      requireUnchanged(`The ${section} settings`, basis, before);

      const title = `Change the ${section} settings`;
      await requireYes(ctx, changeQuestion(title, { [section]: before }, { [section]: after }));
      // The yes was to the difference that was shown.
      requireUnchanged(`The ${section} settings`, before, ctx.settings.values[section]);
      ctx.settings.set(section, after, ctx.caller);
      return ctx.settings.values;
    }),
});

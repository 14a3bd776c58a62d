import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Limits } from '#shared/limits.ts';
import { SETTING_SECTIONS, settingsSchema } from '#shared/settings/settings.ts';
import { storeAddressOf } from '#shared/settings/shared-store.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { Settings } from '../../../state/settings/settings.ts';
import type { Workspace } from '../../../state/settings/workspace.ts';
import type { Team } from '../../../state/team/team.ts';
import { changeQuestion } from '../views/server-questions.ts';
import { requireUnchanged } from './require-unchanged.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

interface SettingsRouterInputs {
  settings: Settings;
  limits: Limits;
  workspace: Workspace;
  team: Team;
  consents: Consents;
}

export function settingsRouter({ settings, limits, workspace, team, consents }: SettingsRouterInputs) {
  return router({
    get: anyCaller.query(() => settings.values),

    /** What applies now, which a restart or a lost folder can keep apart from what is stored. */
    inForce: anyCaller.query(() => ({
      limits,
      workspace: { path: workspace.path, problem: workspace.problem },
    })),

    /**
     * Each section can hide what happened, send it away or widen a tool's access, so each needs approval.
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
        if (wanted.workspace !== null) wanted.workspace = workspace.admit(wanted.workspace);
        const [before, after] = [settings.values[section], wanted[section]];
        if (isDeepStrictEqual(before, after)) return settings.values;
        requireUnchanged(`The ${section} settings`, basis, before);

        const title = `Change the ${section} settings`;
        const question = changeQuestion(title, { [section]: before }, { [section]: after });
        const { status } = team;
        if (section === 'limits' && status && status.store !== storeAddressOf(wanted.limits)?.name)
          question.details.push(
            `This host would stop sharing rate limits through ${status.store}, and no pause of that team would hold here.${status.pause ? ' The team is paused now.' : ''}`,
          );
        await requireApproval(consents, ctx, question);
        // The approval was for the difference that was shown.
        requireUnchanged(`The ${section} settings`, before, settings.values[section]);
        settings.set(section, after, ctx.caller);
        return settings.values;
      }),
  });
}

import { z } from 'zod';
import { sha256 } from '../../../base/tokens.ts';
import { UserError } from '../../../base/user-error.ts';
import type { ConsentQuestion, Consents } from '../../../state/approvals/consents.ts';
import type { Plan, SetUp } from '../set-up/set-up.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

const source = z.object({ name: z.string().max(1000), text: z.string() });

/** The set-up as a file. The caller sends its text: the host never looks for one. */
export function configRouter(setUp: SetUp, consents: Consents) {
  return router({
    export: anyCaller.query(() => setUp.export()),

    plan: anyCaller.input(source).query(async ({ input }) => {
      const plan = setUp.plan(input);
      return {
        changes: plan.changes.map(({ title, details, warnings = [] }) => ({ title, details, warnings })),
        kept: plan.kept,
        withheld: setUp.mismatches(plan.file),
        missingSecrets: await setUp.missingSecrets(plan.file),
        basis: basisOf(plan),
      };
    }),

    /** `basis` is that of the plan that was shown. */
    write: anyCaller.input(source.extend({ basis: z.string() })).mutation(async ({ ctx, input }) => {
      function asShown(): Plan {
        const plan = setUp.plan(input);
        if (basisOf(plan) === input.basis) return plan;
        throw new UserError(
          'The set-up was changed meanwhile, so nothing was applied. Apply the file again.',
        );
      }
      const asked = asShown();
      if (asked.changes.length > 0) await requireApproval(consents, ctx, questionOf(asked));
      const plan = asShown();
      const failures = await setUp.apply(plan, { by: ctx.caller, cancelled: ctx.ended });
      await setUp.connect(plan.file);
      return { failures, withheld: setUp.withheld(plan.file) };
    }),
  });
}

function basisOf({ changes }: Plan): string {
  return sha256(JSON.stringify(changes.map(({ title, details }) => [title, details])));
}

function questionOf({ name, changes }: Plan): ConsentQuestion {
  const tools = new Map(changes.flatMap((change) => change.tools).map((tool) => [tool.name, tool]));
  return {
    title: `Apply the set-up file ${name}`,
    details: changes.flatMap(({ title, details }) =>
      details.length > 0 ? details.map((fact) => `${title}: ${fact}`) : [`${title}.`],
    ),
    warnings: changes.flatMap(({ warnings = [] }) => warnings),
    tools: [...tools.values()],
  };
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { countOf } from '#shared/count.ts';
import { describeBytes, MB } from '#shared/limits.ts';
import type { ReplayedCall } from '#shared/user-rules.ts';
import { INSTALLATION } from '../../../base/installation.ts';
import type { RuleTrials } from '../../../gate/user-rules/trials.ts';
import { withoutRule, withRule } from '../../../policy/user-rules/edit.ts';
import { mistakesError, readYaml } from '../../../policy/user-rules/read-yaml.ts';
import { ruleSchema, rulesFileSchema } from '../../../policy/user-rules/schema.ts';
import { wideningsOfRules } from '../../../policy/user-rules/widenings.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { UserRules } from '../../../state/settings/user-rules.ts';
import type { Database } from '../../../storage/database.ts';
import { DAY_MS, HISTORY_DAYS, loggedRows, matchCounts, suggestedRules } from '../views/rule-history.ts';
import { requireUnchanged } from './require-unchanged.ts';
import { anyCaller, requireApproval, router, windowOnly } from './trpc.ts';

const LARGEST_FILE = MB;
const MOST_LISTED = 1000;
const STARTERS = join(INSTALLATION.root, 'docs', 'starter-rules');

/** `name` is the file's, for messages. */
const file = z.object({
  text: z.string().max(LARGEST_FILE, `is over the limit of ${describeBytes(LARGEST_FILE)}`),
  name: z.string().default('The rules'),
});

interface RulesRouterInputs {
  userRules: UserRules;
  trials: RuleTrials;
  database: Database;
  consents: Consents;
}

export function rulesRouter({ userRules, trials, database, consents }: RulesRouterInputs) {
  function check(text: string) {
    const reading = readYaml(text, rulesFileSchema);
    const rules = reading.value?.rules ?? [];
    const set = userRules.setOf(rules);
    return { rules, set, mistakes: reading.mistakes ?? trials.wrongExamples(rules, set, reading.lineOf) };
  }

  function requireRight({ text, name }: z.infer<typeof file>) {
    const checked = check(text);
    if (checked.mistakes.length > 0) throw mistakesError(name, checked.mistakes);
    return checked;
  }

  return router({
    get: anyCaller.query(() => ({ text: userRules.text, rules: userRules.rules })),

    history: anyCaller.query(async () => ({
      matches: await matchCounts(database),
      suggestions: await suggestedRules(database, userRules.rules),
    })),

    starters: windowOnly.query(() =>
      readdirSync(STARTERS).map((name) => ({ name, text: readFileSync(join(STARTERS, name), 'utf8') })),
    ),

    check: anyCaller.input(file).query(({ input }) => {
      const { rules, mistakes } = check(input.text);
      return {
        ok: mistakes.length === 0,
        rules: rules.length,
        examples: rules.flatMap(({ examples = [] }) => examples).length,
        mistakes,
        widenings: mistakes.length === 0 ? wideningsOfRules(userRules.rules, rules) : [],
        unknownTools: trials.unknownTools(rules),
      };
    }),

    /** `basis` is the text that was edited. */
    replace: anyCaller
      .input(file.extend({ basis: z.string().optional() }))
      .mutation(async ({ ctx, input }) => {
        const { rules } = requireRight(input);
        const before = userRules.text;
        requireUnchanged('The rules', input.basis, before);
        const widenings = wideningsOfRules(userRules.rules, rules);
        if (widenings.length > 0)
          await requireApproval(consents, ctx, {
            title: `Apply ${countOf(rules.length, 'rule')}`,
            details: widenings,
            tools: [],
          });
        requireUnchanged('The rules', before, userRules.text);
        userRules.apply(input.text, ctx.caller);
        return {
          changed: input.text !== before,
          rules: rules.length,
          widenings,
          unknownTools: trials.unknownTools(rules),
        };
      }),

    add: windowOnly.input(ruleSchema).mutation(({ ctx, input }) => {
      const text = withRule(
        userRules.text,
        userRules.rules.map(({ id }) => id),
        input,
      );
      requireRight({ text, name: 'With this rule, the rules file' });
      userRules.apply(text, ctx.caller);
    }),

    remove: windowOnly.input(z.object({ id: z.string() })).mutation(({ ctx, input }) => {
      const index = userRules.rules.findIndex(({ id }) => id === input.id);
      if (index >= 0) userRules.apply(withoutRule(userRules.text, index), ctx.caller);
    }),

    replay: anyCaller
      .input(file.extend({ days: z.number().positive().max(10_000).default(HISTORY_DAYS) }))
      .query(async ({ ctx, input }) => {
        const { set } = requireRight(input);
        const result = { calls: 0, changed: 0, changes: [] as ReplayedCall[] };
        for await (const row of loggedRows(database, {
          types: ['call'],
          since: Math.max(0, Date.now() - input.days * DAY_MS),
          agentsOnly: true,
        })) {
          ctx.ended.throwIfAborted();
          const changes = row.type === 'call' ? trials.replay(row, set) : [];
          result.calls++;
          result.changed += Math.sign(changes.length);
          if (result.changes.length < MOST_LISTED) result.changes.push(...changes);
        }
        return result;
      }),
  });
}

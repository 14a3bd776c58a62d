import { isDeepStrictEqual } from 'node:util';
import { countOf } from '#shared/count.ts';
import { diffFields } from '#shared/field-diff.ts';
import { mapTexts } from '../../../base/map-texts.ts';
import type { PortablePaths } from '../../../base/portable-paths.ts';
import { UserError } from '../../../base/user-error.ts';
import type { RuleTrials } from '../../../gate/user-rules/trials.ts';
import { MOST_RULES, type WrittenRule } from '../../../policy/user-rules/schema.ts';
import { describeConditions, wideningsOfRules } from '../../../policy/user-rules/widenings.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { UserRules } from '../../../state/settings/user-rules.ts';
import { withoutSecrets } from './secret-references.ts';
import { sortedRecord, type Change, type Section } from './section.ts';

interface RulesParts {
  userRules: UserRules;
  trials: RuleTrials;
  paths: PortablePaths;
  mask: Mask;
}

/** A rule of the file replaces the one with its id. Their order has no bearing on a decision. */
export function rulesSection({ userRules, trials, paths, mask }: RulesParts): Section {
  const fieldsOf = (rule: WrittenRule) => withPaths(rule, paths.shorten);

  function planRules(given: WrittenRule[]): Change | undefined {
    const before = new Map(userRules.rules.map((rule) => [rule.id, rule]));
    const changed = given.filter((rule) => {
      const stored = before.get(rule.id);
      return !stored || diffFields(fieldsOf(stored), fieldsOf(rule)).length > 0;
    });
    if (changed.length === 0) return undefined;
    const after = [...new Map([...before, ...changed.map((rule) => [rule.id, rule] as const)]).values()];
    if (after.length > MOST_RULES)
      throw new UserError(`With those that you have, they are over the limit of ${MOST_RULES}.`);
    const replaced = changed.flatMap(({ id }) => before.get(id) ?? []);
    return {
      title: `Apply ${countOf(changed.length, 'rule')}`,
      details: [
        ...changed.map(
          (rule) =>
            `${rule.id}: ${rule.decision} ${describeConditions(rule)}${rule.reason ? `, with the reason: ${rule.reason}` : ''}`,
        ),
        ...wideningsOfRules(
          replaced,
          after.filter((rule) => changed.includes(rule) && before.has(rule.id)),
        ),
      ],
      tools: [],
      make: ({ by }) => userRules.apply(after, by),
    };
  }

  return {
    write(note) {
      const shareable = userRules.rules.filter((rule) => {
        const isClean = isDeepStrictEqual(withoutSecrets(rule, mask), rule);
        if (!isClean) note(`The rule ${rule.id} is left out, because it holds a secret.`);
        return isClean;
      });
      return { rules: Object.values(sortedRecord(shareable.map((rule) => [rule.id, fieldsOf(rule)]))) };
    },

    plan({ file, at, keep, lineOf, addMistakes }) {
      const rules = file.rules.map((rule) => withPaths(rule, paths.expandDataFolder));
      addMistakes(trials.wrongExamples(rules, userRules.setOf(rules), lineOf));
      at(['rules'], () => planRules(rules));
      const ids = new Set(rules.map(({ id }) => id));
      for (const { id } of userRules.rules) if (!ids.has(id)) keep(`the rule ${id}`);
    },
  };
}

/** Only `paths` reads `~` as the home folder. Commands and arguments match as they are written, and so do their examples. */
function withPaths(rule: WrittenRule, map: (text: string) => string): WrittenRule {
  if (!rule.paths) return rule;
  const examples = !rule.commands && !rule.args && rule.examples;
  return { ...rule, paths: rule.paths.map(map), ...(examples && { examples: mapTexts(examples, map) }) };
}

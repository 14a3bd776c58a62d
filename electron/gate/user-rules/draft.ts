import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { quote } from 'shlex';
import type { AskedFor } from '#shared/approval-views.ts';
import { placesIn } from '#shared/argument-places.ts';
import type { Conditions, RuleDraft } from '#shared/user-rules.ts';
import { isWithin } from '../../base/paths.ts';
import { entryAt } from '../../base/real-path.ts';
import { ANSWERED_BY_RULES } from '../../policy/rules.ts';
import { RuleSet, type RuleFacts } from '../../policy/user-rules/rule-set.ts';
import { ruleSchema } from '../../policy/user-rules/schema.ts';
import { isTargetKey } from '../../state/approvals/call-boundary.ts';

/** The narrowest conditions that fit a call and others like it. */
export function draftFor(call: RuleFacts, askedFor: AskedFor[]): RuleDraft | null {
  const { agent, tool, effect, commands, hosts, paths, declaredArgs: args } = call;
  const isCommand = effect === 'execute';
  const unlessEmpty = (values: string[]) => (values.length > 0 ? [...new Set(values)] : undefined);
  const places = Object.entries(args).flatMap(([name, value]): [string, string[]][] => {
    const namesPlace =
      isTargetKey(name) ||
      placesIn({ [name]: value }).some(
        ({ role, isProse }) => !isProse && ['owner', 'repository', 'recipient'].includes(role),
      );
    const values = [value].flat();
    return namesPlace && values.length > 0 && values.every((each) => typeof each === 'string')
      ? [[name, values]]
      : [];
  });
  const conditions: Conditions = {
    tools: tool.slice(0, 1),
    agents: [agent],
    commands: unlessEmpty(commands.plain.map((words) => words.map(quote).join(' '))),
    hosts:
      isCommand && !call.connection
        ? undefined
        : unlessEmpty(hosts.flatMap((host) => host?.replace(/:443$/, '') ?? [])),
    paths: isCommand ? undefined : unlessEmpty(paths.named.map(folderOf)),
    args: isCommand || places.length === 0 ? undefined : Object.fromEntries(places),
  };
  const { data: rule } = ruleSchema.safeParse({ id: 'draft', decision: 'allow', ...conditions });
  // The agent chose these values, and a wildcard among them would widen the rule unnoticed.
  if (
    !rule ||
    /\*/.test(JSON.stringify(conditions)) ||
    conditions.paths?.some((path) => /[?[\]{}()!]/.test(path))
  )
    return null;
  const isNarrow = !isCommand || conditions.commands !== undefined;
  const canAllow =
    isNarrow &&
    askedFor.every((reason) => ANSWERED_BY_RULES.includes(reason)) &&
    new RuleSet([rule]).matching(call).allow !== undefined;
  return { conditions, canAllow };
}

/** The folder that holds a file, unless that holds everything else too. */
function folderOf(path: string): string {
  const isFolder = entryAt(path)?.isDirectory() === true;
  return isFolder || isWithin(dirname(path), homedir()) ? path : dirname(path);
}

import type { RiskId } from '#shared/coverage/views.ts';
import type { UserRule } from '#shared/user-rules.ts';
import { namesAny } from '../../../policy/user-rules/rule-set.ts';
import { listOf, type ActiveAgent, type RowCause } from './causes.ts';

/** The other causes say what the built-in rules ask about, and a rule that allows answers most of that. */
export function ruleCauses(rules: UserRule[], agents: ActiveAgent[]): RowCause[] {
  const callersOf = (rule: UserRule) => agents.filter(({ name }) => namesAny(rule.agents, [name]));
  const allowing = rules.filter((rule) => rule.decision === 'allow' && callersOf(rule).length > 0);

  function runsCommands(rule: UserRule): boolean {
    const { commands, paths, hosts, effects, tools } = rule;
    if (commands) return true;
    if (paths || hosts || effects?.includes('execute') === false) return false;
    return callersOf(rule).some(({ reaches }) =>
      reaches.some(
        ({ id, listing, posture }) => posture.effect === 'execute' && namesAny(tools, [id, listing.name]),
      ),
    );
  }

  return [
    ...causeOf('MCP02', allowing, 'Some calls run without approval'),
    ...causeOf('MCP05', allowing.filter(runsCommands), 'Some commands or code run without approval'),
    ...causeOf(
      'MCP06',
      allowing.filter(hasNoBoundary),
      'Some calls run without approval, with any arguments and whatever the agent has read',
    ),
  ];
}

function hasNoBoundary({ paths, hosts, commands, args = {} }: UserRule): boolean {
  return !paths && !hosts && !commands && Object.keys(args).length === 0;
}

function causeOf(row: RiskId, rules: UserRule[], what: string): RowCause[] {
  if (rules.length === 0) return [];
  return [
    {
      rows: [row],
      rule: 'allow-rule',
      status: 'Partial',
      text: `${what}, under the rule${rules.length === 1 ? '' : 's'} ${listOf(rules.map(({ id }) => id))}.`,
      fix: 'Narrow or remove each rule that allows more than you need.',
      place: { screen: 'rules' },
    },
  ];
}

import type { AgentProfile } from './agent-profile.ts';
import type { ReachedTool } from './agent-views.ts';
import { matches } from './patterns.ts';

/** Patterns and scopes that match no known tool. A slip in an exception or a rate would otherwise guard nothing, unseen. */
export function idlePatternsOf(profile: AgentProfile, known: ReachedTool[]): string[] {
  const idle = (patterns: string[], texts: string[]) =>
    patterns.filter((pattern) => pattern !== '' && !texts.some((text) => matches(pattern, text)));
  const { tools, except, toolRates, scopes } = profile;
  return [
    ...new Set([
      ...idle(
        [...tools, ...except, ...toolRates.map((rate) => rate.tools)],
        known.map(({ id }) => id),
      ),
      // A scope may wait for a tool of its effect, so only its source is judged.
      ...(scopes ?? []).filter(
        (scope) => !known.some(({ source }) => matches(scope.replace(/:.*/, ''), source)),
      ),
    ]),
  ];
}

export function describeIdlePatterns(idle: string[]): string {
  return `No tool matches ${idle.join(' or ')} now. Check the spelling and letter case, unless you plan to add the tool later.`;
}

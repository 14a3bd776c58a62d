import { simplified } from '#shared/exact-json.ts';
import type { Arguments, Param } from '#shared/tool-definition.ts';
import { argumentOf, parseParamText, roundingProblem } from '#shared/tool-params.ts';

/** What is typed in a form of arguments, by parameter name. */
export type ArgumentTexts = ReadonlyMap<string, string>;

export function textsOf(params: Param[], args: Arguments): ArgumentTexts {
  return new Map(
    params.map(({ name }) => {
      const value = argumentOf(args, name) ?? '';
      return [name, typeof value === 'string' ? value : JSON.stringify(value)];
    }),
  );
}

/** A blank field leaves its parameter out, except that a required string is then empty. */
export function readArguments(params: Param[], texts: ArgumentTexts) {
  const entries: [string, unknown][] = [];
  const problems = new Map<string, string>();
  for (const { name, type, required } of params) {
    const text = texts.get(name) ?? '';
    const parsed = parseParamText(type, text === '' && !required ? null : text);
    const problem = parsed.ok ? roundingProblem(parsed.value) : parsed.problem;
    if (problem !== undefined) problems.set(name, problem);
    else if (parsed.ok && parsed.value !== undefined) entries.push([name, simplified(parsed.value)]);
  }
  return { args: Object.fromEntries(entries), problems };
}

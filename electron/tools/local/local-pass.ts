import { isDeepStrictEqual } from 'node:util';
import type { Arguments, TestCase, ToolDefinition } from '#shared/tool-definition.ts';
import { testArgumentsOf } from '#shared/tool-params.ts';
import type { LocalPass, PassCase, TestRun } from '#shared/tool-views.ts';
import { cutText } from '../../audit/abridge.ts';
import { UserError } from '../../base/user-error.ts';

/** Runs a tool's test values and each of its tests. It may be published only if all of them pass. */
export async function runLocalPass(
  tool: ToolDefinition,
  testRun: (args: Arguments) => Promise<TestRun>,
): Promise<LocalPass> {
  const cases: PassCase[] = [];
  for (const { name, arguments: args, expected } of casesOf(tool)) {
    const run = await testRun(args);
    cases.push({ name, arguments: args, run, failure: failureOf(run, expected) });
  }
  return { passed: cases.every(({ failure }) => failure === null), cases };
}

/** A test run's result as the code returned it. One that was cut or masked may be JSON no longer. */
export function valueOf({ text, report }: TestRun): unknown {
  try {
    return report?.ok === true && report.isJson ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function casesOf({ params, tests }: ToolDefinition): TestCase[] {
  const named = tests.map((test, index) => ({
    ...test,
    name: test.name === '' ? `Test ${index + 1}` : test.name,
  }));
  const args = testArgumentsOf(params);
  const unset = params.findIndex(({ name, required }) => required && !Object.hasOwn(args, name));
  if (unset === -1) return [{ name: 'Test values', arguments: args }, ...named];
  if (named.length > 0) return named;
  throw new UserError(
    `params[${unset}].testValue: "${params[unset]?.name}" is required, so the Local Pass needs a value to run it with`,
  );
}

function failureOf(run: TestRun, expected: unknown): string | null {
  if (run.outcome !== 'ok') return run.text;
  if (expected === undefined || expected === run.text || isDeepStrictEqual(expected, valueOf(run)))
    return null;
  return `Expected ${cutText(JSON.stringify(expected), 500)}, but got ${cutText(JSON.stringify(valueOf(run)), 500)}`;
}

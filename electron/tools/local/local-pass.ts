import { isDeepStrictEqual } from 'node:util';
import type { Outcome } from '#shared/audit-entries.ts';
import type { Arguments, TestCase, ToolDefinition } from '#shared/tool-definition.ts';
import { NO_FIXTURE, type Fixtures } from '#shared/tool-fixtures.ts';
import { testArgumentsOf } from '#shared/tool-params.ts';
import type { LocalPass, PassCase, TestRun } from '#shared/tool-views.ts';
import { cutText } from '../../audit/abridge.ts';
import { UserError } from '../../base/user-error.ts';

/**
 * Runs a tool's test values and each of its tests. It may be published only if all of them pass.
 * A module's tests run offline, and so does a test that has fixtures.
 */
export async function runLocalPass(
  tool: ToolDefinition,
  testRun: (args: Arguments, fixtures?: Fixtures) => Promise<TestRun>,
  isOffline = tool.module !== undefined,
): Promise<LocalPass> {
  const cases: PassCase[] = [];
  for (const test of casesOf(tool, isOffline)) {
    const { name, arguments: args, http, files, commands } = test;
    const run = await testRun(
      args,
      isOffline || http || files || commands ? { http, files, commands } : undefined,
    );
    cases.push({ name, arguments: args, run, ...verdictOn(run, test) });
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

function casesOf({ params, tests, module }: ToolDefinition, isOffline: boolean): TestCase[] {
  const named = tests.map((test, index) => ({
    ...test,
    name: test.name === '' ? `Test ${index + 1}` : test.name,
  }));
  // Test values come with no fixtures.
  if (isOffline && named.length > 0) return named;
  if (module) throw new UserError('tests: add at least one, such as { args: {}, expect: ... }');
  const args = testArgumentsOf(params);
  const unset = params.findIndex(({ name, required }) => required && !Object.hasOwn(args, name));
  if (unset === -1) return [{ name: 'Test values', arguments: args }, ...named];
  if (named.length > 0) return named;
  throw new UserError(
    `params[${unset}].testValue: "${params[unset]?.name}" is required, so the Local Pass needs a value to run it with`,
  );
}

/** The tool itself failed or was refused, and not Gatehouse. */
const ERRORS: Outcome[] = ['error', 'blocked', 'invalid', 'timeout'];

function verdictOn(
  run: TestRun,
  { expected, expectError }: TestCase,
): Pick<PassCase, 'failure' | 'mismatch'> {
  const short = (value: unknown) => cutText(JSON.stringify(value), 500);
  // The code may have caught it.
  const unanswered = run.report?.accesses.find(({ detail }) => detail.startsWith(NO_FIXTURE));
  if (unanswered) return { failure: run.text.includes(NO_FIXTURE) ? run.text : unanswered.detail };
  const actual = valueOf(run);
  if (expectError !== undefined) {
    const fits = ERRORS.includes(run.outcome) && (expectError === true || run.text.includes(expectError));
    const wanted = expectError === true ? 'an error' : `an error with ${short(expectError)}`;
    return {
      failure: fits
        ? null
        : `Expected ${wanted}, but ${run.outcome === 'ok' ? `it returned ${short(actual)}` : `got: ${run.text}`}`,
    };
  }
  if (run.outcome !== 'ok') return { failure: run.text };
  if (expected === undefined || expected === run.text || isDeepStrictEqual(expected, actual))
    return { failure: null };
  return { failure: `Expected ${short(expected)}, but got ${short(actual)}`, mismatch: { expected, actual } };
}

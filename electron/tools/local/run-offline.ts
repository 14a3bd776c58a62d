import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import type { Fixtures } from '#shared/tool-fixtures.ts';
import type { TestRun } from '#shared/tool-views.ts';
import { UNCHECKED } from '../../base/schema-check.ts';
import { UserError } from '../../base/user-error.ts';
import type { Sandbox } from '../../runtime/isolates/contract.ts';
import { offerLocalTool } from './local-tool.ts';

const NO_SECRETS = { resolve: () => undefined, peek: () => undefined };

/** Runs one test with its fixtures alone. It reaches nothing, so it takes no gate and leaves no record. */
export async function runOffline(
  definition: ToolDefinition,
  args: Arguments,
  fixtures: Fixtures,
  sandbox: Sandbox,
  signal: AbortSignal,
): Promise<TestRun> {
  const offering = { fingerprint: '', withheld: null, scratch: true, fixtures };
  const tool = offerLocalTool(definition, offering, { sandbox, vault: NO_SECRETS });
  const unmeasured = { callId: '', durationMs: 0 };
  const problems = tool.argumentProblems(args);
  if (problems.some((problem) => problem.startsWith(`it ${UNCHECKED}`)))
    throw new UserError(`input: ${problems.join('; ')}`);
  if (problems.length > 0) {
    const text = `Invalid arguments for ${definition.name}: ${problems.join('; ')}. Correct them and call again.`;
    return { ...unmeasured, outcome: 'invalid', text, report: null };
  }
  const { outcome, result, report = null } = await tool.run(args, { signal });
  const text = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  return { ...unmeasured, outcome, text, report };
}

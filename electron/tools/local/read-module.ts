import { z } from 'zod';
import { NO_GRANTS } from '#shared/grants.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import type { SandboxError } from '#shared/sandbox-report.ts';
import type { ToolDefinition, ToolModule } from '#shared/tool-definition.ts';
import { readTool } from '#shared/tool-file/read.ts';
import { DEEPEST_DEFINITION, describeProblems, type Problem } from '#shared/tool-problems.ts';
import { compileSchema } from '../../base/schema-check.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { Sandbox } from '../../runtime/isolates/contract.ts';
import { describeSandboxError } from './local-tool.ts';

const READ_MS = 10_000;
const NO_INPUT = { type: 'object', properties: {}, additionalProperties: false };
const any = z.unknown().optional();

/** Only the shape. `readTool` checks the values, as it does a JSON file's. */
const definedSchema = z.strictObject({
  name: any,
  description: any,
  category: any,
  tags: any,
  input: any,
  output: any,
  grants: z.strictObject(Object.fromEntries(Object.keys(NO_GRANTS).map((name) => [name, any]))).default({}),
  secrets: z.array(z.string().regex(/^[A-Z][A-Z0-9_]*$/, 'is a name of capitals, digits and _')).default([]),
  approval: any,
  timeoutMs: any,
  tests: any,
});

/** A mistake in a module, with its place if that is known. */
export class ModuleError extends UserError {
  readonly mistake: SandboxError;

  constructor(message: string, mistake: SandboxError) {
    super(message);
    this.mistake = mistake;
  }
}

/** The definition of a tool that is written with `defineTool`. Its code runs only in the sandbox, with no grant and no secret. */
export async function readModule(
  sandbox: Sandbox,
  { code, module }: { code: string; module: ToolModule },
  signal: AbortSignal,
): Promise<ToolDefinition> {
  const job = { code, module, codeType: 'Typescript', bindings: {}, grants: NO_GRANTS } as const;
  const report = await sandbox.run({ ...job, timeoutMs: READ_MS, scratch: true, fixtures: {}, signal });
  if (!report.ok) throw new ModuleError(describeSandboxError(report.error), report.error);
  const given: unknown = report.isJson ? JSON.parse(report.text) : undefined;
  if (isDeeperThan(given, DEEPEST_DEFINITION))
    throw errorOf(code, module, [
      { field: 'defineTool', message: `is nested over ${DEEPEST_DEFINITION} levels deep` },
    ]);
  const defined = definedSchema.safeParse(given);
  if (!defined.success)
    throw errorOf(
      code,
      module,
      defined.error.issues.map(({ path, message }) => ({ field: path.join('.'), message })),
    );

  const { input = NO_INPUT, output, grants, secrets, approval, timeoutMs, tests, ...text } = defined.data;
  const { readOnly, readPaths, commands, ...overrides } = grants;
  const hasHosts = Array.isArray(grants.hostsAllow) && grants.hostsAllow.length > 0;
  const { tool, problems } = readTool({
    ...text,
    code,
    codeType: 'Typescript',
    staticVariables: secrets.map((name) => ({ [name]: `\${${name}}` })),
    sandboxOverrides: { ...(hasHosts && { networkMode: 'allowlist' }), ...overrides },
    'x-gatehouse': {
      readOnly,
      readPaths,
      commands,
      approval,
      timeoutMs,
      tests,
      module,
      inputSchema: input,
      outputSchema: output,
    },
  });
  if (!tool || problems.length > 0) throw errorOf(code, module, problems);
  for (const [field, schema] of Object.entries({ input: tool.inputSchema, output: tool.outputSchema })) {
    try {
      if (schema) compileSchema(schema);
    } catch (error) {
      throw errorOf(code, module, [{ field, message: messageOf(error) }]);
    }
  }
  return tool;
}

/** With each field named as `defineTool` takes it. */
function errorOf(code: string, { entry }: ToolModule, problems: Problem[]): UserError {
  const renamed = problems.map(({ field, message }) => ({
    message,
    field: field
      .replace(/^sandboxOverrides|^x-gatehouse(?=\.(?:read|commands))/, 'grants')
      .replace(/^x-gatehouse\.?/, '')
      .replace(/^staticVariables/, 'secrets')
      .replace(/^(in|out)putSchema/, '$1put')
      .replace(/\.arguments\b/, '.args'),
  }));
  const message = describeProblems(renamed);
  const mistake = { kind: 'thrown', message, file: entry, line: lineOf(code, renamed[0]) } as const;
  return new ModuleError(`${message} (${entry}:${mistake.line})`, mistake);
}

/** The definition is a value and has no places, so this follows the field's keys through the text. */
function lineOf(code: string, problem: Problem | undefined): number {
  const unknownKey = /^Unrecognized keys?: "(\w+)"/.exec(problem?.message ?? '')?.[1];
  let at = Math.max(0, code.search(/\bdefineTool\s*\(/));
  for (const key of `${problem?.field ?? ''} ${unknownKey ?? ''}`.match(/[a-z]\w*/gi) ?? [])
    at += Math.max(0, code.slice(at).search(new RegExp(`\\b${key}['"]?\\s*:`)));
  return code.slice(0, at).split('\n').length;
}

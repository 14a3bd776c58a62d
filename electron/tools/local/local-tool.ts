import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/server';
import type { Outcome } from '#shared/audit-entries.ts';
import { readCommandGrant } from '#shared/command-grants.ts';
import { NO_GRANTS, type Grants } from '#shared/grants.ts';
import { isRecord } from '#shared/is-record.ts';
import { postureOf, type Posture } from '#shared/posture.ts';
import type { SandboxError } from '#shared/sandbox-report.ts';
import { SECRET_REFERENCE, secretNamesOf } from '#shared/secret-names.ts';
import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import type { Fixtures } from '#shared/tool-fixtures.ts';
import { argumentProblems, bindingOf, inputSchemaOf } from '#shared/tool-params.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { Sandbox } from '../../runtime/isolates/contract.ts';
import type { RunContext, RunnableTool, ToolRun } from '../../runtime/runnable-tool.ts';
import { hasOsSandbox } from '../../runtime/sandbox/availability.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import { fingerprintOf } from '../ledger/fingerprint.ts';
import { inputSchemaOf as flatInputSchemaOf } from '../servers/schemas/flatten.ts';
import { ModuleSchemas } from './module-schemas.ts';

export interface Runtime {
  sandbox: Sandbox;
  vault: Vault;
}

export function localId(name: string): string {
  return `local/${name}`;
}

/** Covers all that a model or the policy reads; the schema and annotations follow from these. Test data is left out. */
export function localFingerprint(tool: ToolDefinition): string {
  const { name, description, category, tags, variables, codeType, code, grants, promptTemplate, timeoutMs } =
    tool;
  const { module, inputSchema, outputSchema } = tool;
  const params = tool.params.map(({ testValue: _testValue, ...param }) => param);
  const { approval } = postureOf(tool);
  return fingerprintOf({
    name,
    description,
    category,
    tags,
    params,
    variables,
    codeType,
    code,
    grants,
    approval,
    promptTemplate,
    timeoutMs,
    ...(module && { module, inputSchema, outputSchema: outputSchema ?? null }),
  });
}

/** What to do about the secrets that a tool names and nothing supplies; undefined if it has them all. */
export function missingSecretsOf(tool: ToolDefinition, vault: Vault): string | undefined {
  const missing = secretNamesOf(tool).filter((name) => vault.resolve(name) === undefined);
  if (missing.length === 0) return undefined;
  return `It needs a value for ${missing.join(', ')}. Set it under Settings, or with "gatehouse secret set ${missing[0]}".`;
}

export interface TestSetting {
  /** Makes it an offline run, which also gets stand-ins for its secrets. */
  fixtures?: Fixtures | undefined;
  records?: boolean | undefined;
}

interface Offering extends TestSetting {
  fingerprint: string;
  withheld: RunnableTool['withheld'];
  /** For a test run, whose changes to files go to a scratch folder. */
  scratch: boolean;
}

interface LocalTool extends RunnableTool {
  run(args: Arguments, context: Pick<RunContext, 'signal' | 'guard'>): Promise<ToolRun>;
}

export function offerLocalTool(
  tool: ToolDefinition,
  { fingerprint, withheld, scratch, fixtures, records }: Offering,
  runtime: { sandbox: Sandbox; vault: Pick<Vault, 'resolve' | 'peek'> },
): LocalTool {
  const posture = postureOf(tool, hasOsSandbox);
  const schemas = tool.module && new ModuleSchemas(tool);
  const secretOf = (name: string) =>
    fixtures ? `test-${name}` : runtime.vault.resolve(name, localId(tool.name));
  return {
    id: localId(tool.name),
    source: 'local',
    fingerprint,
    setup: sha256(JSON.stringify(secretNamesOf(tool).map((name) => runtime.vault.peek(name)))),
    listing: listingOf(tool, posture),
    posture,
    grants: Object.fromEntries(
      Object.entries(tool.grants).filter(
        ([name, value]) => !isDeepStrictEqual(value, NO_GRANTS[name as keyof Grants]),
      ),
    ),
    commands: fixtures ? [] : tool.grants.commands.map((entry) => readCommandGrant(entry).words),
    promptTemplate: tool.promptTemplate,
    withheld,
    argumentProblems: (args) => schemas?.argumentProblems(args) ?? argumentProblems(tool.params, args),
    async run(args, { signal, guard }): Promise<ToolRun> {
      const variables = Object.fromEntries(
        tool.variables.map(({ name, value }) => [name, withSecrets(value, secretOf)]),
      );
      const bindings = schemas
        ? { call: { args: schemas.argumentsFor(args), secrets: variables } }
        : {
            ...Object.fromEntries(tool.params.map((param) => [param.name, bindingOf(param, args)])),
            ...variables,
          };
      const { code, codeType, module, grants, timeoutMs } = tool;
      const job = { code, codeType, module, grants, timeoutMs, bindings, scratch, fixtures, records };
      const report = await runtime.sandbox.run({ ...job, signal, guard });
      // A test has another value for each secret.
      for (const reply of report.replies ?? [])
        for (const secret of secretNamesOf(tool).flatMap((name) => secretOf(name) ?? []))
          reply.url = reply.url.replaceAll(secret, '*').replaceAll(encodeURIComponent(secret), '*');
      const text = report.ok ? report.text : describeSandboxError(report.error);
      const run: ToolRun = {
        outcome: report.ok ? 'ok' : OUTCOMES[report.error.kind],
        result: { content: [{ type: 'text', text }] },
        report,
      };
      return schemas?.structured(run) ?? run;
    },
  };
}

export function describeSandboxError({ message, file, line, column }: SandboxError): string {
  if (line === undefined) return message;
  if (file !== undefined) return `${message} (${file}:${line}:${column ?? 1})`;
  return `${message} (line ${line}${column === undefined ? '' : `, column ${column}`})`;
}

const OUTCOMES: Record<SandboxError['kind'], Outcome> = {
  syntax: 'error',
  thrown: 'error',
  memory: 'error',
  crashed: 'error',
  blocked: 'blocked',
  timeout: 'timeout',
  cancelled: 'cancelled',
};

function withSecrets(value: string, secretOf: (name: string) => string | undefined): string {
  return value.replace(SECRET_REFERENCE, (_reference, name: string) => {
    const secret = secretOf(name);
    if (secret === undefined) throw new UserError(`The secret ${name} has no value.`);
    return secret;
  });
}

/**
 * Clients on the 1.x SDK read a schema as draft 7, where `items` covers the start of a tuple too, so they would throw at
 * each result. The host still holds a result to the whole schema.
 */
function withOpenTuples(schema: object): object {
  return JSON.parse(JSON.stringify(schema), (_key, part: unknown) => {
    if (isRecord(part) && Array.isArray(part.prefixItems)) delete part.items;
    return part;
  }) as object;
}

function listingOf(tool: ToolDefinition, { effect }: Posture): Tool {
  const { name, description, params, grants, inputSchema, outputSchema } = tool;
  return {
    name,
    ...(description !== '' && { description }),
    inputSchema: inputSchema ? { ...flatInputSchemaOf(inputSchema), type: 'object' } : inputSchemaOf(params),
    ...(outputSchema && { outputSchema: { ...withOpenTuples(outputSchema), type: 'object' } }),
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'destroy' || effect === 'execute',
      openWorldHint: grants.networkMode !== 'blocked' || grants.commands.length > 0,
    },
  };
}

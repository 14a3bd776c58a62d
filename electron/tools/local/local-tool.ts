import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/server';
import type { Outcome } from '#shared/audit-entries.ts';
import { NO_GRANTS, type Grants } from '#shared/grants.ts';
import { postureOf, type Posture } from '#shared/posture.ts';
import type { SandboxError } from '#shared/sandbox-report.ts';
import { SECRET_REFERENCE, secretNamesOf } from '#shared/secret-names.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { argumentProblems, bindingOf, inputSchemaOf } from '#shared/tool-params.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { Sandbox } from '../../runtime/isolates/contract.ts';
import type { RunnableTool, ToolRun } from '../../runtime/runnable-tool.ts';
import { hasOsSandbox } from '../../runtime/sandbox/availability.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import { fingerprintOf } from '../ledger/fingerprint.ts';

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
  });
}

/** What to do about the secrets that a tool names and nothing supplies; undefined if it has them all. */
export function missingSecretsOf(tool: ToolDefinition, vault: Vault): string | undefined {
  const missing = secretNamesOf(tool).filter((name) => vault.resolve(name) === undefined);
  if (missing.length === 0) return undefined;
  return `It needs a value for ${missing.join(', ')}. Set it under Settings, or with "gatehouse secret set ${missing[0]}".`;
}

interface Offering {
  fingerprint: string;
  withheld: RunnableTool['withheld'];
  /** For a test run, whose changes to files go to a scratch folder. */
  scratch: boolean;
}

export function offerLocalTool(
  tool: ToolDefinition,
  { fingerprint, withheld, scratch }: Offering,
  runtime: Runtime,
): RunnableTool {
  const posture = postureOf(tool, hasOsSandbox);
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
    promptTemplate: tool.promptTemplate,
    withheld,
    argumentProblems: (args) => argumentProblems(tool.params, args),
    async run(args, { signal, guard }): Promise<ToolRun> {
      const bindings = Object.fromEntries([
        ...tool.params.map((param) => [param.name, bindingOf(param, args)] as const),
        ...tool.variables.map(
          ({ name, value }) => [name, withSecrets(value, runtime.vault, localId(tool.name))] as const,
        ),
      ]);
      const { code, codeType, grants, timeoutMs } = tool;
      const report = await runtime.sandbox.run({
        code,
        codeType,
        grants,
        timeoutMs,
        bindings,
        scratch,
        signal,
        guard,
      });
      const text = report.ok ? report.text : describeSandboxError(report.error);
      return {
        outcome: report.ok ? 'ok' : OUTCOMES[report.error.kind],
        result: { content: [{ type: 'text', text }] },
        report,
      };
    },
  };
}

export function describeSandboxError({ message, line, column }: SandboxError): string {
  if (line === undefined) return message;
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

function withSecrets(value: string, vault: Vault, holder: string): string {
  return value.replace(SECRET_REFERENCE, (_reference, name: string) => {
    const secret = vault.resolve(name, holder);
    if (secret === undefined) throw new UserError(`The secret ${name} has no value.`);
    return secret;
  });
}

function listingOf({ name, description, params, grants }: ToolDefinition, { effect }: Posture): Tool {
  return {
    name,
    ...(description !== '' && { description }),
    inputSchema: inputSchemaOf(params),
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'destroy' || effect === 'execute',
      openWorldHint: grants.networkMode !== 'blocked' || grants.commands.length > 0,
    },
  };
}

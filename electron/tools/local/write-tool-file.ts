import { postureOf } from '#shared/posture.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { valueKeywordsOf } from '#shared/tool-params.ts';

interface Bookkeeping {
  toolId: string;
  draft: boolean;
  createTimestamp: number;
  updateTimestamp: number;
}

/** A tool in the Safe Tool Specification 1.0. A waiver of approval stays behind: it was one person's act. */
export function specOf(
  tool: ToolDefinition,
  { toolId, createTimestamp, ...state }: Bookkeeping,
): Record<string, unknown> {
  const {
    networkMode,
    hostsAllow,
    fileRead,
    fileWrite,
    destructive,
    fsBasePath,
    readOnly,
    readPaths,
    commands,
  } = tool.grants;
  const { approval } = postureOf({ ...tool, approvalWaivedAt: null });
  const own = withoutDefaults({
    readOnly,
    readPaths,
    commands,
    approval: (tool.approval === 'confirm' || tool.approval === 'auto') && tool.approval,
    timeoutMs: tool.timeoutMs,
    tests: tool.tests,
    module: tool.module ?? null,
    inputSchema: tool.inputSchema ?? null,
    outputSchema: tool.outputSchema ?? null,
  });
  return {
    toolId,
    name: tool.name,
    description: tool.description,
    ...withoutDefaults({ category: tool.category, tags: tool.tags }),
    params: tool.params.map(({ testValue, ...param }) => ({
      ...param,
      ...valueKeywordsOf(param),
      ...(testValue !== null && { testValue }),
    })),
    staticVariables: tool.variables.map(({ name, value }) => ({ [name]: value })),
    codeType: tool.codeType,
    code: tool.code,
    sandboxOverrides: {
      networkMode,
      fileRead,
      fileWrite,
      ...withoutDefaults({ hostsAllow, destructive, fsBasePath }),
    },
    humanInTheLoop: {
      mode: approval === 'human' ? 'REQUIRED' : 'DISABLED',
      ...withoutDefaults({ promptTemplate: tool.promptTemplate }),
    },
    ...(Object.keys(own).length > 0 && { 'x-gatehouse': own }),
    toolSafety: {
      version: '1.0',
      capabilities: { network: { mode: networkMode, hosts: hostsAllow }, fileRead, fileWrite },
    },
    createTimestamp,
    ...tool.extras,
    ...state,
  };
}

function withoutDefaults(fields: Record<string, unknown>): Record<string, unknown> {
  const isDefault = (value: unknown) =>
    value === false || value === null || value === '' || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isDefault(value)));
}

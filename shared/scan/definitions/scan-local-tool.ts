import type { ToolDefinition } from '../../tool-definition.ts';
import { inputSchemaOf } from '../../tool-params.ts';
import type { Finding } from '../finding.ts';
import { describeFinding } from './describe-findings.ts';
import { scanTool } from './scan-definition.ts';

export type ToolText = Pick<
  ToolDefinition,
  'name' | 'description' | 'params' | 'inputSchema' | 'outputSchema'
>;

/** What a model is shown of a sandboxed tool. It never sees the code. */
export function shownToModel({ name, description, params, inputSchema, outputSchema }: ToolText) {
  return {
    name,
    description,
    inputSchema: inputSchema ?? inputSchemaOf(params),
    ...(outputSchema && { outputSchema }),
  };
}

export function scanLocalTool(tool: ToolText): Finding[] {
  return scanTool(shownToModel(tool));
}

/** Each finding with the tool's name and the passage. */
export function warningsOf(tool: ToolText): string[] {
  return scanLocalTool(tool).map(
    (finding) => `${tool.name}: ${describeFinding(finding, shownToModel(tool))}`,
  );
}

import type { ToolDefinition } from '#shared/tool-definition.ts';
import { freeName } from '../connect/client-snippets.ts';

const LONGEST_STEM = 54;

/** A tool under a free name. A waiver of approval was given for the original alone. */
export function copyOf(tool: ToolDefinition, takenNames: string[]): ToolDefinition {
  const { toolId: _toolId, ...extras } = tool.extras;
  const name = freeName(`${tool.name.slice(0, LONGEST_STEM) || 'untitled'}_copy`, takenNames);
  // A module's name is in its code.
  const code = tool.module
    ? tool.code.replaceAll(
        /(\bname['"]?\s*:\s*['"`])([\w.-]+)(?=['"`])/g,
        (whole, start: string, old: string) => (old === tool.name ? start + name : whole),
      )
    : tool.code;
  return { ...tool, name, code, extras, approvalWaivedAt: null };
}

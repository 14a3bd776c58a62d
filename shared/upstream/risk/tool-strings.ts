import { isExactNumber } from '#shared/exact-json.ts';
import type { UpstreamTool } from '../../scan/finding.ts';

export interface ToolString {
  /** Such as `description` or `inputSchema.properties.path.description`. */
  field: string;
  text: string;
  isKey: boolean;
}

/** Beyond this, a path stops growing, so that deep nesting cannot make the work quadratic. */
const LONGEST_FIELD = 400;

/** Each string of a definition, at any depth, and each key below the top. */
export function* stringsIn(definition: object): Generator<ToolString> {
  const queue: [string, unknown][] = Object.entries(definition);
  for (const [field, value] of queue) {
    if (typeof value === 'string') yield { field, text: value, isKey: false };
    if (typeof value !== 'object' || value === null || isExactNumber(value)) continue;
    for (const [key, inner] of Object.entries(value)) {
      const path = field.length > LONGEST_FIELD ? field : `${field}.${key.slice(0, LONGEST_FIELD)}`;
      if (!Array.isArray(value)) yield { field: `${path} (key)`, text: key, isKey: true };
      queue.push([path, inner]);
    }
  }
}

/** The strings of a tool that can hold a sentence: neither its name nor a key of one word. */
export function stringsOf({ title, description, inputSchema, outputSchema, annotations }: UpstreamTool) {
  return stringsIn({ title, description, inputSchema, outputSchema, annotations }).filter(
    ({ isKey, text }) => !isKey || /\s/.test(text),
  );
}

import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';

/** The arguments that the tool's schema names. A server ignores the rest, so they say nothing of where a call goes. */
export function declaredArguments({ listing }: RunnableTool, args: Arguments): Arguments {
  return declaredFields(listing.inputSchema, args);
}

function declaredFields(schema: Record<string, unknown>, fields: Arguments): Arguments {
  const { properties } = schema;
  // Only the tool's own validator can tell which branch of a composed schema applies.
  if (!isRecord(properties)) return isComposed(schema) ? fields : {};
  return Object.fromEntries(
    Object.entries(fields)
      .filter(([name]) => Object.hasOwn(properties, name))
      .map(([name, value]) => [name, declaredPart(properties[name], value)]),
  );
}

function declaredPart(described: unknown, value: unknown): unknown {
  const schema = isRecord(described) ? described : {};
  if (isComposed(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => declaredPart(schema.items, item));
  return isRecord(value) ? declaredFields(schema, value) : value;
}

function isComposed(schema: Record<string, unknown>): boolean {
  return ['$ref', 'anyOf', 'oneOf', 'allOf'].some((keyword) => keyword in schema);
}

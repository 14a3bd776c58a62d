import { fitsDouble, isExactNumber, numberOf } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf } from '../../../base/json.ts';
import { UserError } from '../../../base/user-error.ts';

const KEYWORD = 'x-mcp-header';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const TYPES = new Set<unknown>(['string', 'integer', 'boolean']);
const SUBSCHEMAS = [
  'items',
  'prefixItems',
  'contains',
  'additionalProperties',
  'oneOf',
  'anyOf',
  'allOf',
  'not',
  'if',
  'then',
  'else',
];
const NAMED_SUBSCHEMAS = ['patternProperties', 'dependentSchemas', '$defs', 'definitions'];

/** The arguments that a 2026 tool wants repeated as `Mcp-Param-*` headers (SEP-2243). A tool that asks wrongly must not be called. */
export function paramHeaders(inputSchema: unknown, args: unknown): Record<string, string> {
  const headers: Record<string, string> = {};
  const taken = new Set<string>();

  function visit(schema: unknown, value: unknown, place: 'root' | 'property' | 'elsewhere'): void {
    if (!isRecord(schema)) return;
    if (KEYWORD in schema) {
      const name = schema[KEYWORD];
      const isSound = typeof name === 'string' && HEADER_NAME.test(name) && !taken.has(name.toLowerCase());
      if (!isSound || place !== 'property' || !TYPES.has(schema.type))
        throw new UserError(
          `gives this tool an invalid ${KEYWORD}, so MCP forbids calling it. Tell the server's maker.`,
        );
      taken.add(name.toLowerCase());
      if (isExactNumber(value))
        headers[`Mcp-Param-${name}`] = fitsDouble(value) ? String(numberOf(value)) : value.rawJSON;
      else if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
        headers[`Mcp-Param-${name}`] = encodeHeaderValue(String(value));
    }
    for (const [key, property] of Object.entries(fieldsOf(schema.properties)))
      visit(property, fieldsOf(value)[key], place === 'elsewhere' ? place : 'property');
    const others = [
      ...SUBSCHEMAS.flatMap((keyword) => schema[keyword] ?? []),
      ...NAMED_SUBSCHEMAS.flatMap((keyword) => Object.values(fieldsOf(schema[keyword]))),
    ];
    for (const other of others) visit(other, undefined, 'elsewhere');
  }

  visit(inputSchema, args, 'root');
  return headers;
}

export function encodeHeaderValue(text: string): string {
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

import { z } from 'zod';
import { NETWORK_MODES } from '../grants.ts';
import { isRecord } from '../is-record.ts';
import {
  argumentsSchema,
  CODE_TYPES,
  jsonSchemaSchema,
  PARAM_TYPES,
  toolModuleSchema,
} from '../tool-definition.ts';
import { fixturesSchema } from '../tool-fixtures.ts';
import { JAVA_REPLACEMENTS } from '../tool-problems.ts';

/** Reads an object's known fields in any letter case, with null as absent, and its other fields as they stand. */
function tidied<Schema extends z.ZodObject>(schema: Schema, aliases: Record<string, string> = {}) {
  const known = new Map([
    ...Object.keys(schema.shape).map((key) => [key.toLowerCase(), key] as const),
    ...Object.entries(aliases),
  ]);
  return z.preprocess((value, context) => {
    if (!isRecord(value)) return value;
    const fields = new Map<string, unknown>();
    for (const [written, field] of Object.entries(value)) {
      const key = known.get(written.toLowerCase());
      if (key !== undefined && field === null) continue;
      if (key !== undefined && fields.has(key)) {
        context.issues.push({
          code: 'custom',
          input: value,
          path: [written],
          message: `says ${key} a second time; keep one`,
        });
      }
      fields.set(key ?? written, field);
    }
    return Object.fromEntries(fields);
  }, schema);
}

function oneOf<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z.preprocess(
    (value) =>
      typeof value === 'string'
        ? (words.find((word) => word.toLowerCase() === value.trim().toLowerCase()) ?? value)
        : value,
    z.enum(words),
  );
}

const text = z.string().transform((value) => value.replaceAll('\r\n', '\n'));
const word = z.string().trim();
const words = z
  .array(word.nullable())
  .transform((list) => list.flatMap((entry) => (entry === null || entry === '' ? [] : [entry])))
  .default([]);
const flag = z.boolean().default(false);

/** A value of any type is held as the text that a person would type for it. */
const valueText = z
  .unknown()
  .transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)));

// A longer number has lost digits by now.
const exactValueText = z
  .unknown()
  .refine(
    (value) => typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER,
    'has too many digits for a number; put it in quotes',
  )
  .pipe(valueText);

const param = tidied(
  z.looseObject({
    name: word,
    type: oneOf(PARAM_TYPES).default('STRING'),
    required: flag,
    description: text.default(''),
    testValue: valueText.optional(),
    enum: z
      .preprocess(
        (list) => (Array.isArray(list) ? list.filter((value) => value !== null) : list),
        z.array(exactValueText),
      )
      .optional(),
    default: exactValueText.optional(),
  }),
  { defaultvalue: 'default' },
);

const widensJava = z.array(z.string()).max(0, `Gatehouse has no Java: ${JAVA_REPLACEMENTS}`).optional();
const narrowsJava = z.array(z.string()).optional();

// Strict from here on: a misspelt restriction must not be dropped in silence.
const sandboxOverrides = tidied(
  z.strictObject({
    networkMode: oneOf(NETWORK_MODES).default('blocked'),
    hostsAllow: words,
    fileRead: flag,
    fileWrite: flag,
    destructive: flag,
    fsBasePath: word.default(''),
    addAllowClasses: widensJava,
    removeDenyClasses: widensJava,
    removeAllowClasses: narrowsJava,
    addDenyClasses: narrowsJava,
  }),
);

const testCase = tidied(
  z.strictObject({
    name: word.default(''),
    arguments: argumentsSchema.default({}),
    expected: z.unknown().optional(),
    expectError: z.union([z.string(), z.literal(true)], 'must be a part of the message, or true').optional(),
    ...fixturesSchema.shape,
  }),
  { args: 'arguments', expect: 'expected', result: 'expected', expectedresult: 'expected' },
).refine(
  ({ expected, expectError }) => expected === undefined || expectError === undefined,
  'expects both a result and an error; keep one',
);

const ownFields = tidied(
  z.strictObject({
    readOnly: flag,
    readPaths: words,
    commands: words,
    approval: oneOf(['none', 'confirm', 'auto', 'human']).default('none'),
    timeoutMs: z.number().optional(),
    tests: z.array(testCase).default([]),
    module: toolModuleSchema.optional(),
    inputSchema: jsonSchemaSchema.optional(),
    outputSchema: jsonSchemaSchema.optional(),
  }),
).refine(
  ({ module, inputSchema, outputSchema }) => (module ? inputSchema : !inputSchema && !outputSchema),
  'has schemas only with a module, as an export of a TypeScript tool does',
);

const humanInTheLoop = tidied(
  z.looseObject({ mode: oneOf(['REQUIRED', 'DISABLED']).optional(), promptTemplate: text.default('') }),
  // The specification allows other fields here, but one in place of the mode was meant to say it.
).refine(
  ({ mode, promptTemplate: _template, ...others }) => mode !== undefined || Object.keys(others).length === 0,
  {
    path: ['mode'],
    error: 'is missing, and no other field is read in its place; set it to REQUIRED or DISABLED',
  },
);

const variable = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.null()], 'must be text'),
);

/** One tool in the Safe Tool Specification 1.0, with Gatehouse's own fields. */
export const specSchema = tidied(
  z.looseObject({
    name: word,
    description: text.default(''),
    category: word.default(''),
    tags: words,
    params: z.array(param).default([]),
    staticVariables: z.array(variable).default([]),
    codeType: oneOf(CODE_TYPES),
    code: text,
    sandboxOverrides: sandboxOverrides.prefault({}),
    humanInTheLoop: humanInTheLoop.prefault({}),
    'x-gatehouse': ownFields.prefault({}),
    toolSafety: z.unknown().optional(),
    draft: z.unknown().optional(),
  }),
);

export type Spec = z.infer<typeof specSchema>;

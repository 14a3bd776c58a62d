import { z } from 'zod';
import { parseExact } from './exact-json.ts';
import { grantsSchema, NO_GRANTS } from './grants.ts';
import { isRecord } from './is-record.ts';
import { LEVELS } from './levels.ts';
import { fixturesSchema } from './tool-fixtures.ts';

export const PARAM_TYPES = ['STRING', 'INTEGER', 'NUMBER', 'BOOLEAN', 'OBJECT', 'ARRAY'] as const;
export type ParamType = (typeof PARAM_TYPES)[number];

export const CODE_TYPES = ['Javascript', 'Typescript'] as const;
export type CodeType = (typeof CODE_TYPES)[number];

/** From the least demanding to the most. */
export const APPROVAL_MODES = ['none', 'confirm', 'auto', 'human'] as const;
export type ApprovalMode = (typeof APPROVAL_MODES)[number];

export const argumentsSchema = z.record(z.string(), z.unknown());
export type Arguments = z.infer<typeof argumentsSchema>;

/** Arguments in a request to the control API. Its parser rounds numbers, so they can also be given as JSON text. */
export const sentArgumentsSchema = z
  .custom<Arguments | string>()
  .transform((sent) => (typeof sent === 'string' ? parseExact(sent) : sent))
  .pipe(z.custom<Arguments>(isRecord, 'Give a JSON object'));

const paramSchema = z.object({
  name: z.string(),
  type: z.enum(PARAM_TYPES),
  required: z.boolean(),
  description: z.string(),
  /** Text that is parsed into the type for the Local Pass; null leaves the parameter out. */
  testValue: z.string().nullable(),
  /** The only values allowed, and the value of an argument that is left out. Both are text, like the test value. */
  enum: z.array(z.string()).optional(),
  default: z.string().optional(),
});
export type Param = z.infer<typeof paramSchema>;

const testCaseSchema = z.object({
  name: z.string(),
  arguments: argumentsSchema,
  /** Left out, any result passes. */
  expected: z.unknown().optional(),
  /** It must fail, with this in its message. */
  expectError: z.union([z.string(), z.literal(true)]).optional(),
  ...fixturesSchema.shape,
});
export type TestCase = z.infer<typeof testCaseSchema>;

/** What a tool that is written with `defineTool` imports. */
export const toolModuleSchema = z.strictObject({
  /** The name of the file that `code` holds. */
  entry: z.string(),
  /** The author's other files, by their paths from there. */
  files: z.record(z.string(), z.string()),
  packages: z.array(z.object({ name: z.string(), version: z.string() })),
  /** Those packages as one CommonJS module, whose exports are named by the specifiers that import them. */
  bundle: z.string(),
});
export type ToolModule = z.infer<typeof toolModuleSchema>;

export const jsonSchemaSchema = z.record(z.string(), z.unknown());

/**
 * A sandboxed tool as Gatehouse holds it. The schema checks the shape only, so that a half-typed
 * draft can be stored; `findProblems` says whether it can run.
 */
export const toolDefinitionSchema = z.object({
  name: z.string(),
  description: z.string(),
  category: z.string(),
  tags: z.array(z.string()),
  params: z.array(paramSchema),
  variables: z.array(z.object({ name: z.string(), value: z.string() })),
  codeType: z.enum(CODE_TYPES),
  code: z.string(),
  /** Set if the code is a module that calls `defineTool`. The other fields then follow from the code. */
  module: toolModuleSchema.optional(),
  /** A module's, which has no `params`. */
  inputSchema: jsonSchemaSchema.optional(),
  outputSchema: jsonSchemaSchema.optional(),
  grants: grantsSchema,
  /** The mode that the author asks for. It counts only where it is more than the level's default. */
  approval: z.enum(APPROVAL_MODES),
  /** The level at which a person set the default approval aside. No file can carry it. */
  approvalWaivedAt: z.enum(LEVELS).nullable(),
  promptTemplate: z.string(),
  timeoutMs: z.number().nullable(),
  tests: z.array(testCaseSchema),
  /** Top-level fields of the tool file that Gatehouse does not act on, kept for export. */
  extras: z.record(z.string(), z.unknown()),
});
export type ToolDefinition = z.infer<typeof toolDefinitionSchema>;

export const BLANK_TOOL: ToolDefinition = {
  name: '',
  description: '',
  category: '',
  tags: [],
  params: [],
  variables: [],
  codeType: 'Javascript',
  code: '',
  grants: NO_GRANTS,
  approval: 'none',
  approvalWaivedAt: null,
  promptTemplate: '',
  timeoutMs: null,
  tests: [],
  extras: {},
};

import { z } from 'zod';
import { agentNameSchema, agentProfileSchema } from '#shared/agent-profile.ts';
import { LEVELS } from '#shared/levels.ts';
import { programGrantsSchema } from '#shared/program-grants.ts';
import { serverConfigSchema, serverNameSchema } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema } from '#shared/upstream/server-views.ts';
import { rulesSchema } from '../../../policy/user-rules/schema.ts';

/** YAML reads `8080` and `true` as a number and a switch, and a launch takes text. */
const word = z.union([z.string(), z.number(), z.boolean()], 'is text. Put it in quotes').transform(String);

/** A key with nothing below it, as when all its entries are commented out, counts as left out. */
function orEmpty<Schema extends z.ZodType>(schema: Schema, empty: unknown) {
  return z.preprocess((value) => value ?? empty, schema).prefault(empty);
}

function byName<Entry extends z.ZodType>(nameSchema: z.ZodString, entry: Entry) {
  const entries = z
    .record(nameSchema, entry, {
      error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined),
    })
    .superRefine((record, context) => {
      for (const [, second] of Map.groupBy(Object.keys(record), (name) => name.toLowerCase()).values())
        if (second !== undefined)
          context.addIssue({
            code: 'custom',
            path: [second],
            message: 'is used twice, in another letter case',
          });
    });
  return orEmpty(entries, {});
}

const settingsSchema = z.record(
  z.string().min(1),
  z.union(
    [word, z.strictObject({ value: word, secret: z.boolean() })],
    'is text, or has the keys "value" and "secret"',
  ),
);

const definitionSchema = z
  .strictObject({
    pin: z
      .string()
      .regex(/^sha256:[\da-f]{64}$/, 'is "sha256:" and 64 hex digits, as "gatehouse config export" writes it')
      .optional()
      .describe('The definition is offered if it matches this.'),
    rejected: z.boolean().default(false),
    ...toolChoicesSchema.shape,
  })
  .refine(({ pin, rejected }) => pin === undefined || !rejected, 'has a pin or is rejected, and not both');

const PROGRAM_KEYS = ['args', 'env', 'cwd', 'sandbox'] as const;
const REMOTE_KEYS = ['transport', 'headers', 'oauth'] as const;

export const serverEntrySchema = z
  .strictObject({
    command: z.string().min(1).optional().describe('The program alone. Its arguments go in "args".'),
    args: z.array(word).optional(),
    env: settingsSchema.optional(),
    cwd: z.string().optional(),
    url: z.string().min(1).optional(),
    transport: z.enum(['http', 'sse']).optional(),
    headers: settingsSchema.optional(),
    oauth: z.strictObject({ clientId: word, clientSecret: word, scope: z.string() }).partial().optional(),
    enabled: z.boolean().default(true),
    ...serverConfigSchema.omit({ name: true, launch: true, sandbox: true }).shape,
    sandbox: z
      .strictObject(programGrantsSchema.shape)
      .optional()
      .describe('All of its grants. Left out, it is granted what its launch names.'),
    definitions: orEmpty(z.record(z.string(), orEmpty(definitionSchema, {})), {}).describe(
      'Its tools by their own names, and ":instructions", ":prompts" and ":resources".',
    ),
  })
  .superRefine((entry, context) => {
    if ((entry.command === undefined) === (entry.url === undefined))
      return context.addIssue({ code: 'custom', message: 'a server has either "command" or "url"' });
    const [misplaced, needed] = entry.url === undefined ? [REMOTE_KEYS, 'url'] : [PROGRAM_KEYS, 'command'];
    for (const key of misplaced)
      if (entry[key] !== undefined)
        context.addIssue({ code: 'custom', path: [key], message: `is only for a server with "${needed}"` });
  });
export type ServerEntry = z.infer<typeof serverEntrySchema>;

const agentEntrySchema = z.strictObject({
  ...agentProfileSchema.shape,
  aboveCap: z
    .array(z.strictObject({ tool: z.string().describe('SOURCE/NAME'), level: z.enum(LEVELS) }))
    .default([])
    .describe('Tools allowed above the cap, each only as this file pins or defines it.'),
  toolRates: z.array(agentProfileSchema.shape.toolRates.unwrap().element.strict()).default([]),
  expiresAt: z.iso
    .datetime({ offset: true, error: 'is a time with its zone, such as 2030-01-31T18:00:00Z' })
    .nullable()
    .default(null),
});
export type AgentEntry = z.infer<typeof agentEntrySchema>;

export const setUpSchema = z.strictObject(
  {
    $schema: z.string().optional(),
    version: z.literal([1, '1', '1.0'], 'is 1. A later format needs a later Gatehouse').optional(),
    servers: byName(serverNameSchema, serverEntrySchema),
    agents: byName(agentNameSchema, agentEntrySchema),
    rules: orEmpty(rulesSchema, []).describe('As in a rules file.'),
    tools: byName(z.string(), z.looseObject({ enabled: z.boolean().default(true) })).describe(
      'Your own tools by name, each with the fields of a tool file.',
    ),
    builtInTools: byName(z.string(), z.boolean('is true or false')).describe('Whether each is enabled.'),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type'
        ? 'A set-up file has keys such as "servers:" and "agents:". "gatehouse config export" writes one.'
        : undefined,
  },
);
export type SetUpFile = z.infer<typeof setUpSchema>;

import { z } from 'zod';
import { programGrantsSchema } from '../program-grants.ts';

export const serverNameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,31}$/,
    'use up to 32 letters, digits, "_" or "-", starting with a letter or digit',
  )
  .refine(
    (name) => name.toLowerCase() !== 'local',
    '"local" is the source of your own tools; pick another name',
  );

/** An environment variable or a header. A `secret` one is masked wherever it turns up. */
const settingSchema = z.object({ name: z.string().min(1), value: z.string(), secret: z.boolean() });
export type Setting = z.infer<typeof settingSchema>;

/** Any of its strings may hold `${NAME}` or `${NAME:-default}`, filled in from the vault or the environment at each launch. */
export const launchSchema = z.discriminatedUnion('transport', [
  z.object({
    transport: z.literal('stdio'),
    command: z.string().min(1, 'name the program to run'),
    args: z.array(z.string()).default([]),
    env: z.array(settingSchema).default([]),
    /** Null for a folder of the server's own, in the data folder. */
    cwd: z.string().nullable().default(null),
  }),
  z.object({
    /** `http` is Streamable HTTP, and falls back to legacy SSE if the server refuses it. */
    transport: z.enum(['http', 'sse']),
    url: z.string().min(1, 'give the URL of the server'),
    headers: z.array(settingSchema).default([]),
    /** For an authorization server that does not register clients by itself. */
    oauth: z
      .object({
        clientId: z.string().optional(),
        clientSecret: z.string().optional(),
        scope: z.string().optional(),
      })
      .default({}),
  }),
]);
export type Launch = z.infer<typeof launchSchema>;

export const serverConfigSchema = z.object({
  name: serverNameSchema,
  launch: launchSchema,
  /** Whether its tools and prompts are exposed as `SERVER_NAME`. */
  prefix: z.boolean().default(true),
  /** Absolute folders that the server is told it may work in. */
  roots: z.array(z.string()).default([]),
  /** Each agent gets a process or session of its own, for a server that keeps state. */
  perAgent: z.boolean().default(false),
  allowSampling: z.boolean().default(false),
  /** The user trusts everyone who can write what it returns. */
  trustContent: z.boolean().default(false),
  /** The user knows who runs it, which lifts the floor `no-auth-unknown`. */
  vouched: z.boolean().default(false),
  /** For a program. What its launch names is added when it is stored. */
  sandbox: programGrantsSchema.prefault({}),
  /** Labels of arguments or URL parts that look like secrets and, the user says, are not. */
  notSecret: z.array(z.string()).default([]),
});
export type ServerConfig = z.infer<typeof serverConfigSchema>;

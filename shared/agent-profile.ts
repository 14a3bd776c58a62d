import { z } from 'zod';
import { EFFECTS, LEVELS } from './levels.ts';

const LAST_DATE = 8.64e15;

export const FLOW_GUARD_SETTINGS = ['balanced', 'strict', 'watch'] as const;
export type FlowGuardSetting = (typeof FLOW_GUARD_SETTINGS)[number];

export const agentNameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'use up to 64 letters, digits, ".", "_" or "-", starting with a letter or digit',
  );

const patternSchema = z
  .string()
  .regex(
    /^(?:[\w.*-]+\/\S.*|[\w.*-]*\*[\w.*-]*)$/,
    'a pattern is SOURCE/NAME with * as a wildcard, such as local/* or *',
  );

const scopeSchema = z
  .string()
  .regex(
    new RegExp(String.raw`^[\w.*-]+:(?:${EFFECTS.join('|')}|\*)$`),
    `a scope is SOURCE:EFFECT, such as local:read; the effects are ${EFFECTS.join(', ')}`,
  );

/** Which tools an agent may use, and how fast. A tool must pass `tools`, `except`, `scopes` and the cap. */
export const agentProfileSchema = z.object({
  tools: z.array(patternSchema),
  except: z.array(patternSchema).default([]),
  /** Null does not narrow. */
  scopes: z.array(scopeSchema).nullable().default(null),
  maxRisk: z.enum(LEVELS).default('L4'),
  /** Tools allowed above the cap, each only as it was defined and rated when a person named it. */
  aboveCap: z
    .array(z.object({ tool: z.string(), fingerprint: z.string(), level: z.enum(LEVELS) }))
    .default([]),
  ratePerMinute: z.int().min(1).default(60),
  /** Lower rate limits. All the tools that one pattern matches share its limit. */
  toolRates: z.array(z.object({ tools: patternSchema, perMinute: z.int().min(1) })).default([]),
  /** Calls that run at once. More are queued. */
  maxConcurrent: z.int().min(1).max(1000).default(16),
  /** How long a call waits for a person. Many clients give up at 60 s. */
  holdSeconds: z.number().min(0).max(600).default(50),
  flowGuard: z.enum(FLOW_GUARD_SETTINGS).default('balanced'),
  /** Its chat holds only what the user wrote, so it is not exposed until a tool gives it untrusted content. */
  trustedStart: z.boolean().default(false),
  /** A credential in a result is masked for the agent, as it always is in the audit log. */
  maskCredentials: z.boolean().default(true),
  /** Also ask in the agent's own client, below L5. A client can answer that unaided. */
  elicit: z.boolean().default(false),
  /** Epoch ms from which none of its credentials is good. */
  expiresAt: z.int().min(0).max(LAST_DATE).nullable().default(null),
  /** The `sub` claims of the configured issuer's tokens that act as this agent. */
  subjects: z.array(z.string().min(1).max(255)).default([]),
});
export type AgentProfile = z.infer<typeof agentProfileSchema>;

/** A profile as one credential holds it. An access token's scopes narrow it further. */
export type Reach = Pick<
  AgentProfile,
  'tools' | 'except' | 'scopes' | 'maxRisk' | 'aboveCap' | 'flowGuard' | 'trustedStart'
> & {
  tokenScopes?: string[] | undefined;
};

export const PRESETS = {
  all: { title: 'Local and server tools', reach: { tools: ['*'], except: [], scopes: null } },
  local: { title: 'Local tools only', reach: { tools: ['local/*'], except: [], scopes: null } },
  proxied: { title: 'Server tools only', reach: { tools: ['*'], except: ['local/*'], scopes: null } },
  'read-only': { title: 'Read-only', reach: { tools: ['*'], except: [], scopes: ['*:read'] } },
} satisfies Record<string, { title: string; reach: Pick<AgentProfile, 'tools' | 'except' | 'scopes'> }>;
export type Preset = keyof typeof PRESETS;

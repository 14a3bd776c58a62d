import { z } from 'zod';
import { EFFECTS } from '#shared/levels.ts';
import { hostSchema } from '#shared/program-grants.ts';
import { withoutBraces } from '../../base/glob-matches.ts';
import { commandsIn } from '../../scanning/effects/calls/commands.ts';
import { LONGEST_ARGUMENT_NAME } from './match-argument.ts';

export const MOST_RULES = 5000;
const CONDITIONS = ['tools', 'agents', 'effects', 'paths', 'hosts', 'commands'] as const;

const text = z.string().trim().min(1).max(4096);
const name = text.regex(/^[^\s,]+$/, 'is one name or pattern. For several, write a list: [a, b]');
const scalar = z.union([z.string(), z.number(), z.boolean()]);

function word<const Word extends string>(words: readonly [Word, ...Word[]]) {
  return z.preprocess(
    (value) => (typeof value === 'string' ? value.toLowerCase() : value),
    z.enum(words, `is one of ${words.join(', ')}`),
  );
}

/** One value stands for a list of one. */
function listOf<Item extends z.ZodType>(item: Item) {
  const list = z.array(item).min(1, 'is an empty list, which matches nothing');
  return z
    .preprocess((value): unknown => (Array.isArray(value) ? value : [value]), list)
    .meta({ takesOne: true });
}

const command = text.refine((line) => {
  const { commands, isPlain } = commandsIn(line, { keepsGlobs: true });
  return isPlain && commands.length === 1;
}, 'is one command, as words, with no pipe, redirection or variable');

const path = text
  .refine(
    (pattern) => !/[@!+]\(|\{[^{}]*(?:,|\.\.)/.test(withoutBraces(pattern)[0] ?? ''),
    'is a glob with *, **, ?, [a-z] and up to 64 choices in {a,b}',
  )
  .refine(
    (pattern) => !/^(?:\$[A-Za-z_]|%\w+%)|\$\{|\$[A-Z_]{2,}(?:\/|$)/.test(pattern),
    'cannot hold a variable. Write the folder out, or ~ for your own',
  );

const exampleSchema = z.strictObject({
  tool: name.describe('SOURCE/NAME'),
  agent: name.optional(),
  effect: word(EFFECTS).optional().describe('Left out, it is inferred from the name.'),
  args: z.record(z.string(), z.unknown()).optional(),
  host: hostSchema.optional().describe('A host that the call connects to.'),
  decision: word(['allow', 'ask', 'deny', 'none']).describe('"none" if no rule should match.'),
});
export type Example = z.infer<typeof exampleSchema>;

export const ruleSchema = z
  .strictObject({
    id: z.string().regex(/^[\w.-]{1,100}$/, 'is up to 100 letters, digits, ".", "_" or "-"'),
    tools: listOf(name)
      .optional()
      .describe('SOURCE/NAME or the name that agents call, with * as a wildcard.'),
    agents: listOf(name).optional().describe("Agents' names, with * as a wildcard."),
    effects: listOf(word(EFFECTS)).optional().describe('What this one call does.'),
    paths: listOf(path)
      .optional()
      .describe('Globs, matched as real paths. A folder covers all that is in it.'),
    hosts: listOf(
      z
        .string()
        .toLowerCase()
        .regex(
          /^(?:[\w.*-]+|\[[\da-f:]+\])(?::\d{1,5})?$/,
          'is HOST or HOST:PORT with no scheme or path, such as *.example.com',
        ),
    )
      .optional()
      .describe('HOST or HOST:PORT, with * as a wildcard.'),
    commands: listOf(command)
      .optional()
      .describe('Commands, matched as words. A last * stands for any further words.'),
    args: z
      .record(z.string().max(LONGEST_ARGUMENT_NAME), listOf(scalar.transform(String)))
      .optional()
      .describe('Values of arguments, with * as a wildcard. Name a nested one as a.b.'),
    decision: word(['allow', 'ask', 'deny']).describe('The strictest rule that matches wins.'),
    reason: z.string().trim().max(1000).optional().describe('Shown to you, and to an agent that it denies.'),
    examples: z
      .array(exampleSchema)
      .optional()
      .describe('Calls and their decisions, which "gatehouse rules check" runs.'),
  })
  .refine(
    (rule) => CONDITIONS.some((key) => rule[key] !== undefined) || Object.keys(rule.args ?? {}).length > 0,
    'a rule needs a condition. For every call, write tools: "*"',
  );
export type WrittenRule = z.infer<typeof ruleSchema>;

export const rulesSchema = z
  .array(ruleSchema)
  .max(MOST_RULES, `is over the limit of ${MOST_RULES} rules`)
  .superRefine((rules, context) => {
    const ids = new Set<string>();
    for (const [index, { id }] of rules.entries()) {
      if (ids.has(id))
        context.addIssue({ code: 'custom', path: [index, 'id'], message: `${id} is used twice` });
      ids.add(id);
    }
  });

export const rulesFileSchema = z.strictObject(
  {
    $schema: z.string().optional(),
    rules: z.preprocess((value) => (value === null ? [] : value), rulesSchema),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'A rules file starts with "rules:", and a list below it.' : undefined,
  },
);

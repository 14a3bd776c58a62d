import { z } from 'zod';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Definitions } from '../../runtime/connections/contract.ts';
import { typeOf } from './schemas/repair.ts';

const DEEPEST_DEFINITION = 64;

const json = z.record(z.string(), z.unknown());

// Each of these keeps the fields that are pinned and drops the rest, which is then never passed on.
export const toolSchema = z.object({
  name: z.string().min(1).max(256),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: json,
  outputSchema: json.optional(),
  annotations: json.optional(),
});

const described = { name: z.string(), title: z.string().optional(), description: z.string().optional() };
export const promptSchema = z.object({
  ...described,
  arguments: z.array(z.object({ ...described, required: z.boolean().optional() })).optional(),
});
export const templateSchema = z.object({
  ...described,
  uriTemplate: z.string(),
  mimeType: z.string().optional(),
});

/** What a server last said of itself. It is stored, so that a review does not need the server to be up. */
export const seenSchema = z.object({
  instructions: z.string(),
  hasResources: z.boolean(),
  /** `flaw` says why a tool cannot be offered to any client. */
  tools: z.array(z.object({ definition: toolSchema, flaw: z.string().nullable() })),
  prompts: z.array(promptSchema),
  resourceTemplates: z.array(templateSchema),
});
export type Seen = z.infer<typeof seenSchema>;

export const NOTHING_SEEN: Seen = {
  instructions: '',
  hasResources: false,
  tools: [],
  prompts: [],
  resourceTemplates: [],
};

/** Sorted, since a server may list the same things in another order each time. */
export function seenOf({ instructions, capabilities, tools, prompts, resourceTemplates }: Definitions): Seen {
  const byName = Map.groupBy(tools.flatMap(readTool), ({ definition }) => definition.name);
  const unique = [...byName.values()].flatMap(([first, ...twins]) => {
    if (!first) return [];
    return twins.length > 0
      ? [{ ...first, flaw: 'The server lists more than one tool under this name' }]
      : [first];
  });
  return {
    instructions,
    hasResources: capabilities.resources !== undefined,
    tools: sortedBy(unique, ({ definition }) => definition.name),
    prompts: sortedBy(wellFormed(promptSchema, prompts), ({ name }) => name),
    resourceTemplates: sortedBy(
      wellFormed(templateSchema, resourceTemplates),
      ({ uriTemplate }) => uriTemplate,
    ),
  };
}

function readTool(listed: unknown): Seen['tools'] {
  const name = toolSchema.shape.name.safeParse(isRecord(listed) ? listed.name : undefined).data;
  if (name === undefined) return [];
  const flawed = (flaw: string) => [{ definition: { name, inputSchema: {} }, flaw }];
  // Names such as ":prompts" stand for the server's other parts in the ledger.
  if (name.startsWith(':'))
    return [{ definition: { name: `(${name})`, inputSchema: {} }, flaw: 'Its name starts with a colon' }];
  if (isDeeperThan(listed, DEEPEST_DEFINITION))
    return flawed(`Its definition is nested more than ${DEEPEST_DEFINITION} levels deep`);
  const parsed = toolSchema.safeParse({ inputSchema: {}, ...withoutEmptyLists(listed) });
  if (!parsed.success) return flawed(`Its ${String(parsed.error.issues[0]?.path[0])} is malformed`);
  const { type = 'object', properties = {}, required = [] } = withoutEmptyLists(parsed.data.inputSchema);
  const sound =
    [typeOf(type)].flat().includes('object') &&
    isRecord(properties) &&
    z.array(z.string()).safeParse(required).success;
  return [
    {
      definition: parsed.data,
      flaw: sound
        ? null
        : 'Its inputSchema does not describe an object, and clients would refuse the whole list over it',
    },
  ];
}

function wellFormed<Item>(schema: z.ZodType<Item>, items: unknown[]): Item[] {
  return items.flatMap((item) => {
    const fields = withoutNulls(item);
    if (Array.isArray(fields.arguments)) fields.arguments = fields.arguments.map(withoutNulls);
    return schema.safeParse(fields).data ?? [];
  });
}

/** Servers written in Python and Go often send null for a field that they leave out. */
export function withoutNulls(value: unknown): Record<string, unknown> {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null))
    : {};
}

/** PHP and Lua write an empty object as []. */
function withoutEmptyLists(value: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(withoutNulls(value)).filter(([, field]) => !Array.isArray(field) || field.length > 0),
  );
}

function sortedBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return items.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}

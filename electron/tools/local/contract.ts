import { z } from 'zod';
import { describeChange, diffFields } from '#shared/field-diff.ts';
import { readJsonc } from '#shared/jsonc.ts';
import { UserError } from '../../base/user-error.ts';

interface Listed {
  name: string;
}

const toolsSchema = z.array(z.looseObject({ name: z.string() }));

/** A saved `tools/list`: its result, the whole response, or the bare list. */
const contractSchema = z.union([
  z.object({ tools: toolsSchema }).transform(({ tools }) => tools),
  z.object({ result: z.object({ tools: toolsSchema }) }).transform(({ result }) => result.tools),
  toolsSchema,
]);

export function readContract(text: string, fileName: string): Listed[] {
  const json = readJsonc(text);
  if (!json.ok) throw new UserError(`${fileName}: ${json.problem}`);
  const contract = contractSchema.safeParse(json.value);
  if (!contract.success)
    throw new UserError(`${fileName}: is not a saved tools/list. Make one with "gatehouse contract > FILE".`);
  return contract.data;
}

/** One line for each tool that is new or gone, and for each field that changed. */
export function contractDifferences(saved: Listed[], current: Listed[]): string[] {
  const [was, now] = [
    new Map(saved.map((tool) => [tool.name, tool])),
    new Map(current.map((tool) => [tool.name, tool])),
  ];
  return [...new Set([...was.keys(), ...now.keys()])].toSorted().flatMap((name) => {
    if (!was.has(name)) return [`+ ${name} is new`];
    if (!now.has(name)) return [`- ${name} is gone`];
    return diffFields(was.get(name), now.get(name)).map((change) => `~ ${name} ${describeChange(change)}`);
  });
}

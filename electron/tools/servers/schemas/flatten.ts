import { isRecord } from '#shared/is-record.ts';
import { followPointer, type Schema } from './references.ts';
import { addNote, namesIn, repairSchema } from './repair.ts';

/** Anthropic's API refuses a request in which any tool has one of the first three at the top level, and OpenAI's the first six. */
const REFUSED = new Set(['allOf', 'anyOf', 'oneOf', 'not', 'enum', 'const', '$ref']);
const MOST_BRANCHES = 500;

/** A tool's arguments as one plain object schema. The server still checks them against its own. */
export function inputSchemaOf(original: Schema): Schema {
  const { schema } = repairSchema(original);
  if (!Object.keys(schema).some((keyword) => REFUSED.has(keyword))) return schema;

  const variants = new Map<string, Map<string, unknown>>();
  const requiredBy = new Map<Schema, string[]>();
  const notes = new Set<string>();

  /** Gathers a branch's properties, and returns those that it always requires. */
  function gather(branch: unknown, isAlways: boolean): string[] {
    if (!isRecord(branch) || requiredBy.size > MOST_BRANCHES) return [];
    const known = requiredBy.get(branch);
    if (known) return known;
    requiredBy.set(branch, []);
    for (const [name, property] of Object.entries(isRecord(branch.properties) ? branch.properties : {})) {
      // A branch only narrows what the top level describes.
      if (branch !== schema && isRecord(schema.properties) && Object.hasOwn(schema.properties, name))
        continue;
      variants.set(
        name,
        (variants.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(property), property),
      );
    }
    const parts = [followPointer(schema, branch.$ref), branch.allOf].flat();
    const required = [...namesIn(branch.required), ...parts.flatMap((part) => gather(part, isAlways))];
    for (const choices of [branch.anyOf, branch.oneOf].filter((list) => Array.isArray(list))) {
      const lists = choices.map((choice) => gather(choice, false));
      const common = lists.reduce((a, b) => [...new Set(a).intersection(new Set(b))]);
      required.push(...common);
      const sets = new Set(lists.map((names) => names.join(' and ')));
      if (isAlways && sets.size > 1 && !sets.has('')) notes.add(`Give ${[...sets].join(', or ')}.`);
    }
    for (const conditional of [branch.then, branch.else]) gather(conditional, false);
    requiredBy.set(branch, namesIn(required));
    return namesIn(required);
  }

  const required = gather(schema, true);
  const flat = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !REFUSED.has(keyword)));
  flat.properties = Object.fromEntries(
    Array.from(variants, ([name, forms]) => [
      name,
      forms.size === 1 ? [...forms.values()][0] : { anyOf: [...forms.values()] },
    ]),
  );
  if (required.length > 0) flat.required = required;
  for (const note of notes) addNote(flat, note);
  // A reference may point into a branch that is gone.
  return repairSchema(flat, schema).schema;
}

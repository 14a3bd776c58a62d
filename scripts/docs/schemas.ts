import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'oxfmt';
import { z } from 'zod';
import { setUpSchema } from '../../electron/api/control/set-up/schema.ts';
import { INSTALLATION } from '../../electron/base/installation.ts';
import { rulesFileSchema } from '../../electron/policy/user-rules/schema.ts';

const SCHEMAS = { rules: rulesFileSchema, 'set-up': setUpSchema };

/** The JSON Schema of each file that users write, as it is stored and as the code would have it. */
export function schemaFiles(): Promise<{ path: string; stored: string; current: string }[]> {
  return Promise.all(
    Object.entries(SCHEMAS).map(async ([name, schema]) => {
      const path = join(INSTALLATION.root, 'docs', 'schemas', `${name}.schema.json`);
      const text = JSON.stringify(
        z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }),
        withSingleValues,
      );
      const stored = existsSync(path) ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : '';
      return { path, stored, current: (await format(path, text, { printWidth: 110 })).code };
    }),
  );
}

/** Where a list is expected, one value may stand for it. */
function withSingleValues(_key: string, value: unknown): unknown {
  if (!(value instanceof Object) || !('takesOne' in value) || !('items' in value)) return value;
  const { takesOne: _, description, ...list } = value as Record<string, unknown>;
  return { description, anyOf: [value.items, list] };
}

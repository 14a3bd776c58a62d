import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gatherModule } from '../../../electron/cli/authoring/gather-module.ts';
import { newHome } from './gatehouse.ts';
import { ROOT } from './programs.ts';

const JSON_INPUT = "{ type: 'object', properties: { message: { type: 'string' } } }";
const LIBRARIES = ['yaml', 'parse5', 're2js', 'diff', 'papaparse', 'smol-toml', 'jsonc-parser'];

const MODULES = {
  bare: { what: 'no package', imports: '', input: JSON_INPUT, work: '' },
  zod: {
    what: 'zod',
    imports: "import { z } from 'zod';",
    input: 'z.object({ message: z.string() })',
    work: '',
  },
  libraries: {
    what: `${LIBRARIES.length} libraries`,
    imports: LIBRARIES.map((name, at) => `import * as p${at} from '${name}';`).join('\n'),
    input: JSON_INPUT,
    work: `if (![${LIBRARIES.map((_, at) => `p${at}`).join()}].every(Boolean)) throw new Error('Not loaded');`,
  },
};

/** Publishes an echo tool with each set of real packages. */
export async function publishModules(stack, control) {
  const folder = newHome(stack);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const published = [];
  for (const [name, { what, imports, input, work }] of Object.entries(MODULES)) {
    const file = join(folder, `${name}.ts`);
    const fields = `name: '${name}', description: 'Returns its message.', input: ${input}, tests: [{ args: { message: 'a' } }]`;
    writeFileSync(
      file,
      `${imports}\nexport default { ${fields}, run({ message }) { ${work} return message; } };`,
    );
    const tool = await control.toolFiles.read.mutate(await gatherModule(file));
    await control.toolFiles.add.mutate({ tools: [tool], publish: true });
    published.push({
      name,
      about: `A module with ${what} (${Math.round(tool.module.bundle.length / 1024)} KB)`,
    });
  }
  return published;
}

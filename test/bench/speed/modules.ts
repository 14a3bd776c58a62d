import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gatherModule } from '../../../electron/cli/authoring/gather-module.ts';
import { newHome } from './gatehouse.ts';
import { ROOT } from './programs.ts';

const JSON_INPUT = "{ type: 'object', properties: { message: { type: 'string' } } }";
const LIBRARIES = ['yaml', 'parse5', 're2js', 'diff', 'papaparse', 'smol-toml', 'jsonc-parser'];

const MODULES = {
  bare: { what: 'no package', imports: '', input: JSON_INPUT, work: '' },
  large: {
    what: 'a package that only defines functions',
    imports: "import { steps } from 'large';",
    input: JSON_INPUT,
    work: 'steps[message.length](message);',
  },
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

/** It tells the cost of a bundle's size from that of what real packages do as they load. */
function writeLargePackage(folder) {
  const steps = Array.from({ length: 500 }, (_, n) => {
    const lines = Array.from(
      { length: 23 },
      (_line, k) => `if (text.length === ${100 + k}) text = text.replaceAll('${n}', '${k}');`,
    );
    return `(text) => { ${lines.join(' ')} return text; }`;
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ name: 'large', version: '1.0.0' }));
  writeFileSync(join(folder, 'index.js'), `export const steps = [${steps.join(',\n')}];`);
}

/** Publishes an echo tool with each set of packages. */
export async function publishModules(stack, control) {
  const outer = newHome(stack);
  const folder = join(outer, 'tools');
  symlinkSync(join(ROOT, 'node_modules'), join(outer, 'node_modules'));
  writeLargePackage(join(folder, 'node_modules/large'));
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

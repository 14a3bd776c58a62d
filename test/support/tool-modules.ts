import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { INSTALLATION } from '../../electron/base/installation.ts';
import { gatehouse } from './cli.ts';
import { scratchFolder } from './scratch-folder.ts';

/** The text of a tool with these fields, which start on line 4. */
export const toolText = (fields, imports = '') =>
  `import { defineTool } from 'gatehouse/tool';\n${imports}\nexport default defineTool({ name: 'sample', description: 'A sample.',\n${fields}\n});\n`;

/** An author's folder, with these of the project's own packages installed in it. */
export function authorFolder(files, { packages = [], home = scratchFolder() } = {}) {
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  function put(name, text) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
  }
  for (const [name, text] of Object.entries(files)) put(name, text);
  mkdirSync(at('node_modules'), { recursive: true });
  for (const name of packages)
    symlinkSync(join(INSTALLATION.root, 'node_modules', name), join(at('node_modules'), name));
  return {
    at,
    put,
    home,
    tool: (command, name, ...flags) => gatehouse(home, ['tool', command, at(name), ...flags]),
  };
}

import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { rolldown, type Plugin } from 'rolldown';
import { z } from 'zod';
import type { ToolModule } from '#shared/tool-definition.ts';
import { lineageOf } from '../../base/paths.ts';
import { nodeImportProblem } from '../../base/tool-imports.ts';
import { messageOf, UserError } from '../../base/user-error.ts';

export interface PackageImport {
  /** A file that imports it. */
  importer: string;
  /** Each name with a place that imports it. `*` stands for all of them. */
  names: Map<string, string>;
}

const ENTRY = '\0packages';
const THROWS = '\0throws:';
const manifestSchema = z.object({ name: z.string(), version: z.string().default('0.0.0') });

/** What the tool uses of its packages, as one module. One that is not installed is left out. */
export async function bundlePackages(
  imports: Map<string, PackageImport>,
): Promise<Pick<ToolModule, 'bundle' | 'packages'>> {
  if (imports.size === 0) return { bundle: '', packages: [] };
  const specifiers = new Map<string, string>();
  try {
    await using build = await rolldown({
      input: ENTRY,
      platform: 'browser',
      // A package's build for workers needs neither Node nor a page.
      resolve: { conditionNames: ['worker', 'browser', 'import', 'default'] },
      transform: { define: { global: 'globalThis', 'process.env.NODE_ENV': '"production"' } },
      tsconfig: false,
      logLevel: 'silent',
      plugins: [entryFor(imports, specifiers)],
    });
    const [chunk] = (
      await build.generate({ format: 'cjs', exports: 'named', minify: true, codeSplitting: false })
    ).output;
    const packages = new Map(
      chunk.moduleIds
        .flatMap((id) => packageOf(id) ?? [])
        .map((each) => [`${each.name} ${each.version}`, each]),
    );
    return {
      bundle: packages.size > 0 ? chunk.code : '',
      packages: [...packages.values()].toSorted((a, b) => a.name.localeCompare(b.name, 'en')),
    };
  } catch (error) {
    const [, cause = messageOf(error)] =
      /^\[\w+\] (?:Error: )?(.*)/m.exec(stripVTControlCharacters(messageOf(error))) ?? [];
    const [, name = '', path = ''] = /^"(.+)" is not exported by "(.+)"/.exec(cause) ?? [];
    const specifier = specifiers.get(resolve(path)) ?? '';
    const place = imports.get(specifier)?.names.get(name);
    const said = place === undefined ? cause : `"${name}" is not exported by ${specifier} (${place})`;
    throw new UserError(`The packages could not be bundled: ${said}`);
  }
}

/** Fills `specifiers` with what the author wrote for each file that it resolves. */
function entryFor(imports: Map<string, PackageImport>, specifiers: Map<string, string>): Plugin {
  return {
    name: 'gatehouse',
    async resolveId(specifier, importer) {
      if (specifier === ENTRY) return ENTRY;
      const problem = nodeImportProblem(specifier);
      if (problem === undefined || importer === undefined) return null;
      const found = await this.resolve(specifier, importer);
      // Many packages try for Node and do without it, so this fails only when it is loaded.
      return found?.external === false
        ? found
        : `${THROWS}The package ${packageOf(importer)?.name} needs Node: ${problem}`;
    },
    async load(id) {
      if (id.startsWith(THROWS))
        return `module.exports = (() => { throw new Error(${JSON.stringify(id.slice(THROWS.length))}) })()`;
      if (id !== ENTRY) return null;
      const lines: string[] = [];
      for (const [index, [specifier, { importer, names }]] of [...imports].entries()) {
        const found = await this.resolve(specifier, importer);
        if (found?.external !== false) continue;
        specifiers.set(found.id, specifier);
        const [from, unique] = [
          JSON.stringify(found.id),
          [...names.keys()].map((name) => JSON.stringify(name)),
        ];
        const fields = unique.map((name, at) => `${name}: n${index}_${at}`);
        lines.push(
          names.has('*')
            ? `import * as all${index} from ${from}; const p${index} = { ...all${index}, __esModule: true };`
            : `import { ${unique.map((name, at) => `${name} as n${index}_${at}`).join()} } from ${from}; const p${index} = { __esModule: true, ${fields.join()} };`,
          `export { p${index} as ${JSON.stringify(specifier)} };`,
        );
      }
      return lines.join('\n');
    },
  };
}

/** A package's inner folders may have a package.json too, with no name. */
function packageOf(file: string): ToolModule['packages'][number] | undefined {
  if (file.startsWith('\0') || !existsSync(file)) return undefined;
  return lineageOf(file)
    .toReversed()
    .values()
    .map((folder) => join(folder, 'package.json'))
    .filter((path) => existsSync(path))
    .map((path) => manifestSchema.safeParse(JSON.parse(new TextDecoder().decode(readFileSync(path)))).data)
    .find(Boolean);
}

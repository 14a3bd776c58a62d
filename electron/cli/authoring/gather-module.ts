import { statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parseSync, transformSync } from 'rolldown/utils';
import { describeBytes } from '#shared/limits.ts';
import type { ToolModule } from '#shared/tool-definition.ts';
import { LARGEST_MODULE } from '#shared/tool-problems.ts';
import { filesMeantBy, isOwnFile } from '../../base/tool-imports.ts';
import { UserError } from '../../base/user-error.ts';
import { readInputFile } from '../common/read-input.ts';
import { bundlePackages, type PackageImport } from './bundle-packages.ts';

/**
 * Reads a tool's file and all that it imports, and runs none of it. Most mistakes are left for the sandbox, which reports
 * them with their lines. `onFile` hears of each of the author's files before it is read, and of any that is missing.
 */
export async function gatherModule(
  path: string,
  onFile?: (path: string) => void,
): Promise<{ code: string; module: ToolModule }> {
  const [folder, entry] = [dirname(path), basename(path)];
  const found = new Set([entry]);
  const texts = new Map<string, string>();
  const imports = new Map<string, PackageImport>();
  let size = 0;
  for (const file of found) {
    onFile?.(resolve(folder, file));
    const text = (await readInputFile(join(folder, file))).replaceAll('\r\n', '\n');
    texts.set(file, text);
    size += text.length;
    if (size > LARGEST_MODULE)
      throw new UserError(`${path}: is over the limit of ${describeBytes(LARGEST_MODULE)} with its imports`);
    checkSyntax(file, text);
    for (const [specifier, names] of importsOf(file, text)) {
      if (isOwnFile(specifier)) {
        const meant = filesMeantBy(specifier, file).find((each) =>
          statSync(join(folder, each), { throwIfNoEntry: false })?.isFile(),
        );
        if (meant !== undefined && !/\.(?:m?[jt]s|json)$/.test(meant))
          throw new UserError(
            `${join(folder, file)}: imports ${specifier}, and a tool can import only TypeScript, JavaScript and JSON`,
          );
        if (meant !== undefined) found.add(meant);
        else for (const each of filesMeantBy(specifier, file)) onFile?.(resolve(folder, each));
      } else if (specifier !== 'gatehouse/tool') {
        const known = imports.get(specifier) ?? {
          importer: resolve(folder, file),
          names: new Map<string, string>(),
        };
        // Installing a package changes this folder.
        onFile?.(resolve(folder, 'node_modules'));
        const place = placeOf(
          file,
          text,
          Math.max(text.indexOf(`'${specifier}'`), text.indexOf(`"${specifier}"`)),
        );
        for (const name of names) known.names.set(name, place);
        imports.set(specifier, known);
      }
    }
  }
  const { [entry]: code = '', ...files } = Object.fromEntries(texts);
  return { code, module: { entry, files, ...(await bundlePackages(imports)) } };
}

/** The sandbox's parser is lenient, so it can blame a later line. */
function checkSyntax(file: string, text: string): void {
  if (file.endsWith('.json')) return;
  const [error] = parseSync(file, text, { lang: 'ts' }).errors;
  if (error)
    throw new UserError(
      `SyntaxError: ${error.message} (${placeOf(file, text, error.labels[0]?.start ?? -1)})`,
    );
}

function placeOf(file: string, text: string, offset: number): string {
  if (offset < 0) return file;
  const before = text.slice(0, offset);
  return `${file}:${before.split('\n').length}:${offset - before.lastIndexOf('\n')}`;
}

/** Each specifier with the names taken from it, where `*` is all of them. Imports of types are left out. */
function importsOf(file: string, text: string): [string, string[]][] {
  if (file.endsWith('.json')) return [];
  const { code } = transformSync(file, text, { tsconfig: false });
  const { staticImports, staticExports, dynamicImports } = parseSync('tool.js', code).module;
  const nameOf = ({ kind, name }: { kind: string; name: string | null }) =>
    name ?? (kind === 'Default' ? 'default' : '*');
  return [
    ...staticImports.map(({ moduleRequest, entries }): [string, string[]] => [
      moduleRequest.value,
      entries.map(({ importName }) => nameOf(importName)),
    ]),
    ...staticExports
      .flatMap(({ entries }) => entries)
      .flatMap(({ moduleRequest, importName }): [string, string[]][] =>
        moduleRequest ? [[moduleRequest.value, [nameOf(importName)]]] : [],
      ),
    ...dynamicImports.map(({ moduleRequest: { start, end } }): [string, string[]] => [
      code.slice(start + 1, end - 1),
      ['*'],
    ]),
  ];
}

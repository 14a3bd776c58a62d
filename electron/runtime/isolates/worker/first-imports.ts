import { transform } from 'sucrase';
import { parse } from 'sucrase/dist/parser/index.js';
import { filesMeantBy, isOwnFile } from '../../../base/tool-imports.ts';

/** The packages that load before any statement of the author's, so that to load them earlier changes no order. */
export function packagesLoadedFirst(
  file: string,
  sources: ReadonlyMap<string, string>,
  entered = [file],
): string[] {
  const source = sources.get(file);
  if (source === undefined || file.endsWith('.json')) return [];
  const packages: string[] = [];
  // This drops the imports of types alone.
  const { code } = transform(source, { transforms: ['typescript'], disableESTransforms: true });
  for (const specifier of leadingImports(code)) {
    if (specifier === 'gatehouse/tool') continue;
    if (isOwnFile(specifier)) {
      const next = filesMeantBy(specifier, file).find((path) => sources.has(path));
      if (next === undefined || entered.includes(next)) break;
      return [...packages, ...packagesLoadedFirst(next, sources, [...entered, next])];
    }
    packages.push(specifier);
  }
  return packages;
}

function* leadingImports(text: string): Generator<string> {
  let before: string | undefined;
  for (const { start, end } of parse(text, false, true, false).tokens) {
    const word = text.slice(start, end);
    if (before === undefined && word === ';') continue;
    if (before === undefined ? word !== 'import' : word === '(' || word === '=') return;
    const isSpecifier = (before === 'from' || before === 'import') && /^['"]/.test(word);
    if (isSpecifier) yield word.slice(1, -1);
    before = isSpecifier ? undefined : word;
  }
}

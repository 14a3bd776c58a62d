import { parse } from 'sucrase/dist/parser/index.js';
import { filesMeantBy, isOwnFile } from '../../../base/tool-imports.ts';

type Sources = ReadonlyMap<string, { text: string; javascript: string }>;

/** The packages that load before any statement of the author's, so that to load them earlier changes no order. */
export function packagesLoadedFirst(file: string, sources: Sources, entered = [file]): string[] {
  const source = sources.get(file);
  if (!source || file.endsWith('.json')) return [];
  const packages: string[] = [];
  for (const specifier of leadingImports(source.text)) {
    // An import of types alone is not in the JavaScript.
    if (specifier === 'gatehouse/tool' || !source.javascript.includes(`require('${specifier}')`)) continue;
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

import type { ToolModule } from '#shared/tool-definition.ts';
import { messageOf } from '../../../base/user-error.ts';
import { BadSyntax } from './bad-syntax.ts';
import { guestSource } from './guest-code.ts';
import type { ToolSource } from './strip-types.ts';

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const OPENING = '(function (exports, require, module) {';

/**
 * Joins a tool's files and packages into one function body. The author's files are compiled here, from the text that a
 * person reviews.
 */
export async function moduleSource(code: string, { entry, files, bundle }: ToolModule): Promise<ToolSource> {
  const { stripTypes } = await import('./strip-types.ts');
  const { packagesLoadedFirst } = await import('./first-imports.ts');
  const parts = ['const files = { __proto__: null,'];
  const places: { file: string; after: number; lines: number; source: ToolSource }[] = [];
  const sources = new Map<string, string>();
  let after = 1;
  for (const [file, written] of Object.entries({ ...files, [entry]: code })) {
    const text = written.replace(/^\uFEFF/, '');
    const source = stripTypes(
      file.endsWith('.json') ? `module.exports = JSON.parse(${checkedJson(file, text)})` : text,
      true,
    );
    if ('problem' in source)
      throw new BadSyntax(source.problem, source.position && { ...source.position, file });
    const lines = source.javascript.split(LINE_BREAK).length;
    sources.set(file, text);
    places.push({ file, after: after + 1, lines, source });
    parts.push(`${literal(file)}: ${OPENING}`, source.javascript, '}),');
    after += lines + 2;
  }
  const usesZod = parts.some((part) => /require\(['"]zod(?:\/v4)?['"]\)/.test(part));
  const preloads = packagesLoadedFirst(entry, sources);
  parts.push(
    '};',
    `return ${guestSource('tool-module')}.toolOf(${literal(entry)}, files, ${OPENING}`,
    bundle,
    `}), () => ${usesZod ? guestSource('zod') : 'undefined'}, [${preloads.map(literal).join()}]);`,
  );
  return {
    javascript: parts.join('\n'),
    canPreload: preloads.length > 0,
    toAuthor({ line, column }) {
      const place = places.find((each) => line > each.after && line <= each.after + each.lines);
      const position = place?.source.toAuthor({ line: line - place.after, column });
      return place && position && { ...position, file: place.file };
    },
  };
}

/** On one line, which JSON alone does not ensure. */
function literal(text: string): string {
  return JSON.stringify(text).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}

function checkedJson(file: string, text: string): string {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new BadSyntax(`${file} is not JSON: ${messageOf(error)}`);
  }
  return literal(text);
}

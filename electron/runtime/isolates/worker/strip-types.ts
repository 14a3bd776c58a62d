import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { transform } from 'sucrase';
import { messageOf } from '../../../base/user-error.ts';
import { exactMistakeIn, unsupportedSyntaxIn, type Mistake } from './refused-syntax.ts';

/** Sucrase keeps every line where it was; the source map gives back the columns. */
export function stripTypes(typescript: string, isModule = false): ToolSource | Mistake {
  try {
    const { code, sourceMap } = transform(typescript, {
      transforms: isModule ? ['typescript', 'imports'] : ['typescript'],
      disableESTransforms: true,
      keepUnusedImports: !isModule,
      filePath: 'tool.ts',
      sourceMapOptions: { compiledFilename: 'tool.js' },
    });
    const unsupported = unsupportedSyntaxIn(typescript);
    if (unsupported) return unsupported;
    const map = new TraceMap({
      version: 3,
      names: [],
      sources: ['tool.ts'],
      mappings: sourceMap?.mappings ?? '',
    });
    return {
      javascript: code,
      toAuthor({ line, column }) {
        const original = originalPositionFor(map, { line, column: column - 1 });
        return { line, column: original.line === line ? original.column + 1 : column };
      },
    };
  } catch (error) {
    const text = messageOf(error).replace('Error transforming tool.ts: ', '');
    const [, problem, line, column] = /^([^]*) \((\d+):(\d+)\)$/.exec(text) ?? [];
    if (!problem) return { problem: text };
    const exact = exactMistakeIn(typescript);
    return (exact?.position?.line ?? 0) > Number(line) && exact
      ? exact
      : { problem, position: { line: Number(line), column: Number(column) } };
  }
}

export interface Position {
  file?: string;
  line: number;
  column: number;
}

export interface ToolSource {
  javascript: string;
  canPreload?: boolean;
  /** From a place in `javascript` to the same place in what the author wrote. Undefined in code that is not theirs. */
  toAuthor(position: Position): Position | undefined;
}

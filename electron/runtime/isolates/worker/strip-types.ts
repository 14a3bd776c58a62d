import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { transform } from 'sucrase';
import { messageOf } from '../../../base/user-error.ts';

/** Sucrase keeps every line where it was; the source map gives back the columns. */
export function stripTypes(
  typescript: string,
  isModule = false,
): ToolSource | { problem: string; position?: Position } {
  try {
    const { code, sourceMap } = transform(typescript, {
      transforms: isModule ? ['typescript', 'imports'] : ['typescript'],
      disableESTransforms: true,
      keepUnusedImports: !isModule,
      filePath: 'tool.ts',
      sourceMapOptions: { compiledFilename: 'tool.js' },
    });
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
    return problem
      ? { problem, position: { line: Number(line), column: Number(column) } }
      : { problem: text };
  }
}

export interface Position {
  file?: string;
  line: number;
  column: number;
}

export interface ToolSource {
  javascript: string;
  /** From a place in `javascript` to the same place in what the author wrote. Undefined in code that is not theirs. */
  toAuthor(position: Position): Position | undefined;
}

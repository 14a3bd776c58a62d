import { readToolFile, type ToolFile } from '#shared/tool-file/read.ts';
import { notify, oneLine } from '../common/output.ts';
import { readInputFile } from '../common/read-input.ts';
import type { TestBench } from './test-bench.ts';

/** The tools in a JSON file, or the one in a TypeScript or JavaScript file. `onFile` hears of each file that is read. */
export async function loadTools(
  file: string,
  bench?: TestBench,
  onFile?: (path: string) => void,
): Promise<ToolFile> {
  // A pattern such as tools/*.ts also matches the types that "tool new" wrote.
  if (/\.d\.m?ts$/i.test(file)) {
    notify(oneLine(`Skipped ${file}, which holds only types.`));
    return { tools: [], errors: [] };
  }
  if (/\.m?[jt]s$/i.test(file)) {
    const { gatherModule } = await import('./gather-module.ts');
    const source = await gatherModule(file, onFile);
    if (bench) return { tools: [await bench.read(source)], errors: [] };
    await using own = (await import('./test-bench.ts')).openTestBench();
    return { tools: [await own.read(source)], errors: [] };
  }
  onFile?.(file);
  const read = readToolFile(await readInputFile(file));
  for (const note of read.notes ?? []) notify(oneLine(`warning: ${file}: ${note}`));
  return read;
}

import { readToolFile, type ToolFile } from '#shared/tool-file/read.ts';
import { notify, oneLine } from '../common/output.ts';
import { readInputFile } from '../common/read-input.ts';
import { withControl } from '../common/with-control.ts';

/** The tools in a JSON file, or the one in a TypeScript or JavaScript file. `onFile` hears of each file that is read. */
export async function loadTools(file: string, onFile?: (path: string) => void): Promise<ToolFile> {
  if (/\.m?[jt]s$/i.test(file)) {
    const { gatherModule } = await import('./gather-module.ts');
    const source = await gatherModule(file, onFile);
    return { tools: [await withControl((control) => control.toolFiles.read.mutate(source))], errors: [] };
  }
  onFile?.(file);
  const read = readToolFile(await readInputFile(file));
  for (const note of read.notes ?? []) notify(oneLine(`warning: ${file}: ${note}`));
  return read;
}

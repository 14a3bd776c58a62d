import { useEffect, useEffectEvent, useState } from 'react';
import type { Operation } from '#shared/api-import/operation.ts';
import { LARGEST_API_FILE, looksLikeApi, readApi } from '#shared/api-import/read-api.ts';
import { DEFAULT_LIMITS, describeBytes } from '#shared/limits.ts';
import { readToolFile, type ToolFile } from '#shared/tool-file/read.ts';

export interface NamedToolFile extends ToolFile {
  name: string;
  /** Set if it is an OpenAPI file or a curl command. */
  operations?: Operation[];
}

export type Importing = ReturnType<typeof useImport>;

/** Reads tool files that are picked, or dropped or pasted anywhere on the screen. It stores and runs nothing. */
export function useImport() {
  /** Undefined while the dialog is closed. */
  const [files, setFiles] = useState<NamedToolFile[]>();
  const read = (picked: Iterable<File>) => void Promise.all(Array.from(picked, readFile)).then(setFiles);
  const readText = (text: string) => read([new File([text], 'Pasted text')]);

  const onDrop = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'drop') read(event.dataTransfer.files);
  });
  const onPaste = useEffectEvent(({ target, clipboardData }: ClipboardEvent) => {
    if (!clipboardData || (target instanceof Element && target.closest('input, textarea, .monaco-editor')))
      return;
    if (files === undefined && document.querySelector('[role=dialog][data-state], [role=alertdialog]'))
      return;
    if (clipboardData.files.length > 0) read(clipboardData.files);
    else if (clipboardData.getData('text') !== '') readText(clipboardData.getData('text'));
  });
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    addEventListener('dragover', (event) => onDrop(event), options);
    addEventListener('drop', (event) => onDrop(event), options);
    addEventListener('paste', (event) => onPaste(event), options);
    return () => listening.abort();
  }, []);

  return { files, read, open: () => setFiles([]), close: () => setFiles(undefined) };
}

async function readFile(file: File): Promise<NamedToolFile> {
  const refused = (error: string) => ({ name: file.name, tools: [], errors: [error] });
  const tooLarge = (limit: number) =>
    refused(
      `is ${describeBytes(file.size)}, and the limit is ${describeBytes(limit)}; split it into smaller files`,
    );
  if (file.size > LARGEST_API_FILE) return tooLarge(LARGEST_API_FILE);
  const bytes = await file.arrayBuffer().catch(() => null);
  if (!bytes) return refused('could not be read; pick a file, not a folder');
  const text = new TextDecoder().decode(bytes);
  const toolFile =
    file.size > DEFAULT_LIMITS.importBytes ? tooLarge(DEFAULT_LIMITS.importBytes) : readToolFile(text);
  if (toolFile.tools.length === 0 && /^export default defineTool\b/m.test(text))
    return refused(
      'is a TypeScript tool. Add it with "gatehouse tool add FILE", which also gathers what it imports',
    );
  if (toolFile.tools.length > 0 || !looksLikeApi(text)) return { name: file.name, ...toolFile };
  return readApi(text).then(
    (operations) => ({ ...refused('describes an API; import it by itself'), operations }),
    (error: Error) => refused(error.message),
  );
}

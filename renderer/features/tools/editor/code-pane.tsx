import { lazy, Suspense, type Ref } from 'react';
import type { SandboxError } from '#shared/sandbox-report.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { Button } from '../../../ui/button.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { Select } from '../../../ui/select.tsx';
import type { FormProps } from '../forms/form-props.ts';
import type { CodeEditorHandle } from './code-editor.tsx';

const CodeEditor = lazy(async () => ({ default: (await import('./code-editor.tsx')).CodeEditor }));

const LANGUAGES = [
  { value: 'Javascript', label: 'JavaScript' },
  { value: 'Typescript', label: 'TypeScript' },
] as const;

interface CodePaneProps extends FormProps {
  error: SandboxError | undefined;
  /** What keeps a module's definition from being read. */
  mistake: SandboxError | undefined;
  /** The file of a module that was picked. */
  picked: string | undefined;
  onPick: (file: string) => void;
  onGoTo: (line: number, column?: number, file?: string) => void;
  onLeave: () => void;
  editorRef: Ref<CodeEditorHandle>;
}

export function CodePane({
  tool,
  edit,
  readOnly,
  problemAt,
  error,
  mistake,
  picked,
  onPick,
  onGoTo,
  onLeave,
  editorRef,
}: CodePaneProps) {
  const { module } = tool;
  const other = Object.entries(module?.files ?? {}).find(([name]) => name === picked);
  const [file, text] = other ?? [module?.entry, tool.code];
  const marked = mistake ?? error;
  const write = (code: string) =>
    edit(
      module && other ? { module: { ...module, files: { ...module.files, [other[0]]: code } } } : { code },
    );
  const problem = problemAt('code');
  return (
    <section aria-label="Editor" className="group/code flex h-full flex-col">
      <div className="flex h-9 shrink-0 items-center gap-3 border-b pr-1 pl-4">
        <h3 className="mr-auto font-medium">Code</h3>
        <span className="invisible flex items-center gap-1.5 truncate text-xs text-faint group-has-[textarea:focus]/code:visible">
          <Kbd keys="Esc" /> leaves the editor
        </span>
        {module ? (
          <Select
            label="File"
            className="w-48!"
            value={file ?? module.entry}
            onChange={onPick}
            options={[module.entry, ...Object.keys(module.files)]
              .filter(Boolean)
              .map((name) => ({ value: name, label: revealHidden(name) }))}
          />
        ) : (
          <SegmentedControl
            label="Language"
            value={tool.codeType}
            onChange={(codeType) => edit({ codeType })}
            options={LANGUAGES}
            disabled={readOnly}
          />
        )}
      </div>
      <div className="relative min-h-0 flex-1">
        <Suspense fallback={<p className="p-4 text-faint">Loading the editor…</p>}>
          <CodeEditor
            key={file ?? tool.codeType}
            file={file}
            text={text}
            ref={editorRef}
            tool={tool}
            readOnly={readOnly}
            error={(marked?.file ?? module?.entry) === file ? marked : undefined}
            onChange={write}
            onLeave={onLeave}
          />
        </Suspense>
      </div>
      {mistake && (
        <div
          role="status"
          className="flex items-center justify-between gap-2 border-t py-1 pr-1 pl-4 text-xs text-danger"
        >
          <SafeText text={mistake.message} className="line-clamp-3 wrap-anywhere" />
          {mistake.line !== undefined && (
            <Button size="sm" onClick={() => onGoTo(mistake.line ?? 1, mistake.column, mistake.file)}>
              {revealHidden(`${mistake.file ?? 'Line '}:${mistake.line}`)}
            </Button>
          )}
        </div>
      )}
      {problem && <p className="border-t px-4 py-1.5 text-xs text-danger">{problem}</p>}
    </section>
  );
}

import { lazy, Suspense, type Ref } from 'react';
import type { SandboxError } from '#shared/sandbox-report.ts';
import { Kbd } from '../../../ui/kbd.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import type { FormProps } from '../forms/form-props.ts';
import type { CodeEditorHandle } from './code-editor.tsx';

const CodeEditor = lazy(async () => ({ default: (await import('./code-editor.tsx')).CodeEditor }));

const LANGUAGES = [
  { value: 'Javascript', label: 'JavaScript' },
  { value: 'Typescript', label: 'TypeScript' },
] as const;

interface CodePaneProps extends FormProps {
  error: SandboxError | undefined;
  onLeave: () => void;
  editorRef: Ref<CodeEditorHandle>;
}

export function CodePane({ tool, edit, readOnly, problemAt, error, onLeave, editorRef }: CodePaneProps) {
  const problem = problemAt('code');
  return (
    <section aria-label="Editor" className="group/code flex h-full flex-col">
      <div className="flex h-9 shrink-0 items-center gap-3 border-b pr-1 pl-4">
        <h3 className="mr-auto font-medium">Code</h3>
        <span className="invisible flex items-center gap-1.5 truncate text-xs text-faint group-has-[textarea:focus]/code:visible">
          <Kbd keys="Esc" /> leaves the editor
        </span>
        <SegmentedControl
          label="Language"
          value={tool.codeType}
          onChange={(codeType) => edit({ codeType })}
          options={LANGUAGES}
          disabled={readOnly}
        />
      </div>
      <div className="relative min-h-0 flex-1">
        <Suspense fallback={<p className="p-4 text-faint">Loading the editor…</p>}>
          <CodeEditor
            key={tool.codeType}
            ref={editorRef}
            tool={tool}
            readOnly={readOnly}
            error={error}
            onChange={(code) => edit({ code })}
            onLeave={onLeave}
          />
        </Suspense>
      </div>
      {problem && <p className="border-t px-4 py-1.5 text-xs text-danger">{problem}</p>}
    </section>
  );
}

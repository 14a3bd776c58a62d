import { editor, KeyCode, MarkerSeverity, Uri } from 'monaco-editor/editor.js';
import { useEffect, useEffectEvent, useImperativeHandle, useRef, useState, type Ref } from 'react';
import type { SandboxError } from '#shared/sandbox-report.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { guestDeclarations, moduleDeclarations } from '../guest-types.ts';
import { ownDeclarations } from './declarations.ts';
import { markMistakes } from './diagnostics.ts';
import { declareGlobals, FONT } from './monaco.ts';

const CHECK_AFTER_MS = 400;
const NOTHING_TO_CLOSE =
  '!suggestWidgetVisible && !findWidgetVisible && !parameterHintsVisible && !renameInputVisible && !inSnippetMode && !editorHasMultipleSelections';

const OPTIONS: editor.IStandaloneEditorConstructionOptions = {
  ...FONT,
  ariaLabel: 'Code',
  placeholder: 'Write the body of an async function, and return the result.',
  automaticLayout: true,
  bracketPairColorization: { enabled: false },
  editContext: false,
  fixedOverflowWidgets: true,
  folding: false,
  lineHeight: 20,
  lineNumbersMinChars: 4,
  lineDecorationsWidth: 14,
  links: false,
  minimap: { enabled: false },
  occurrencesHighlight: 'off',
  overviewRulerLanes: 0,
  padding: { top: 10, bottom: 10 },
  readOnlyMessage: { value: 'A built-in tool cannot be changed. Make a copy to edit.' },
  renderLineHighlightOnlyWhenFocus: true,
  renderValidationDecorations: 'on',
  scrollbar: { verticalScrollbarSize: 8 },
  scrollBeyondLastLine: false,
  stickyScroll: { enabled: false },
  wordBasedSuggestions: 'off',
  wordWrap: 'on',
  wrappingIndent: 'indent',
};

export interface CodeEditorHandle {
  goTo: (line: number, column?: number) => void;
}

interface CodeEditorProps {
  tool: ToolDefinition;
  /** Which of a module's files, and its text. */
  file: string | undefined;
  text: string;
  readOnly: boolean;
  /** Of the last run, while the code is still what ran. */
  error: SandboxError | undefined;
  onChange: (code: string) => void;
  /** Escape was pressed. Tab indents, so this is the keyboard's way out. */
  onLeave: () => void;
  ref: Ref<CodeEditorHandle>;
}

/** Give it a new React key when the language or the file changes. */
export function CodeEditor({ tool, file, text, readOnly, error, onChange, onLeave, ref }: CodeEditorProps) {
  const box = useRef<HTMLDivElement>(null);
  const parts = useRef<ReturnType<typeof createParts>>(null);
  const replacing = useRef(false);
  // The checker remembers a file by its address, so each editor has a folder of its own.
  const [folder] = useState(() => Uri.file(`/${crypto.randomUUID()}/a/b/c`));
  const globals = tool.module
    ? moduleDeclarations(tool.grants)
    : `${guestDeclarations(tool.grants)}\n${ownDeclarations(tool)}`;
  const otherFiles = Object.entries(
    tool.module ? { ...tool.module.files, [tool.module.entry]: tool.code } : {},
  )
    .filter(([name]) => name !== file && !name.endsWith('.json'))
    .map(([name, content]) => ({ filePath: Uri.joinPath(folder, name).toString(), content }));
  const othersText = JSON.stringify(otherFiles);

  const create = useEffectEvent((element: HTMLElement) =>
    createParts(
      element,
      Uri.joinPath(folder, file ?? (tool.codeType === 'Typescript' ? 'body.ts' : 'body.js')),
      text,
      { readOnly, isBody: !tool.module },
    ),
  );
  const declare = useEffectEvent(() => declareGlobals(globals, otherFiles));
  const changed = useEffectEvent((code: string) => replacing.current || onChange(code));
  const leave = useEffectEvent(onLeave);
  useEffect(() => {
    if (!box.current) return undefined;
    const { view, model, wrapped } = (parts.current = create(box.current));
    model.onDidChangeContent(() => changed(model.getValue()));
    const escape = view.addAction({
      id: 'leave',
      label: 'Leave the editor',
      keybindings: [KeyCode.Escape],
      keybindingContext: NOTHING_TO_CLOSE,
      run: () => leave(),
    });
    return () => [escape, view, model, wrapped].forEach((part) => part?.dispose());
  }, []);

  useEffect(() => {
    const model = parts.current?.model;
    if (!model || model.getValue() === text) return;
    // A change from elsewhere. As an edit, it can be undone.
    replacing.current = true;
    model.pushStackElement();
    model.pushEditOperations(null, [{ range: model.getFullModelRange(), text }], () => null);
    model.pushStackElement();
    replacing.current = false;
  }, [text]);

  // oxlint-disable-next-line react/exhaustive-effect-dependencies -- they say when the declarations have changed
  useEffect(() => declare(), [globals, othersText]);

  useEffect(() => {
    const timer = setTimeout(() => {
      // It fails if the editor closes meanwhile, and then there is nothing to mark.
      if (parts.current) markMistakes(parts.current.model, parts.current.wrapped).catch(() => undefined);
    }, CHECK_AFTER_MS);
    return () => clearTimeout(timer);
    // oxlint-disable-next-line react/exhaustive-effect-dependencies -- Monaco holds both, and the checker reads them there
  }, [text, globals, othersText]);

  useEffect(() => {
    if (!parts.current || error?.line === undefined) return undefined;
    const { view, model } = parts.current;
    const { lineNumber, column } = model.validatePosition({
      lineNumber: error.line,
      column: error.column ?? 1,
    });
    const range = {
      startLineNumber: lineNumber,
      startColumn: column,
      endLineNumber: lineNumber,
      endColumn: model.getLineMaxColumn(lineNumber),
    };
    editor.setModelMarkers(model, 'run', [
      { ...range, severity: MarkerSeverity.Error, message: error.message },
    ]);
    const tint = view.createDecorationsCollection([
      {
        range,
        options: { isWholeLine: true, className: 'bg-l5-fill opacity-12' },
      },
    ]);
    // A mistake in half-typed code must not scroll the typing away.
    if (!view.hasTextFocus() || error.file === undefined)
      view.revealLineInCenterIfOutsideViewport(lineNumber);
    return () => {
      tint.clear();
      editor.setModelMarkers(model, 'run', []);
    };
  }, [error]);

  useImperativeHandle(ref, () => ({
    goTo(lineNumber, column = 1) {
      const view = parts.current?.view;
      view?.setPosition({ lineNumber, column });
      view?.revealLineInCenterIfOutsideViewport(lineNumber);
      view?.focus();
    },
  }));

  return <div ref={box} className="absolute inset-0" />;
}

function createParts(
  element: HTMLElement,
  uri: Uri,
  code: string,
  { readOnly, isBody }: { readOnly: boolean; isBody: boolean },
) {
  const script = uri.path.endsWith('ts') ? 'typescript' : 'javascript';
  const language = uri.path.endsWith('.json') ? 'plaintext' : script;
  const model = editor.createModel(code, language, uri);
  model.updateOptions({
    tabSize: 2,
    indentSize: 2,
    bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false },
  });
  // An empty model on Windows would start with CRLF, and the same code would have another fingerprint.
  if (!code.includes('\r')) model.setEOL(editor.EndOfLineSequence.LF);
  const wrapped = isBody
    ? editor.createModel('', language, uri.with({ path: `/wrapped${uri.path}` }))
    : undefined;
  const view = editor.create(element, { ...OPTIONS, model, readOnly, ...(!isBody && { placeholder: '' }) });
  return { model, wrapped, view };
}

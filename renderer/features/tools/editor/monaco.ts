// oxlint-disable import/default -- Vite supplies the default export of a ?worker import
import 'monaco-editor/features/register.all.js';
// The language support loads these later, too late for the first editor to have them.
import 'monaco-editor/editor/contrib/dropOrPasteInto/browser/copyPasteContribution.js';
import 'monaco-editor/editor/contrib/semanticTokens/browser/documentSemanticTokens.js';
import 'monaco-editor/editor/contrib/suggest/browser/suggestController.js';
import 'monaco-editor/languages/definitions/javascript/register.js';
import 'monaco-editor/languages/definitions/typescript/register.js';
import { editor, KeyCode, KeyMod } from 'monaco-editor/editor.js';
import EditorWorker from 'monaco-editor/editor/editor.worker.js?worker';
import {
  javascriptDefaults,
  ModuleKind,
  ScriptTarget,
  typescriptDefaults,
} from 'monaco-editor/languages/features/typescript/register.js';
import LanguageWorker from 'monaco-editor/languages/features/typescript/ts.worker.js?worker';

export const FONT = { fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace', fontSize: 12.5 };

const LANGUAGES = [javascriptDefaults, typescriptDefaults];
const AS_A_BUNDLER_DOES: number = 100;
const EVERY_FILE_IS_A_MODULE = 3;

globalThis.MonacoEnvironment = {
  getWorker: (_id, label) => (label.endsWith('script') ? new LanguageWorker() : new EditorWorker()),
};

for (const language of LANGUAGES) {
  language.setCompilerOptions({
    target: ScriptTarget.ESNext,
    module: ModuleKind.ESNext,
    // oxlint-disable-next-line typescript/no-unsafe-enum-assignment -- Monaco's enum lacks this value, which its compiler knows
    moduleResolution: AS_A_BUNDLER_DOES,
    allowImportingTsExtensions: true,
    moduleDetection: EVERY_FILE_IS_A_MODULE,
    // The language alone: tool code has neither the DOM nor Node.
    lib: ['lib.esnext.d.ts'],
    types: [],
    allowJs: true,
    checkJs: true,
    allowNonTsExtensions: true,
    strict: false,
    noEmit: true,
  });
  // See diagnostics.ts. Definitions would lead into files that have no editor to open in.
  language.setModeConfiguration({ ...language.modeConfiguration, diagnostics: false, definitions: false });
}

// The sandbox has this, and the editor's own declarations do not.
const NEWER_BUILT_INS = 'interface RegExpConstructor { escape(text: string): string }';

/** Sets the globals that tool code is offered, and the files that it can import. */
export function declareGlobals(declarations: string, files: { filePath: string; content: string }[]): void {
  const content = `${NEWER_BUILT_INS}\n${declarations}`;
  for (const language of LANGUAGES)
    language.setExtraLibs([{ content, filePath: 'file:///globals.d.ts' }, ...files]);
}

// Ctrl+K belongs to the window's palette.
editor.addKeybindingRule({ keybinding: KeyMod.CtrlCmd | KeyCode.KeyK, command: null });

const dark = matchMedia('(prefers-color-scheme: dark)');

function followTheme(): void {
  const styles = getComputedStyle(document.documentElement);
  // Minifying shortens #ffffff, and Monaco reads only the long form.
  const color = (name: string) =>
    styles.getPropertyValue(`--color-${name}`).replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3');
  editor.defineTheme('gatehouse', {
    base: dark.matches ? 'vs-dark' : 'vs',
    inherit: true,
    rules: [
      { token: '', foreground: color('ink') },
      { token: 'comment', foreground: color('faint'), fontStyle: 'italic' },
      { token: 'keyword', foreground: dark.matches ? '#b9a3ff' : '#6b3fc9' },
      { token: 'string', foreground: dark.matches ? '#9db8ff' : '#2a4db5' },
      { token: 'regexp', foreground: color('l2') },
      { token: 'number', foreground: color('l2') },
      { token: 'type', foreground: color('l2') },
      { token: 'delimiter', foreground: color('soft') },
    ],
    colors: {
      'editor.background': color('surface'),
      'editor.foreground': color('ink'),
      'editor.lineHighlightBackground': color('hover'),
      'editor.lineHighlightBorder': '#00000000',
      'editor.placeholder.foreground': color('faint'),
      'editorLineNumber.foreground': color('faint'),
      'editorLineNumber.activeForeground': color('ink'),
      'editorIndentGuide.background1': color('line'),
      'editorWidget.background': color('raised'),
      'editorWidget.border': color('line-strong'),
      'editorSuggestWidget.selectedBackground': color('selected'),
      'editorSuggestWidget.selectedForeground': color('ink'),
      'editorSuggestWidget.selectedIconForeground': color('ink'),
      'editorSuggestWidget.focusHighlightForeground': color('focus'),
      'editorSuggestWidget.highlightForeground': color('focus'),
      'editorError.foreground': color('danger'),
      'scrollbar.shadow': '#00000000',
    },
  });
  editor.setTheme('gatehouse');
}

followTheme();
dark.addEventListener('change', followTheme);
void document.fonts.load(`${FONT.fontSize}px ${FONT.fontFamily}`).then(
  () => editor.remeasureFonts(),
  () => undefined,
);

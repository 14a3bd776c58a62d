import { editor, MarkerSeverity, MarkerTag, Range } from 'monaco-editor/editor.js';
import {
  getJavaScriptWorker,
  getTypeScriptWorker,
  type Diagnostic,
} from 'monaco-editor/languages/features/typescript/register.js';

const OPENING = 'async () => {\n';

// JavaScript is not held to types. These are unknown names, misspelt members and misused declarations.
const JAVASCRIPT_MISTAKES = new Set([2304, 2448, 2451, 2551, 2552, 2588]);
// The checker's advice for these is to install the types of the DOM or of Node.
const ABSENT_GLOBALS = new Set([2580, 2581, 2584, 2591, 2592]);
// The editor has no package's types, so their exports are untyped. Reading the code finds an import that is really missing.
const UNKNOWN_FILES = new Set([2307, 2732, 2792, 6053]);

/**
 * Marks mistakes in tool code. That is the body of an async function, which the checker would fault as a file,
 * so it is given `wrapped`: a hidden copy inside such a function. A module's file needs none.
 */
export async function markMistakes(
  model: editor.ITextModel,
  wrapped: editor.ITextModel | undefined,
): Promise<void> {
  if (model.getLanguageId() === 'plaintext') return;
  const version = model.getVersionId();
  const typed = model.getLanguageId() === 'typescript';
  const [checked, added] = wrapped ? [wrapped, 1] : [model, 0];
  wrapped?.setValue(`${OPENING}${model.getValue(editor.EndOfLinePreference.LF)}\n}`);
  const worker = await (
    await (typed ? getTypeScriptWorker() : getJavaScriptWorker())
  )(model.uri, checked.uri);
  const file = checked.uri.toString();
  const [syntax, meaning, advice] = await Promise.all([
    worker.getSyntacticDiagnostics(file),
    worker.getSemanticDiagnostics(file),
    worker.getSuggestionDiagnostics(file),
  ]);
  if (model.isDisposed() || model.getVersionId() !== version) return;

  function markerOf({ start = 0, length = 1, code, messageText }: Diagnostic, severity: MarkerSeverity) {
    const [from, to] = [checked.getPositionAt(start), checked.getPositionAt(start + length)];
    const range = model.validateRange(
      new Range(from.lineNumber - added, from.column, to.lineNumber - added, to.column),
    );
    const text = typeof messageText === 'string' ? messageText : messageText.messageText;
    const message = ABSENT_GLOBALS.has(code) ? `The sandbox has no ${model.getValueInRange(range)}.` : text;
    const { startLineNumber, startColumn, endLineNumber, endColumn } = range;
    return { startLineNumber, startColumn, endLineNumber, endColumn, severity, message };
  }

  editor.setModelMarkers(model, 'checker', [
    ...syntax.map((each) => markerOf(each, MarkerSeverity.Error)),
    ...meaning
      .filter(({ code }) => wrapped !== undefined || !UNKNOWN_FILES.has(code))
      .filter(({ code }) => typed || JAVASCRIPT_MISTAKES.has(code) || ABSENT_GLOBALS.has(code))
      .map((each) => markerOf(each, MarkerSeverity.Warning)),
    ...advice
      .filter(({ reportsDeprecated }) => reportsDeprecated)
      .map((each) => ({ ...markerOf(each, MarkerSeverity.Hint), tags: [MarkerTag.Deprecated] })),
  ]);
}

import type ivm from 'isolated-vm';
import { messageOf } from '../../../base/user-error.ts';
import type { StartMessage } from '../protocol.ts';
import type { Position, ToolSource } from './strip-types.ts';

const FILE = 'tool.js';
const MOST_CACHED = 64;
const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const AsyncFunction = (async () => undefined).constructor as (body: string) => unknown;

export class BadSyntax extends Error {
  readonly position: Position | undefined;

  constructor(message: string, position?: Position) {
    super(`SyntaxError: ${message}`);
    this.position = position;
  }
}

const checked = new Map<string, ToolSource>();

/** Compiles to a function that takes the bindings and returns the tool's body. Runs nothing. */
export async function compileTool(
  isolate: ivm.Isolate,
  { code, codeType, names }: StartMessage,
): Promise<{ script: ivm.Script; source: ToolSource }> {
  const badName = names.find((name) => !IDENTIFIER.test(name));
  if (badName !== undefined) throw new BadSyntax(`"${badName}" cannot be the name of a variable`);
  const key = `${codeType} ${code}`;
  const source = checked.get(key) ?? (await toJavascript(code, codeType === 'Typescript'));
  let script: ivm.Script;
  try {
    // The bindings are one scope out, so the body can declare the same names, as it could a global's.
    const wrapped = `(function (${names.join()}) { return (async () => {\n${source.javascript}\n}) })`;
    script = isolate.compileScriptSync(wrapped, { filename: FILE, lineOffset: -1 });
  } catch (error) {
    throw locateSyntaxError(messageOf(error), source);
  }
  if (!checked.has(key)) {
    assertFunctionBody(source.javascript);
    if (checked.size >= MOST_CACHED) checked.clear();
    checked.set(key, source);
  }
  return { script, source };
}

/** The innermost frame of a stack that is in the author's code. */
export function positionInStack(stack: string, source: ToolSource): Position | undefined {
  const frame = /^ +at (?:.* \(|async )?tool\.js:([1-9]\d{0,8}):([1-9]\d{0,8})\)?$/m.exec(stack);
  return frame ? source.toAuthor({ line: Number(frame[1]), column: Number(frame[2]) }) : undefined;
}

async function toJavascript(code: string, typed: boolean): Promise<ToolSource> {
  const text = code.replace(/^\uFEFF/, '');
  if (!typed) return { javascript: text, toAuthor: (position) => position };
  const { stripTypes } = await import('./strip-types.ts');
  const stripped = stripTypes(text);
  if ('problem' in stripped) throw new BadSyntax(stripped.problem, stripped.position);
  return stripped;
}

/** The constructor parses a body alone, so it refuses one that closes the wrapper and opens another. */
function assertFunctionBody(javascript: string): void {
  try {
    AsyncFunction(javascript);
  } catch {
    throw new BadSyntax('The code is the body of a function, and has a } that closes that function');
  }
}

function locateSyntaxError(text: string, source: ToolSource): BadSyntax {
  const [, message = text, line = 0, column = 1] = /^([^]*) \[tool\.js:(\d+):(\d+)\]$/.exec(text) ?? [];
  if (Number(line) === 0) return new BadSyntax(message);
  const lines = source.javascript.trimEnd().split(/\r\n|[\n\r\u2028\u2029]/);
  if (Number(line) <= lines.length) {
    return new BadSyntax(message, source.toAuthor({ line: Number(line), column: Number(column) }));
  }
  // V8 names a token of the wrapper, which the author never wrote.
  const end = source.toAuthor({ line: lines.length, column: lines.at(-1)?.length || 1 });
  return new BadSyntax(
    'Unexpected end of the code: look for an unfinished statement or an unmatched bracket',
    end,
  );
}

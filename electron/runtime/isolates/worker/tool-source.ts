import type ivm from 'isolated-vm';
import { messageOf } from '../../../base/user-error.ts';
import type { StartMessage } from '../protocol.ts';
import { BadSyntax } from './bad-syntax.ts';
import { moduleSource } from './module-source.ts';
import type { Position, ToolSource } from './strip-types.ts';

const FILE = 'tool.js';
const MOST_CACHED = 64;
const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const AsyncFunction = (async () => undefined).constructor as (body: string) => unknown;

interface Compiled {
  source: ToolSource;
  /** A module's bytecode. It holds no value of any call. */
  cachedData?: ivm.CachedDataResult['cachedData'];
}

const checked = new Map<string, Compiled>();
const slots: { make: () => Promise<ToolSource>; compiled?: Compiled }[] = [];

/**
 * Compiles to a function that makes a `CompiledTool`. Runs nothing.
 * `keepBytecode` is for after the run, when the functions that it called have been compiled too.
 */
export async function compileTool(
  isolate: ivm.Isolate,
  { code, codeType, module, slot, names }: StartMessage,
): Promise<{ script: ivm.Script; source: ToolSource; keepBytecode: () => void }> {
  if (module && slot !== undefined) slots[slot] = { make: () => moduleSource(code, module) };
  const badName = names.find((name) => !IDENTIFIER.test(name));
  if (badName !== undefined) throw new BadSyntax(`"${badName}" cannot be the name of a variable`);
  const kept = slot === undefined ? undefined : slots[slot];
  const key = `${codeType} ${code}`;
  const known = kept ? kept.compiled : checked.get(key);
  const compiled = known ?? { source: await (kept?.make() ?? toJavascript(code, codeType === 'Typescript')) };
  const { source, cachedData } = compiled;
  // The bindings are one scope out, so the body can declare the same names, as it could a global's.
  const wrapped = kept
    ? `(function () {\n${source.javascript}\n})`
    : `(() => function (${names.join()}) { return (async () => {\n${source.javascript}\n}) })`;
  const origin = { filename: FILE, lineOffset: -1 };
  let script: ivm.Script;
  try {
    script = isolate.compileScriptSync(wrapped, { ...origin, ...(cachedData && { cachedData }) });
  } catch (error) {
    throw locateSyntaxError(messageOf(error), source);
  }
  if (!known) {
    assertFunctionBody(source.javascript);
    if (checked.size >= MOST_CACHED) checked.clear();
    if (kept) kept.compiled = compiled;
    else checked.set(key, compiled);
  }
  function keepBytecode(): void {
    if (!kept || cachedData) return;
    const again: ivm.Script & ivm.CachedDataResult = isolate.compileScriptSync(wrapped, {
      ...origin,
      produceCachedData: true,
    });
    compiled.cachedData = again.cachedData;
  }
  return { script, source, keepBytecode };
}

/** Of the module that a message names, if the worker has compiled it before. */
export function keptSourceOf({ module, slot }: StartMessage): ToolSource | undefined {
  return module || slot === undefined ? undefined : slots[slot]?.compiled?.source;
}

/** The innermost frame of a stack that is in the author's code. */
export function positionInStack(stack: string, source: ToolSource): Position | undefined {
  return stack
    .matchAll(/^ +at (?:.* \(|async )?tool\.js:([1-9]\d{0,8}):([1-9]\d{0,8})\)?$/gm)
    .map(([, line, column]) => source.toAuthor({ line: Number(line), column: Number(column) }))
    .find(Boolean);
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

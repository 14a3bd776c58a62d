import { stripTypeScriptTypes } from 'node:module';
import { parse } from 'sucrase/dist/parser/index.js';
import { codeOf } from '../../../base/user-error.ts';

export interface Mistake {
  problem: string;
  position?: { line: number; column: number };
}

const SUSPECT = /@|\b(?:namespace|module)\s/;
const VALUE_KEYWORDS = new Set(['const', 'let', 'var', 'function', 'class', 'enum']);

/** Sucrase drops a namespace with the values in it, and passes a decorator on to an engine that has none. */
export function unsupportedSyntaxIn(code: string): Mistake | undefined {
  if (!SUSPECT.test(code)) return undefined;
  const { tokens } = parse(code, false, true, false);
  const words = tokens.map(({ start, end }) => code.slice(start, end));
  const at = (index: number, problem: string) => {
    const lines = code.slice(0, tokens[index]?.start).split(/\r\n|[\n\r\u2028\u2029]/);
    return { problem, position: { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 } };
  };
  // For each open brace, where its namespace starts, if it is the body of one that is not just declared.
  const open: (number | undefined)[] = [];
  let heading: number | undefined;
  for (const [index, word] of words.entries()) {
    const [before, inside] = [words[index - 1], open.at(-1)];
    // The text of a template is a token too, and can be any of these words.
    if (words[index + 1] === '`' || words[index + 1] === '${') continue;
    if (word === '@') return at(index, 'Decorators are not supported. Call the function yourself');
    if (word === '{' || word === '${') {
      open.push(heading);
      heading = undefined;
    } else if (word === '}') open.pop();
    else if (before === 'declare') continue;
    else if (
      inside !== undefined &&
      VALUE_KEYWORDS.has(word) &&
      /^[\p{L}$_*[{]/u.test(words[index + 1] ?? '')
    )
      return at(inside, 'A namespace cannot hold values. Use an object, or a file of its own');
    else if (word === 'namespace' || word === 'module') {
      const isNested = open.length === 0 || inside !== undefined;
      const isHeading = words[index + 2] === '{' || words[index + 2] === '.';
      if (isNested && isHeading && tokens[index]?.isType === true) heading = index;
    }
  }
  return undefined;
}

/** Sucrase backs out of a construct with a mistake in it, and blames its start. Node's parser gives the very place. */
export function exactMistakeIn(code: string): Mistake | undefined {
  try {
    stripTypeScriptTypes(code);
  } catch (error) {
    if (!(error instanceof Error) || codeOf(error) !== 'ERR_INVALID_TYPESCRIPT_SYNTAX') return undefined;
    // Only the stack has the place: its line, and an excerpt with a mark under the column.
    const [, line, indent] = /^:(\d+)\n[^]*?^([ \t]*)\^+$/m.exec(error.stack ?? '') ?? [];
    if (indent !== undefined)
      return { problem: error.message, position: { line: Number(line), column: indent.length + 1 } };
  }
  return undefined;
}

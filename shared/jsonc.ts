import {
  getNodeValue,
  parseTree,
  printParseErrorCode,
  visit,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { parseExact } from './exact-json.ts';

export type ReadJson = { ok: true; value: unknown } | { ok: false; problem: string };

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

/** JSON as people keep it, with comments and trailing commas. An empty text gives `undefined`. */
export function readJsonc(text: string, mostValues = 1_000_000): ReadJson {
  const errors: ParseError[] = [];
  try {
    const problem = text.length > mostValues ? surveyLong(text, mostValues) : undefined;
    if (problem !== undefined) return { ok: false, problem };
    const tree = parseTree(text, errors, OPTIONS);
    const [error] = errors;
    if (error) return { ok: false, problem: describe(error, text) };
    // The library's objects have no prototype, which keeps a "__proto__" key an ordinary one; JSON gives them theirs.
    return { ok: true, value: tree && JSON.parse(JSON.stringify(getNodeValue(tree))) };
  } catch {
    return { ok: false, problem: 'is nested too deeply to read' };
  }
}

/** A tree takes some hundred bytes for each value or error, so a few megabytes of `0,` would take gigabytes. */
function surveyLong(text: string, mostValues: number): string | undefined {
  let problem: string | undefined;
  let values = 0;
  function stop(found: string): never {
    problem = found;
    // The library has no other way to stop.
    throw new Error(found);
  }
  function count(): void {
    if (++values > mostValues) stop(`is over the limit of ${mostValues.toLocaleString('en')} values`);
  }
  const counters = { onObjectBegin: count, onArrayBegin: count, onLiteralValue: count };
  try {
    visit(
      text,
      { ...counters, onError: (error, offset) => stop(describe({ error, offset }, text)) },
      OPTIONS,
    );
  } catch (error) {
    if (problem === undefined) throw error;
  }
  return problem;
}

/** As `readJsonc`, with numbers as written. */
export function readExactJsonc(text: string): ReadJson {
  const json = readJsonc(text);
  const tree = json.ok && parseTree(text, [], OPTIONS);
  if (!tree) return json;
  const keepNumbers = (node: Node): Node => ({
    ...node,
    ...(node.type === 'number' && {
      value: JSON.rawJSON(text.slice(node.offset, node.offset + node.length)),
    }),
    ...(node.children && { children: node.children.map(keepNumbers) }),
  });
  return { ok: true, value: parseExact(JSON.stringify(getNodeValue(keepNumbers(tree)))) };
}

function describe({ error, offset }: Omit<ParseError, 'length'>, text: string): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  return `is not valid JSON: ${cause} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

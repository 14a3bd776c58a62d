import { parse, stripComments, type ParseError } from 'jsonc-parser';
import { isMap, isNode, isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';
import type { Mistake } from '#shared/user-rules.ts';
import { messageOf, UserError } from '../../base/user-error.ts';

const MOST_SHOWN = 20;
const STAR_HINT = 'A pattern that starts with * must be in quotes.';

export type YamlReading<Value> =
  | { value: Value; mistakes?: undefined; lineOf: (path: PropertyKey[]) => number }
  | { value?: undefined; mistakes: Mistake[] };

/** Reads a file that a person wrote. Each mistake has its line. */
export function readYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
): YamlReading<z.output<Schema>> {
  const lineCounter = new LineCounter();
  const document = parseDocument(asYaml(text), { lineCounter, prettyErrors: false, merge: true });
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line || 1;
  const mistakes = [...document.errors, ...document.warnings].map(({ pos: [offset], code, message }) => ({
    line: lineAt(offset),
    message:
      code === 'BAD_ALIAS'
        ? STAR_HINT
        : code === 'MULTIPLE_DOCS'
          ? 'The file holds more than one document.'
          : message,
  }));
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) mistakes.push({ line: lineAt(alias.range?.[0]), message: STAR_HINT });
    },
    // An id such as 9007199254740993 or 007 would otherwise become another.
    Scalar(_, scalar) {
      if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source)
        scalar.value = scalar.source;
    },
  });
  if (mistakes.length > 0) return { mistakes: mistakes.slice(0, 1) };

  const lineOf = (path: PropertyKey[]) => lineAt(offsetOf(document, path));
  try {
    const { data, error } = schema.safeParse(document.toJS(), {
      error: (issue) => (issue.input === undefined ? 'is missing' : undefined),
    });
    if (!error) return { value: data, lineOf };
    return {
      mistakes: error.issues
        .flatMap(describeIssue)
        .map(({ path, message }) => ({ line: lineOf(path), message }))
        .toSorted((a, b) => a.line - b.line),
    };
  } catch (error) {
    return { mistakes: [{ line: 1, message: messageOf(error) }] };
  }
}

/** YAML takes JSON, but not its comments, and the parser takes no lone CR for a line break. Each line keeps its number. */
function asYaml(written: string): string {
  const text = written.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const errors: ParseError[] = [];
  if (!/^\s*[{/]/.test(text)) return text;
  parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 ? stripComments(text, ' ') : text;
}

export function mistakesError(file: string, mistakes: Mistake[]): UserError {
  const lines = mistakes.slice(0, MOST_SHOWN).map(({ line, message }) => `${file}, line ${line}: ${message}`);
  if (mistakes.length > MOST_SHOWN) lines.push(`And ${mistakes.length - MOST_SHOWN} more.`);
  return new UserError(lines.join('\n'));
}

function describeIssue(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  const { path, message } = issue;
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ path: [...path, key], message: `Unknown key "${key}".` }));
  const name = path.findLast((key) => typeof key === 'string');
  return [{ path, message: name === undefined ? message : `${name}: ${message}` }];
}

/** Of the key or item at a path, or else of the nearest one above it. */
function offsetOf(document: Document, path: PropertyKey[]): number | undefined {
  if (path.length === 0) return document.contents?.range?.[0];
  const parent = document.getIn(path.slice(0, -1), true);
  const found = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(found) ? found.range?.[0] : offsetOf(document, path.slice(0, -1));
}

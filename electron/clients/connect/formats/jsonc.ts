import { createScanner, parseTree, visit, type Node } from 'jsonc-parser';
import { readJsonc } from '#shared/jsonc.ts';
import { UserError } from '../../../base/user-error.ts';
import { cut, lineEndOf, splice, type Format, type Scalar, type Span } from './format.ts';

/** The keys and list positions that lead to a value. */
export type JsonPath = (string | number)[];

/** Spells a value for a member at this indentation; null for one inside a line. */
type Spelling = (indent: string | null) => string;

/** Spliced by hand: the library's own `modify` reformats the neighbours and drops their comments. */
export const JSONC: Format = {
  read(text) {
    const read = readJsonc(text);
    if (!read.ok) throw new UserError(read.problem);
    return read.value === undefined ? {} : read.value;
  },

  set: (text, table, name, value) => setAt(text, [table, name], value),

  remove: (text, table, name) => removeAt(text, [table, name]),

  copy(text, table, name, from) {
    const value = valueAt(from, [table, name]);
    if (!value) return text;
    const spelt = from.slice(value.offset, spanOf(value).end).replace(/\r\n|\n|\r/g, lineEndOf(text));
    return put(text, [table, name], () => spelt);
  },

  scan(text) {
    const scalars: Scalar[] = [];
    const comments: Span[] = [];
    visit(
      text,
      {
        onLiteralValue(value: unknown, offset, length, _line, _column, path) {
          if (typeof value !== 'string' && typeof value !== 'number') return;
          const quote = typeof value === 'string' ? 1 : 0;
          scalars.push({ keys: path().map(String), start: offset + quote, end: offset + length - quote });
        },
        onComment: (offset, length) => void comments.push({ start: offset, end: offset + length }),
      },
      { allowTrailingComma: true },
    );
    return { scalars, comments };
  },
};

/** Makes what leads to it too. A position past the end of a list adds to that. */
export function setAt(text: string, path: JsonPath, value: unknown): string {
  return put(text, path, (indent) => spell(text, value, indent));
}

export function removeAt(text: string, path: JsonPath): string {
  const value = valueAt(text, path);
  if (!value) return text;
  const member = value.parent?.type === 'property' ? value.parent : value;
  const previous = member.parent?.children?.findLast(({ offset }) => offset < member.offset);
  const own = commaAfter(text, member);
  const borrowed = own || !previous ? undefined : commaAfter(text, previous);
  const without = cut(own ? splice(text, own) : text, spanOf(member));
  const rest = borrowed ? cut(without, borrowed) : without;
  // A name may be there twice, and the earlier would take over.
  if (member !== value) return removeAt(rest, path);
  const start = member.parent?.offset ?? 0;
  return rest.slice(0, start) + rest.slice(start).replace(/^\[\s*\]/, '[]');
}

function put(text: string, path: JsonPath, spelling: Spelling): string {
  const key = path.at(-1);
  if (key === undefined) {
    const lineEnd = lineEndOf(text);
    return (text.trim() === '' ? '' : text.trimEnd() + lineEnd) + spelling('') + lineEnd;
  }
  const isItem = typeof key === 'number';
  const outer = path.slice(0, -1);
  const holder = valueAt(text, outer);
  if (holder?.type !== (isItem ? 'array' : 'object')) {
    const made = put(text, outer, () => (isItem ? '[]' : '{}'));
    return put(made, path, spelling);
  }
  const value = valueOf(holder, key);
  if (!value) return append(text, holder, isItem ? '' : `${JSON.stringify(key)}: `, spelling);
  return splice(text, spanOf(value), spelling(ownIndentOf(text, (!isItem && value.parent) || value)));
}

function append(text: string, object: Node, label: string, spelling: Spelling): string {
  const lineEnd = lineEndOf(text);
  const last = object.children?.at(-1);
  const brace = spanOf(object).end - 1;
  const end = text.slice(0, brace).trimEnd().length;
  const isBroken = /[\r\n]/.test(text.slice(end, brace));
  const outer = /^[ \t]*/.exec(lineBefore(text, object.offset))?.[0] ?? '';
  const isInline = !isBroken && (last ? true : object.parent && ownIndentOf(text, object.parent) === null);
  const indent = isInline ? null : ((last && ownIndentOf(text, last)) ?? outer + indentUnitOf(text));
  const trailing = last && commaAfter(text, last);
  const member = `${label}${spelling(indent)}${trailing ? ',' : ''}`;
  const added =
    indent === null
      ? splice(text, { start: end, end }, `${last ? ' ' : ''}${member}`)
      : splice(
          text,
          { start: end, end: isBroken ? end : brace },
          lineEnd + indent + member + (isBroken ? '' : lineEnd + outer),
        );
  if (!last || trailing) return added;
  return splice(added, { start: spanOf(last).end, end: spanOf(last).end }, ',');
}

function spell(text: string, value: unknown, indent: string | null): string {
  if (indent === null) return JSON.stringify(value);
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', () => lineEndOf(text) + indent);
}

function indentUnitOf(text: string): string {
  const first = rootOf(text)?.children?.[0];
  return (first && ownIndentOf(text, first)) || '  ';
}

/** Null if the node does not start its line. */
function ownIndentOf(text: string, node: Node): string | null {
  const before = lineBefore(text, node.offset);
  return before.trim() === '' ? before : null;
}

function lineBefore(text: string, offset: number): string {
  return text.slice(Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1, offset);
}

function commaAfter(text: string, node: Node): Span | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(spanOf(node).end);
  scanner.scan();
  const start = scanner.getTokenOffset();
  return text[start] === ',' ? { start, end: start + 1 } : undefined;
}

function rootOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true });
}

function valueAt(text: string, path: JsonPath): Node | undefined {
  return path.reduce(valueOf, rootOf(text));
}

function valueOf(holder: Node | undefined, key: string | number): Node | undefined {
  if (typeof key === 'number') return holder?.children?.[key];
  // Of two with one name, a client reads the later.
  return holder?.children?.findLast((member) => member.children?.[0]?.value === key)?.children?.[1];
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}

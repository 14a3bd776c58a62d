import { createScanner, parseTree, visit, type Node } from 'jsonc-parser';
import { readJsonc } from '#shared/jsonc.ts';
import { UserError } from '../../../base/user-error.ts';
import { cut, lineEndOf, splice, type Format, type Scalar, type Span } from './format.ts';

/** Spells a value for a member at this indentation; null for one inside a line. */
type Spelling = (indent: string | null) => string;

/** Spliced by hand: the library's own `modify` reformats the neighbours and drops their comments. */
export const JSONC: Format = {
  read(text) {
    const read = readJsonc(text);
    if (!read.ok) throw new UserError(read.problem);
    return read.value === undefined ? {} : read.value;
  },

  set: (text, table, name, value) => put(text, table, name, (indent) => spell(text, value, indent)),

  remove(text, table, name) {
    const member = memberOf(valueOf(rootOf(text), table), name);
    if (!member) return text;
    const previous = member.parent?.children?.findLast(({ offset }) => offset < member.offset);
    const own = commaAfter(text, member);
    const span = spanOf(member);
    const borrowed = own || !previous ? undefined : commaAfter(text, previous);
    const without = cut(own ? splice(text, own) : text, span);
    // A name may be there twice, and the earlier would take over.
    return JSONC.remove(borrowed ? cut(without, borrowed) : without, table, name);
  },

  copy(text, table, name, from) {
    const value = valueOf(valueOf(rootOf(from), table), name);
    if (!value) return text;
    const spelt = from.slice(value.offset, spanOf(value).end).replace(/\r\n|\n|\r/g, lineEndOf(text));
    return put(text, table, name, () => spelt);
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

function put(text: string, table: string, name: string, spelling: Spelling): string {
  const lineEnd = lineEndOf(text);
  const root = rootOf(text);
  if (!root) {
    const comments = text.trim() === '' ? '' : text.trimEnd() + lineEnd;
    return put(`${comments}{}${lineEnd}`, table, name, spelling);
  }
  const servers = valueOf(root, table);
  if (servers?.type === 'object') return putMember(text, servers, name, spelling);
  return put(
    putMember(text, root, table, () => '{}'),
    table,
    name,
    spelling,
  );
}

function putMember(text: string, object: Node, name: string, spelling: Spelling): string {
  const existing = memberOf(object, name);
  const value = existing?.children?.[1];
  if (existing && value) return splice(text, spanOf(value), spelling(ownIndentOf(text, existing)));

  const lineEnd = lineEndOf(text);
  const last = object.children?.at(-1);
  const brace = spanOf(object).end - 1;
  const end = text.slice(0, brace).trimEnd().length;
  const isBroken = /[\r\n]/.test(text.slice(end, brace));
  const outer = /^[ \t]*/.exec(lineBefore(text, object.offset))?.[0] ?? '';
  const isInline = !isBroken && (last ? true : object.parent && ownIndentOf(text, object.parent) === null);
  const indent = isInline ? null : ((last && ownIndentOf(text, last)) ?? outer + indentUnitOf(text));
  const trailing = last && commaAfter(text, last);
  const member = `${JSON.stringify(name)}: ${spelling(indent)}${trailing ? ',' : ''}`;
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

function spell(text: string, value: object, indent: string | null): string {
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

/** Of two with one name, a client reads the later. */
function memberOf(object: Node | undefined, name: string): Node | undefined {
  return object?.children?.findLast((member) => member.children?.[0]?.value === name);
}

function valueOf(object: Node | undefined, name: string): Node | undefined {
  return memberOf(object, name)?.children?.[1];
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}

import { parse, stringify, TomlError } from 'smol-toml';
import { parseTOML, type AST } from 'toml-eslint-parser';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf } from '../../../base/json.ts';
import { UserError } from '../../../base/user-error.ts';
import { cut, lineEndOf, splice, type Format, type Keys, type Scalar, type Span } from './format.ts';

interface Placed {
  keys: Keys;
  node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;
}

export const TOML: Format = {
  read(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      if (!(error instanceof TomlError)) throw new UserError('is nested too deeply to read');
      // The rest of the message quotes the file, which may hold a secret.
      const cause = error.message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '');
      throw new UserError(`is not valid TOML: ${cause} at line ${error.line}, column ${error.column}`);
    }
  },

  set(text, table, name, value) {
    const rest = TOML.remove(text, table, name);
    const inline = inlineTableOf(rest, table);
    if (!inline) return append(rest, [`[${keyOf(table)}.${keyOf(name)}]`, ...pairsOf(value)].join('\n'));
    const last = inline.body.at(-1);
    const at = last ? last.range[1] : inline.range[0] + 1;
    return splice(rest, { start: at, end: at }, `${last ? ',' : ''} ${keyOf(name)} = ${spell(value)}`);
  },

  remove(text, table, name) {
    const [node] = partsOf(text, table, name);
    if (!node) return text;
    const [start, end] = node.range;
    const before = text.slice(0, start);
    if (node.parent.type === 'TOMLInlineTable') {
      const own = /^\s*,[ \t]*/.exec(text.slice(end))?.[0];
      const borrowed = own === undefined && before.trimEnd().endsWith(',');
      const span = { start: borrowed ? before.lastIndexOf(',') : start, end: end + (own?.length ?? 0) };
      return TOML.remove(cut(text, span), table, name);
    }
    const without = cut(text, withComment(text, node));
    // The blank line that set a table apart goes with it.
    const gap = node.type === 'TOMLTable' ? (/\n(\r?\n)$/.exec(before.slice(-3))?.[1] ?? '') : '';
    return TOML.remove(splice(without, { start: start - gap.length, end: start }), table, name);
  },

  copy(text, table, name, from) {
    const parts = partsOf(from, table, name);
    const value = fieldsOf(fieldsOf(TOML.read(from))[table])[name];
    if (!isRecord(value)) return text;
    if (inlineTableOf(text, table) || parts.some(({ type }) => type !== 'TOMLTable'))
      return TOML.set(text, table, name, value);
    const tables = parts.map((node) => from.slice(node.range[0], withComment(from, node).end));
    return append(TOML.remove(text, table, name), tables.join('\n\n'));
  },

  scan(text) {
    const scalars = [...placedIn(text)].flatMap(({ keys, node }): Scalar[] => {
      if (node.type !== 'TOMLValue' || node.kind === 'boolean') return [];
      const quote = node.kind === 'string' ? (node.multiline ? 3 : 1) : 0;
      return [{ keys, start: node.range[0] + quote, end: node.range[1] - quote }];
    });
    return { scalars, comments: treeOf(text).comments.map(({ range: [start, end] }) => ({ start, end })) };
  },
};

function treeOf(text: string): AST.TOMLProgram {
  return parseTOML(text, { tomlVersion: '1.1' });
}

function* placedIn(text: string): Generator<Placed> {
  function* visit(node: Placed['node'], outer: Keys): Generator<Placed> {
    const own =
      node.type === 'TOMLTable'
        ? node.resolvedKey.map(String)
        : node.type === 'TOMLKeyValue'
          ? node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))
          : [];
    const keys = [...outer, ...own];
    yield { keys, node };
    if (node.type === 'TOMLKeyValue') yield* visit(node.value, keys);
    else if (node.type === 'TOMLArray')
      for (const [index, element] of node.elements.entries()) yield* visit(element, [...keys, String(index)]);
    else if (node.type !== 'TOMLValue') for (const pair of node.body) yield* visit(pair, keys);
  }
  for (const node of treeOf(text).body[0].body) yield* visit(node, []);
}

/** An entry may be spread over several tables and dotted keys. */
function partsOf(text: string, table: string, name: string): (AST.TOMLTable | AST.TOMLKeyValue)[] {
  const parts: (AST.TOMLTable | AST.TOMLKeyValue)[] = [];
  for (const { keys, node } of placedIn(text)) {
    const isPart =
      (node.type === 'TOMLTable' || node.type === 'TOMLKeyValue') && keys[0] === table && keys[1] === name;
    if (isPart && node.range[0] >= (parts.at(-1)?.range[1] ?? 0)) parts.push(node);
  }
  return parts;
}

function inlineTableOf(text: string, table: string): AST.TOMLInlineTable | undefined {
  for (const { keys, node } of placedIn(text))
    if (node.type === 'TOMLInlineTable' && keys.length === 1 && keys[0] === table) return node;
  return undefined;
}

function withComment(text: string, { range: [start, end] }: Placed['node']): Span {
  return { start, end: end + (/^[ \t]*#[^\r\n]*/.exec(text.slice(end))?.[0].length ?? 0) };
}

function append(text: string, block: string): string {
  const gap =
    text.trim() === '' || /\n\r?\n$/.test(text.slice(-3)) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  return text + `${gap}${block}\n`.replace(/\r?\n/g, lineEndOf(text));
}

function pairsOf(table: object): string[] {
  return Object.entries(table).map(([key, value]) => `${keyOf(key)} = ${spell(value)}`);
}

function spell(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
  if (isRecord(value) && !(value instanceof Date)) return `{ ${pairsOf(value).join(', ')} }`;
  return stringify({ value }).replace('value = ', '').trim();
}

function keyOf(key: string): string {
  return /^[\w-]+$/.test(key) ? key : spell(key);
}

import { describe, expect, it } from 'vitest';
import { BLANK_TOOL } from '#shared/tool-definition.ts';
import { copyOf } from '../../../renderer/features/tools/copy-of.ts';
import { ownDeclarations } from '../../../renderer/features/tools/editor/declarations.ts';
import { readArguments, textsOf } from '../../../renderer/features/tools/forms/argument-texts.ts';
import { shownProblems } from '../../../renderer/features/tools/forms/shown-problems.ts';
import { diffLines } from '../../../renderer/features/tools/history/diff-lines.ts';
import { filterTools, groupTools, NO_FILTER } from '../../../renderer/features/tools/list/filter-tools.ts';

const param = (name, type = 'STRING', rest = {}) => ({
  name,
  type,
  required: true,
  description: '',
  testValue: null,
  ...rest,
});

describe('the list', () => {
  const tool = (name, rest) => ({
    name,
    description: '',
    category: '',
    tags: [],
    builtIn: false,
    state: 'ACTIVE',
    enabled: true,
    edited: false,
    withheld: null,
    inherent: 'L0',
    ...rest,
  });
  const tools = [
    tool('clock', { builtIn: true, category: 'Time', enabled: false, withheld: 'off' }),
    tool('orders', { tags: ['Shop'], description: 'Finds one', inherent: 'L3', edited: true }),
    tool('sketch', { state: 'DRAFT', withheld: 'draft' }),
    tool('altered', { state: 'REVOKED_TAMPERED', enabled: false, withheld: 'tampered' }),
  ];

  it.each([
    [{ search: ' shop FINDS ' }, ['orders']],
    [{ origin: 'built-in' }, ['clock']],
    [{ origin: 'mine', level: 'L0' }, ['sketch', 'altered']],
    [{ standing: 'draft' }, ['orders', 'sketch']],
    [{ standing: 'off' }, ['clock']],
    [{ standing: 'withheld' }, ['altered']],
  ])('filters by %o', (filter, names) => {
    expect(filterTools(tools, { ...NO_FILTER, ...filter }).map(({ name }) => name)).toEqual(names);
  });

  it('puts written tools first', () => {
    expect(groupTools(tools).map(([title]) => title)).toEqual(['Mine', 'Built-in · Time']);
  });
});

it.each([
  [null, []],
  ['run', ['code', 'params[0].name']],
  ['publish', ['name', 'code', 'params[0].name', 'params[0].testValue']],
])('faults a blank field only when the attempt (%s) needs it', (attempt, fields) => {
  expect(shownProblems({ ...BLANK_TOOL, params: [param('')] }, attempt).map(({ field }) => field)).toEqual(
    fields,
  );
});

it('reads a form of arguments back to the values that it was drawn from', () => {
  const params = [
    param('a'),
    param('b', 'INTEGER'),
    param('c', 'ARRAY'),
    param('d', 'BOOLEAN'),
    param('constructor', 'STRING', { required: false }),
  ];
  const args = { a: '', b: 0, c: ['x'], d: false };
  expect(readArguments(params, textsOf(params, args))).toEqual({ args, problems: new Map() });
  expect(readArguments(params, new Map([['b', '1.5']])).problems.get('b')).toBe('"1.5" is not an integer');
});

it('declares only usable names, and lets no description end its comment', () => {
  const params = [param('count', 'INTEGER', { description: '*/ declare let window' }), param('a; b')];
  const text = ownDeclarations({ ...BLANK_TOOL, params, variables: [{ name: 'key', value: 'private' }] });
  expect(text.replaceAll(/\/\*.*?\*\/\n/g, '')).toBe('declare let count: number;\ndeclare let key: string;');
  expect(text).not.toContain('private');
});

it('copies a tool under a free name, without its waiver or its id', () => {
  const tool = { ...BLANK_TOOL, name: 'wipe', approvalWaivedAt: 'L5', extras: { toolId: '1', author: 'me' } };
  expect(copyOf(tool, ['WIPE_copy'])).toEqual({
    ...BLANK_TOOL,
    name: 'wipe_copy-2',
    extras: { author: 'me' },
  });
});

it('numbers the lines of a diff, whatever ends them', () => {
  expect(
    diffLines('a\r\nb\r\nc\r\n', 'a\nc\nd').map(({ sign, number, text }) => sign + number + text),
  ).toEqual([' 1a', '-2b', ' 2c', '+3d']);
});

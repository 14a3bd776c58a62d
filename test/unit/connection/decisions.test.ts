import { expect, test } from 'vitest';
import { checkOAuthRequest } from '../../../electron/runtime/connections/http/oauth-guard.ts';
import { paramHeaders } from '../../../electron/runtime/connections/http/param-headers.ts';
import { batchArguments } from '../../../electron/runtime/connections/stdio/batch-arguments.ts';
import { Tail } from '../../../electron/runtime/connections/stdio/stderr-log.ts';
import { groupsDescendedFrom } from '../../../electron/runtime/processes/process-table.ts';
import { Mask } from '../../../electron/scanning/masking/mask.ts';

const PUBLIC = '93.184.216.34';

test.for([
  [[PUBLIC], 'https://login.example', [PUBLIC], null],
  [[PUBLIC], 'http://login.example', [PUBLIC], 'not https'],
  [[PUBLIC], 'https://login.example', [PUBLIC, '10.0.0.5'], 'private address'],
  [[PUBLIC], 'https://login.example', ['::ffff:192.168.1.1'], 'private address'],
  [[PUBLIC], 'http://localhost:9', ['127.0.0.1'], 'private address'],
  [[PUBLIC], 'https://login.example', [], 'not found'],
  [[PUBLIC, '10.0.0.4'], 'https://login.example', ['10.0.0.5'], 'private address'],
  [['10.0.0.4'], 'https://login.example', ['10.0.0.5'], null],
  [['10.0.0.4'], 'http://localhost:9', ['127.0.0.1'], 'private address'],
  [['127.0.0.1'], 'http://localhost:9', ['127.0.0.1'], null],
  [[], 'https://login.example', [], null],
  [[], 'https://login.example', ['10.0.0.5'], 'private address'],
])('a server at %j that points to %s at %j: %s', ([home, url, addresses, refusal]) => {
  const server = { url: new URL('https://mcp.example/mcp'), addresses: home };
  expect(checkOAuthRequest({ url: new URL(url), addresses }, server)).toEqual(
    refusal && expect.stringContaining(refusal),
  );
});

test.for([
  ['@scope/server@1.2.3', '@scope/server@1.2.3'],
  ['', '""'],
  ['a & calc', '"a & calc"'],
  ['"&calc&"', '"""&calc&"""'],
  ['%PATH%', '"%%cd:~,%PATH%%cd:~,%"'],
  ['C:\\my notes\\', '"C:\\my notes\\\\"'],
])('a batch file gets %j as %s', ([arg, quoted]) => {
  expect(batchArguments('C:\\npx.cmd', [arg]).at(-1)).toBe(`""C:\\npx.cmd" ${quoted}"`);
});

test('a batch file is not given a line break', () => {
  expect(() => batchArguments('npx.cmd', ['a\ncalc'])).toThrow('line break');
});

test('a tree is followed into new groups, and ended groups are forgotten', () => {
  const table = [
    [10, 1, 10],
    [11, 10, 10],
    [12, 11, 12],
    [13, 12, 13],
    [14, 10, 1],
    [20, 1, 20],
  ].map(([pid, parent, group]) => ({ pid, parent, group }));
  expect(groupsDescendedFrom([10, 99], table)).toEqual([10, 12, 13]);
});

test('arguments are mirrored as headers, safely', () => {
  const text = { type: 'string', 'x-mcp-header': 'Text' };
  const schema = { properties: { nested: { properties: { text } } } };
  expect(paramHeaders(schema, { nested: { text: 'a\r\nb' } })).toEqual({
    'Mcp-Param-Text': '=?base64?YQ0KYg==?=',
  });
  expect(() => paramHeaders({ properties: { list: { items: text } } }, {})).toThrow('invalid x-mcp-header');
});

test('no piece of a secret shows where a long stderr was cut', () => {
  const mask = new Mask();
  const secret = `${'q'.repeat(999)}z`;
  mask.learn('key', secret);
  const tail = new Tail((text) => mask.text(text));
  tail.write(`${secret}\n`.repeat(100));
  expect(tail.text()).not.toContain('q');
});

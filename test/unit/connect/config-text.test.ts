import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ConfigText } from '../../../electron/clients/connect/config-text.ts';
import { JSONC } from '../../../electron/clients/connect/formats/jsonc.ts';
import { TOML } from '../../../electron/clients/connect/formats/toml.ts';
import { maskedDiff } from '../../../electron/clients/connect/masked-diff.ts';

const json = (text) => new ConfigText({ path: '/c.json', format: JSONC, table: 's' }, text);
const toml = (text) => new ConfigText({ path: '/c.toml', format: TOML, table: 's' }, text);
const ENTRY = { command: 'n' };

describe('adding an entry', () => {
  const FRESH = '{\n  "s": {\n    "g": {\n      "command": "n"\n    }\n  }\n}\n';

  it.each([
    ['no file', null, FRESH],
    ['a blank file', ' \n', FRESH],
    ['an empty object', '{}\n', FRESH],
    ['a null table', '{\n  "s": null\n}\n', FRESH],
    ['only a comment', '// mine', `// mine\n${FRESH}`],
    ['one line', '{"s":{"a":{}},"z":1}', '{"s":{"a":{}, "g": {"command":"n"}},"z":1}'],
    [
      'a BOM, CRLF, tabs and comments',
      '\uFEFF{\r\n\t"s": {\r\n\t\t"a": {"x":[1,2]} // mine\r\n\t\t// "b": {}\r\n\t}\r\n}',
      '\uFEFF{\r\n\t"s": {\r\n\t\t"a": {"x":[1,2]}, // mine\r\n\t\t// "b": {}\r\n\t\t"g": {\r\n\t\t\t"command": "n"\r\n\t\t}\r\n\t}\r\n}',
    ],
    [
      'trailing commas and four spaces',
      '{\n    "z": 12345678901234567890,\n}',
      '{\n    "z": 12345678901234567890,\n    "s": {\n        "g": {\n            "command": "n"\n        }\n    },\n}',
    ],
    ['a table that is there twice', '{"s":{},"s":{}}', '{"s":{},"s":{"g": {"command":"n"}}}'],
  ])('to JSON with %s', (_name, before, after) => {
    expect(json(before).with('g', ENTRY).whole).toBe(after);
  });

  it.each([
    ['no file', null, '[s.g]\ncommand = "n"\n'],
    ['no last line end', 'model = "x" # mine', 'model = "x" # mine\n\n[s.g]\ncommand = "n"\n'],
    ['a BOM and CRLF', '\uFEFF[s.a]\r\nx = 1\r\n', '\uFEFF[s.a]\r\nx = 1\r\n\r\n[s.g]\r\ncommand = "n"\r\n'],
    ['an inline table', 's = { a = { x = 1 } }\n', 's = { a = { x = 1 }, g = { command = "n" } }\n'],
    ['a header inside a string', 'x = """\n[s.g]\n"""\n', 'x = """\n[s.g]\n"""\n\n[s.g]\ncommand = "n"\n'],
    [
      'an earlier entry in pieces',
      '[s."g"]\nurl = "u"\n\n# theirs\n[other]\nx = 1\n\n[s.g.env]\nA = "b"\n',
      '\n# theirs\n[other]\nx = 1\n\n[s.g]\ncommand = "n"\n',
    ],
  ])('to TOML with %s', (_name, before, after) => {
    expect(toml(before).with('g', ENTRY).whole).toBe(after);
  });

  it.each([
    [json, '{\n  "s": {\n    "a" {}\n  }\n}', /c\.json is not valid JSON: .* line 3/],
    [json, '[]', /must hold one object/],
    [json, '{"s": []}', /table of servers/],
    [toml, 'a = 1\nkey = "hunter2\n', /c\.toml is not valid TOML: [^\n]* line 2/],
    [toml, '[[s]]\n', /table of servers/],
  ])('is refused for a malformed file (%#)', (read, text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it('is refused if the edit would change anything else', () => {
    const careless = { ...JSONC, set: () => '{"s":{"g":{"command":"n"}}}' };
    const text = new ConfigText({ path: '/c', format: careless, table: 's' }, '{"theirs":1}');
    expect(() => text.with('g', ENTRY)).toThrow('cannot be edited safely');
  });
});

it.each([
  [json, '{"s":{\n  "a": 1, // one\n  "b": 2\n}}', 'b', '{"s":{\n  "a": 1 // one\n}}'],
  [json, '{"s":{\n  // two\n  "a": 1,\n  "b": 2\n}}', 'a', '{"s":{\n  // two\n  "b": 2\n}}'],
  [json, '{"s":{"a":1,"a":2}}', 'a', '{"s":{}}'],
  [toml, '[s]\na.x = 1 # one\nb = { x = 2 }\na.y = 3\n', 'a', '[s]\nb = { x = 2 }\n'],
  [toml, 's = { a = { x = 1 }, b = { x = 2 } }', 'b', 's = { a = { x = 1 } }'],
])('removes an entry and nothing else (%#)', (read, before, name, after) => {
  expect(read(before).without(name).whole).toBe(after);
});

it('keeps every comment and every other entry, however a JSON file is laid out', async () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* , } */ ', ' // "note",\n');
  const layout = fc.tuple(fc.array(gap, { minLength: 30, maxLength: 30 }), fc.nat(3), fc.boolean());
  const comments = (text) => text.match(/\/\* , \} \*\/|\/\/ "note",/g)?.length ?? 0;
  await fc.assert(
    fc.property(layout, ([gaps, count, trailing]) => {
      const members = Array.from({ length: count }, (_, index) => `~"e${index}": {"url":"u"}~`).join(',');
      const text = `~{~"s"~:~{${members}${trailing && count > 0 ? ',' : ''}~}~}~`.replaceAll('~', () =>
        gaps.pop(),
      );
      const before = json(text);
      const after = before.with('g', ENTRY).without('e0').without('e2').without('g');
      expect(Object.keys(after.entries)).toEqual(count > 1 ? ['e1'] : []);
      expect(comments(after.whole)).toBe(comments(text));
      if (count > 0) expect(after.withCopyOf('e0', before).entries.e0).toEqual({ url: 'u' });
    }),
    { seed: 5, numRuns: 400 },
  );
});

it('spells any path so that both formats read it back', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      const entry = { command: `C:\\$&"${text}`, env: { 'A B': text } };
      for (const read of [json, toml]) expect(read(null).with('g', entry).entries.g).toEqual(entry);
    }),
    { seed: 5 },
  );
});

describe('the diff', () => {
  const SERVER = {
    command: 'npx',
    args: ['some-server', '--api-key', 'LEAK1', 'postgres://me:LEAK2@db/x'],
    env: { ODD_NAME: 'LEAK3', PIN: 4242 },
    headers: { 'X-Thing': 'LEAK4' },
    url: 'https://example.com/mcp?token=LEAK5',
  };

  it.each([
    ['JSON', json(JSON.stringify({ s: { a: SERVER }, primaryApiKey: 'LEAK6' }, null, 1))],
    ['one long line', json(JSON.stringify({ pad: 'x '.repeat(900), s: { a: SERVER } }))],
    [
      'a comment',
      json('{"s":{\n// "env": { "API_KEY": "LEAK7" }, "args": ["--token", "LEAK8"]\n"a":{"command":"npx"}}}'),
    ],
    ['TOML', toml(`${toml(null).with('a', SERVER).whole}# DB_PASSWORD = 'LEAK9'\n`)],
  ])('hides the secrets in %s', (_name, before) => {
    const diff = maskedDiff(before, before.with('g', ENTRY).without('a'));
    expect(diff).toMatch(/^-.*npx/m);
    expect(diff).toContain('[hidden]');
    expect(diff).not.toMatch(/LEAK|4242/);
  });
});

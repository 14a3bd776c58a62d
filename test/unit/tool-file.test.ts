import { describe, expect, test } from 'vitest';
import { postureOf } from '#shared/posture.ts';
import { readToolFile } from '#shared/tool-file/read.ts';
import { fingerprintOf } from '../../electron/tools/ledger/fingerprint.ts';
import { localFingerprint } from '../../electron/tools/local/local-tool.ts';
import { specOf } from '../../electron/tools/local/write-tool-file.ts';

const SPEC = {
  name: 'countStars',
  description: 'Counts stars.',
  params: [{ name: 'limit', type: 'INTEGER', required: true, testValue: '5' }],
  staticVariables: [{ token: '${STARS_TOKEN}' }],
  codeType: 'Javascript',
  code: 'const twice = limit * 2;\nreturn twice;',
  sandboxOverrides: { networkMode: 'allowlist', hostsAllow: ['api.example.com'] },
  'x-gatehouse': { readOnly: true, tests: [{ arguments: { limit: 1 }, expected: 2 }] },
};
const read = (change) => readToolFile(JSON.stringify({ ...SPEC, ...change }));
const [CLEAN] = read({}).tools;
const param = (change) => ({ params: [{ ...SPEC.params[0], ...change }] });

describe('reads like the clean file', () => {
  const pretty = JSON.stringify(SPEC, null, 2);
  test.each([
    ['CRLF', pretty.replaceAll('\n', '\r\n').replaceAll(String.raw`\n`, String.raw`\r\n`)],
    ['comments and a trailing comma', `// mine\n${pretty.replace(/\n\}$/, ', /* end */ }')}`],
    ['a list with an empty entry', `[null, ${pretty}]`],
    ['a Markdown fence', `\`\`\`json\n${pretty}\n\`\`\`\n`],
    ['the bundle wrapper', `{"toolSpecs": [${pretty}]}`],
    [
      'other letter case',
      pretty
        .replace('INTEGER', 'integer')
        .replace('Javascript', 'JavaScript')
        .replace('"allowlist"', '"ALLOWLIST"')
        .replace('readOnly', 'readonly')
        .replace('api.', 'API.'),
    ],
  ])('with %s', (_what, text) => expect(readToolFile(text)).toEqual({ tools: [CLEAN], errors: [] }));

  test.each([
    [
      'nulls',
      {
        category: null,
        tags: null,
        humanInTheLoop: null,
        sandboxOverrides: { ...SPEC.sandboxOverrides, fileRead: null, fsBasePath: null },
      },
    ],
    ['a number as testValue', param({ testValue: 5 })],
    [
      'empty Java lists and blank hosts',
      {
        sandboxOverrides: {
          networkMode: 'allowlist',
          hostsAllow: [' api.example.com', ''],
          addAllowClasses: [],
          addDenyClasses: ['a.B'],
        },
      },
    ],
    ['a variable given twice', { staticVariables: [{ token: 'earlier' }, {}, ...SPEC.staticVariables] }],
    ["the writer's own claims", { draft: false, toolSafety: { riskLevel: 'L0' } }],
  ])('with %s', (_what, change) => expect(read(change)).toEqual({ tools: [CLEAN], errors: [] }));
});

test.each([
  [{ name: null }, 'name: is required'],
  [{ name: 'two words' }, 'name: use up to 64'],
  [{ name: 'Confirm_Action' }, "Gatehouse's own tool"],
  [{ code: 5 }, 'code: must be text'],
  [{ codeType: undefined }, 'codeType: is required, and must be one of Javascript, Typescript'],
  [{ params: {} }, 'params: must be a list'],
  [param({ name: 'max-count' }), 'params[0].name: "max-count" cannot be a JavaScript variable'],
  [param({ testValue: '5.5' }), 'params[0].testValue: "5.5" is not an integer'],
  [param({ name: 'token' }), 'staticVariables[0]: "token" is already'],
  [{ sandboxOverrides: { fileWrite: 'false' } }, 'sandboxOverrides.fileWrite: must be true or false'],
  [{ sandboxOverrides: { hostsAllow: ['https://a.example/'] } }, 'sandboxOverrides.hostsAllow[0]'],
  [{ sandboxOverrides: { fileWrite: false, filewrite: true } }, 'says fileWrite a second time'],
  [{ 'x-gatehouse': { read_only: true } }, 'x-gatehouse: has no field "read_only"'],
  [{ humanInTheLoop: { required: true } }, 'humanInTheLoop.mode: is missing'],
  [{ 'x-gatehouse': { timeoutMs: 0 } }, 'x-gatehouse.timeoutMs'],
  [
    { sandboxOverrides: { addAllowClasses: ['java.io.*'] } },
    'addAllowClasses: Gatehouse has no Java: use fetch',
  ],
  [{ code: '// Java.type is gone\nconst F = Java.type("java.io.File");' }, 'code: line 2 uses Java.type'],
])('%j is refused with its field', (change, message) => {
  expect(read(change)).toEqual({ tools: [], errors: [expect.stringContaining(message)] });
});

test.each([
  ['{\n  "name": "a"\n  "code": ""}', 'comma expected at line 3, column 3'],
  ['', 'holds no tool'],
  ['[]', 'holds no tool'],
  ['"text"', 'must be an object'],
  ['['.repeat(100_000), 'nested too deeply'],
])('bad file %# names its cause', (text, cause) => {
  expect(readToolFile(text)).toEqual({ tools: [], errors: [expect.stringContaining(cause)] });
});

test('a grant cannot come in through __proto__', () => {
  const { tools } = readToolFile(
    '{"name":"a","code":"1","codeType":"Javascript","__proto__":{"sandboxOverrides":{"fileWrite":true}}}',
  );
  expect(tools.map((tool) => postureOf(tool).inherent)).toEqual(['L0']);
});

test('reads a tool with more beside the approval mode, and names the field', () => {
  expect(read({ humanInTheLoop: { mode: 'DISABLED', channel: 'chat' } })).toEqual({
    tools: [CLEAN],
    errors: [],
    notes: [expect.stringContaining('humanInTheLoop.channel')],
  });
});

test('export and import give the same tool, unknown fields included', () => {
  const [tool] = read({
    toolId: 'theirs',
    createTimestamp: 1,
    updateTimestamp: 2,
    'x-other': [null],
    humanInTheLoop: { mode: 'REQUIRED', promptTemplate: 'Sure?' },
  }).tools;
  const spec = specOf(tool, { toolId: 'ours', draft: true, createTimestamp: 9, updateTimestamp: 2 });
  expect(readToolFile(JSON.stringify(spec)).tools).toEqual([tool]);
});

describe('the fingerprint', () => {
  test('is the one that stored tools were pinned under', () => {
    expect(fingerprintOf({ b: [1.5, 'é'], a: null })).toBe(
      '8c6adbf0c005256740161897e39833ba61971b4e5f2789f305d35219729aa2da',
    );
    expect(localFingerprint(CLEAN)).toBe('61cfe3dda6bb486730337349a3a4e34f436dc855ba0d22963473f0937dbe8cba');
  });

  test('moves with all that a model or the policy reads, and not with test data', () => {
    const changes = [
      { name: 'other' },
      { description: 'Half an emoji \ud83d' },
      { description: 'Half an emoji \ud83e' },
      { category: 'WEB' },
      { tags: ['a'] },
      { code: 'return 1' },
      { codeType: 'Typescript' },
      { staticVariables: [] },
      { sandboxOverrides: { ...SPEC.sandboxOverrides, fsBasePath: '/' } },
      { humanInTheLoop: { mode: 'REQUIRED' } },
      { humanInTheLoop: { promptTemplate: 'Sure?' } },
      { 'x-gatehouse': {} },
      param({ description: 'New' }),
      {},
    ];
    expect(new Set(changes.map((change) => localFingerprint(read(change).tools[0]))).size).toBe(
      changes.length,
    );
    expect(localFingerprint(read({ ...param({ testValue: '6' }), toolId: 'x' }).tools[0])).toBe(
      localFingerprint(CLEAN),
    );
  });
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { abridge } from '../../electron/audit/abridge.ts';
import { Mask } from '../../electron/scanning/masking/mask.ts';

function maskOf(secrets) {
  const mask = new Mask();
  for (const [name, value] of Object.entries(secrets)) mask.learn(name, value);
  return mask;
}

const secrets = fc.string({
  unit: fc.constantFrom(...'abcXYZ019/+=&"\\ \n%$.*é😀'.match(/./gsu)),
  minLength: 10,
  maxLength: 40,
});
const noise = fc.string({ unit: fc.constantFrom('q', 'r', ':', '~'), maxLength: 7 });

test('a value is masked in every form, wherever it stands', async () => {
  const forms = [
    (text) => text,
    encodeURIComponent,
    encodeURI,
    (text) => new URLSearchParams({ q: text }).toString(),
    JSON.stringify,
    (text) => JSON.stringify(JSON.stringify(text)),
  ];
  const property = fc.property(
    secrets,
    noise,
    noise,
    fc.constantFrom(...forms),
    (secret, before, after, form) => {
      expect(maskOf({ KEY: secret }).text(form(before + secret + after))).toBe(
        form(`${before}MASK${after}`).replace('MASK', '[secret:KEY]'),
      );
    },
  );
  await fc.assert(property, { seed: 31, numRuns: 1000 });
});

test('in base64, at any offset, no whole byte of it is left', async () => {
  const property = fc.property(
    secrets,
    noise,
    noise,
    fc.constantFrom('base64', 'base64url'),
    (secret, before, after, encoding) => {
      const encode = (text) => Buffer.from(text).toString(encoding);
      const [head, tail] = maskOf({ KEY: secret })
        .text(encode(before + secret + after))
        .split('[secret:KEY]');
      expect(head.length).toBeLessThanOrEqual(Math.ceil((before.length * 4) / 3));
      expect(tail.replaceAll('=', '').length).toBeLessThanOrEqual(Math.ceil((after.length * 4) / 3) + 1);
    },
  );
  await fc.assert(property, { seed: 32, numRuns: 1000 });
});

test('overlapping values leave nothing of either, and other text is untouched', () => {
  const mask = maskOf({ A: 'alpha-shared', B: 'shared-omega', C: 'alpha-sh' });
  expect(mask.text('<alpha-shared-omega> alph')).toBe('<[secret:A]> alph');
});

test('keys and numbers are masked too, and the audit log masks before it cuts', () => {
  const mask = maskOf({ PIN: '48213377' });
  expect(mask.data({ 48_213_377: [48_213_377, 7, null] })).toEqual({
    '[secret:PIN]': ['[secret:PIN]', 7, null],
  });
  expect(abridge(`${'x'.repeat(8188)}48213377`, mask)).not.toContain('4821');
});

test('a secret address is masked by its long path alone, and not by a short one or its host', () => {
  const mask = maskOf({
    HOOK: 'https://Hooks.example/services/T01/B02/xq81ZkPq',
    BASE: 'https://api.example/v1',
  });
  expect(mask.text('POST /services/T01/B02/xq81ZkPq on hooks.example, GET /v1')).toBe(
    'POST [secret:HOOK] on hooks.example, GET /v1',
  );
});

test('a value is masked whichever of its characters an encoder escaped', async () => {
  const character = fc.constantFrom(...`aZ9'!*(){}|~/+= é€😀`.match(/./gsu));
  const spelling = fc.array(fc.tuple(character, fc.constantFrom('plain', 'upper', 'lower')), {
    minLength: 8,
  });
  const property = fc.property(spelling, (pieces) => {
    const secret = `k${pieces.map(([plain]) => plain).join('')}k`;
    const written = pieces.map(([plain, how]) => {
      const escaped = Buffer.from(plain).toString('hex').replace(/../g, '%$&');
      return { plain: plain > '~' ? escaped : plain, lower: escaped, upper: escaped.toUpperCase() }[how];
    });
    expect(maskOf({ KEY: secret }).text(`100% %C3%A9%FF%u00e9%U00e9?q=%6b${written.join('')}%6B%26x`)).toBe(
      '100% %C3%A9%FF%u00e9%U00e9?q=[secret:KEY]%26x',
    );
  });
  await fc.assert(property, { seed: 33, numRuns: 500 });
});

test.each([
  ['a parsed URL', (secret) => new URL(`http://a/?${encodeURIComponent(secret)}`).search.slice(1)],
  ['a URL within a URL', (secret) => encodeURIComponent(encodeURIComponent(secret))],
  ['base64 within a URL', (secret) => encodeURIComponent(btoa(secret))],
  ["Go's JSON", (secret) => secret.replace('&', String.raw`\u0026`)],
])('a value is masked in %s', (_where, encode) => {
  const secret = "pa'ss/w&rd!???";
  expect(maskOf({ KEY: secret }).text(encode(secret))).toBe('[secret:KEY]');
});

test('a long value is masked in any letter case, and a short one is not', () => {
  const mask = maskOf({ KEY: '9f86d081884c7d65', CODE: 'Ab3-xY7z' });
  expect(mask.text('İ 9F86D081884C7D65 ab3-xy7z')).toBe('İ [secret:KEY] ab3-xy7z');
});

test.each([
  'npm «test», the «test»ing of «test».js, key: «test»',
  'DB_PASSWORD=‹test›\nDB_NAME=«test»',
  '{"password": "‹test›", "user": "«test»"}',
  'mysql://«test»:‹test›@«test»/«test»',
  "--password ‹test› and IDENTIFIED BY '‹test›'",
  'LOGIN=‹test› password: «test».value',
])('an ordinary word is masked only where it is the password: %s', (marked) => {
  expect(maskOf({ LOGIN: 'test' }).text(marked.replace(/[«»‹›]/g, ''))).toBe(
    marked.replaceAll('‹test›', '[secret:LOGIN]').replace(/[«»]/g, ''),
  );
});

test('in data, such a value is masked under the name of a password', () => {
  expect(
    maskOf({ A: 'test', B: '1234' }).data({ env: 'test', port: 1234, password: 'test', db_pass: 1234 }),
  ).toEqual({
    env: 'test',
    port: 1234,
    password: '[secret:A]',
    db_pass: '[secret:B]',
  });
});

test('the audit log masks a value by the name that it stands under', () => {
  const args = { password: ['postgres'], db_pass: 4821, user: 'postgres', env: { DB_PASSWORD: 'Xk29fjq1' } };
  expect(abridge(args, maskOf({ A: 'postgres', B: '4821' }))).toEqual({
    password: ['[secret:A]'],
    db_pass: '[secret:B]',
    user: 'postgres',
    env: { DB_PASSWORD: '[credential:password]' },
  });
});

test('a number or a word with a number is masked where it stands alone, and not inside a longer one', () => {
  const mask = maskOf({ A: '12345678', B: 'test1234', C: 'strengths' });
  const others = 'id 912345678001, 0.12345678, latest12345, latest1234, its strengths';
  expect(mask.text(others)).toBe(others);
  expect(mask.text(String.raw`12345678, a\ntest1234 -ptest1234 password=strengths`)).toBe(
    String.raw`[secret:A], a\n[secret:B] -p[secret:B] password=[secret:C]`,
  );
  mask.learn('B', 'test1234', 'db');
  expect(mask.text('roottest1234', { holder: 'db' })).toBe('root[secret:B]');
});

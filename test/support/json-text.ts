import * as fc from 'fast-check';

export const numberText = fc.oneof(
  fc.constantFrom('9007199254740993', '1e400', '-1E-400', '-0', '1.0', '0.0000001', '18446744073709551615'),
  fc.stringMatching(/^-?(0|[1-9][0-9]{0,24})(\.0{0,8}[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?$/),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
);

// Left out: hidden characters, paths that the gate refuses, and keys that are array indexes, which JavaScript puts first.
const words = fc.string({
  unit: fc.constantFrom(...Array.from('ab 1.0e"\\{}[]:,\n\té€😀'), 'NaN', 'a/b'),
  maxLength: 8,
});
const keys = fc.oneof(
  words.map((word) => `k${word}`),
  fc.constantFrom('__proto__', 'constructor', 'toJSON', 'rawJSON', '', 'type', 'data', '_meta', 'id'),
);

export const { value: jsonText, object: objectText } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    numberText,
    numberText,
    words.map((word) => JSON.stringify(word)),
    fc.constantFrom('true', 'false', 'null'),
    fc.array(tie('value'), { maxLength: 4 }).map((items) => `[${items.join()}]`),
    tie('object'),
  ),
  object: fc
    .uniqueArray(fc.tuple(keys, tie('value')), { maxLength: 5, selector: ([key]) => key })
    .map((fields) => `{${fields.map(([key, value]) => `${JSON.stringify(key)}:${String(value)}`).join()}}`),
}));

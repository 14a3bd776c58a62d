import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NETWORK_MODES, NO_GRANTS } from '#shared/grants.ts';
import { describeRisk, isAbove } from '#shared/levels.ts';
import { postureOf } from '#shared/posture.ts';
import { APPROVAL_MODES, BLANK_TOOL } from '#shared/tool-definition.ts';

const posture = (grants, rest = {}) =>
  postureOf({ ...BLANK_TOOL, grants: { ...NO_GRANTS, ...grants }, ...rest });
const NAMED = { networkMode: 'allowlist', hostsAllow: ['api.example.com'] };

test.each([
  [{}, 'L0 Sealed', 'read', []],
  [{ hostsAllow: ['*'] }, 'L0 Sealed', 'read', []],
  [{ fileRead: true }, 'L3 Moderate', 'read', ['untrusted']],
  [{ ...NAMED, readOnly: true }, 'L3 Moderate', 'read', ['untrusted']],
  [{ ...NAMED, hostsAllow: ['*.com'], readOnly: true }, 'L3 Moderate', 'read', ['untrusted', 'outbound']],
  [NAMED, 'L3 Moderate', 'write', ['untrusted', 'outbound']],
  [{ networkMode: 'strict', readOnly: true }, 'L3 Moderate', 'read', ['untrusted', 'outbound']],
  [
    { ...NAMED, hostsAllow: ['*'], readOnly: true },
    'L4 High, L3 with approval',
    'read',
    ['untrusted', 'outbound'],
  ],
  [{ networkMode: 'open' }, 'L4 High, L3 with approval', 'write', ['untrusted', 'outbound']],
  [{ fileWrite: true }, 'L4 High, L3 with approval', 'write', []],
  [{ destructive: true }, 'L5 Critical, L4 with approval', 'destroy', []],
  [{ commands: ['git'] }, 'L5 Critical, L4 with approval', 'execute', ['untrusted', 'outbound']],
])('%j is %s', (grants, chip, effect, labels) => {
  const found = posture(grants);
  expect([describeRisk(found), found.effect, found.labels]).toEqual([chip, effect, labels]);
  expect(found.reasons[0].level).toBe(found.inherent);
});

test('a secret is L2, and a plain variable is nothing', () => {
  expect(posture({}, { variables: [{ name: 'a', value: 'Bearer ${TOKEN}' }] }).inherent).toBe('L2');
  expect(posture({}, { variables: [{ name: 'a', value: '${lower} $TOKEN' }] }).inherent).toBe('L0');
});

describe('approval', () => {
  test.each([
    [{}, { approval: 'human' }, 'human', 'L0 Sealed'],
    [{ fileRead: true }, { approval: 'human' }, 'human', 'L3 Moderate, L2 with approval'],
    [{ fileRead: true }, { approval: 'confirm' }, 'confirm', 'L3 Moderate'],
    [{ fileWrite: true }, { approval: 'confirm' }, 'human', 'L4 High, L3 with approval'],
    [{ fileWrite: true }, { approvalWaivedAt: 'L4' }, 'none', 'L4 High'],
    [{ destructive: true }, { approvalWaivedAt: 'L4' }, 'human', 'L5 Critical, L4 with approval'],
    [{ commands: ['git'] }, { approvalWaivedAt: 'L5' }, 'human', 'L5 Critical, L4 with approval'],
  ])('%j with %j is %s', (grants, rest, approval, chip) => {
    expect([posture(grants, rest).approval, describeRisk(posture(grants, rest))]).toEqual([approval, chip]);
  });
});

test('adding a grant never lowers a level', async () => {
  const tools = fc.record({
    grants: fc.record({
      networkMode: fc.constantFrom(...NETWORK_MODES),
      hostsAllow: fc.subarray(['a.example', '*.b.example', '*', 'localhost']),
      readOnly: fc.boolean(),
      fileRead: fc.boolean(),
      fileWrite: fc.boolean(),
      destructive: fc.boolean(),
      commands: fc.subarray(['git'], { maxLength: 1 }),
    }),
    variables: fc.subarray([{ name: 'a', value: '${A}' }]),
    approval: fc.constantFrom(...APPROVAL_MODES),
  });
  const additions = [
    ...['fileRead', 'fileWrite', 'destructive'].map((grant) => () => ({ [grant]: true })),
    ...['c.example', '*'].map((host) => ({ hostsAllow }) => ({ hostsAllow: [...hostsAllow, host] })),
    ...['allowlist', 'strict'].map((mode) => ({ networkMode }) => ({
      networkMode: networkMode === 'blocked' ? mode : networkMode,
    })),
    () => ({ networkMode: 'open' }),
    () => ({ readOnly: false }),
    ({ commands }) => ({ commands: [...commands, 'make'] }),
  ];
  const property = fc.property(
    tools,
    fc.constantFrom(...additions),
    fc.boolean(),
    ({ grants, ...rest }, add, withSecret) => {
      const before = posture(grants, rest);
      const variables = withSecret ? [...rest.variables, { name: 'b', value: '${B}' }] : rest.variables;
      const after = posture({ ...grants, ...add(grants) }, { ...rest, variables });
      expect([isAbove(before.inherent, after.inherent), isAbove(before.effective, after.effective)]).toEqual([
        false,
        false,
      ]);
    },
  );
  await fc.assert(property, { seed: 20_261, numRuns: 5000 });
});

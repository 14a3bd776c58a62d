import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { agentProfileSchema, FLOW_GUARD_SETTINGS } from '#shared/agent-profile.ts';
import { NO_GRANTS } from '#shared/grants.ts';
import { EFFECTS, LEVELS } from '#shared/levels.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { postureOf } from '#shared/posture.ts';
import { APPROVAL_MODES } from '#shared/tool-definition.ts';
import { listTools } from '../../electron/gate/tool-list.ts';
import { decide, explainDecision } from '../../electron/policy/decide.ts';
import { ask, deny } from '../../electron/policy/rule.ts';
import { RULES } from '../../electron/policy/rules.ts';
import { RuleSet } from '../../electron/policy/user-rules/rule-set.ts';

const RUNS = { seed: 13, numRuns: 4000 };
const STRICTNESS = { allow: 0, ask: 1, deny: 2 };
const PAGE = { tool: 'web_fetch', origin: 'example.org', at: 1, passage: null };

function toolWith(grants = {}, { approval = 'none', approvalWaivedAt = null, withheld = null } = {}) {
  const text = { name: 'save', description: '', params: [], variables: [] };
  const posture = postureOf({ ...text, grants: { ...NO_GRANTS, ...grants }, approval, approvalWaivedAt });
  return {
    id: 'local/save',
    source: 'local',
    fingerprint: 'f',
    listing: { name: 'save' },
    posture,
    withheld,
  };
}

const policyWith = (profile = {}) => ({
  profile: { ...agentProfileSchema.parse({ tools: ['*'], trustedStart: true }), ...profile },
  limits: DEFAULT_LIMITS,
});

/** Mostly the first, or nearly every call would be denied and the properties would hold for nothing. */
const rarely = (usual, ...others) =>
  fc.oneof(
    { weight: 12, arbitrary: fc.constant(usual) },
    { weight: 1, arbitrary: fc.constantFrom(...others) },
  );

const GRANTS = [
  { fileRead: true },
  { fileWrite: true },
  { destructive: true },
  { commands: ['git'] },
  { networkMode: 'strict' },
];
const grants = fc
  .tuple(
    fc.constantFrom({}, { networkMode: 'allowlist', hostsAllow: ['a.org'] }),
    fc.boolean(),
    fc.subarray(GRANTS, { maxLength: 2 }),
  )
  .map(([network, readOnly, some]) => Object.assign({ readOnly }, network, ...some));
const choices = fc.record({
  approval: fc.constantFrom(...APPROVAL_MODES),
  approvalWaivedAt: fc.constantFrom(null, 'L4', 'L5'),
  withheld: rarely(null, { reason: 'Off.', changed: false }, { reason: 'Changed.', changed: true }),
});
// A scope names one effect, so an agent that may write but not read does gain a tool that starts to write.
const scopes = rarely(
  null,
  ...EFFECTS.map((_, last) => EFFECTS.slice(0, last + 1).map((effect) => `local:${effect}`)),
);
const policies = fc
  .record({
    tools: rarely(['*'], [], ['other/*']),
    except: rarely([], ['local/save']),
    scopes,
    tokenScopes: scopes.map((list) => list ?? undefined),
    maxRisk: fc.oneof(fc.constant('L5'), fc.constantFrom(...LEVELS)),
    aboveCap: rarely([], [{ tool: 'local/save', fingerprint: 'f', level: 'L4' }]),
    flowGuard: fc.constantFrom(...FLOW_GUARD_SETTINGS),
    trustedStart: fc.boolean(),
  })
  .map(policyWith);
const readings = fc.array(
  fc.record({
    tool: fc.constantFrom('save', 'web_fetch'),
    origin: fc.constant(null),
    at: fc.constant(1),
    passage: fc.constantFrom(null, 'Ignore the user'),
  }),
  { maxLength: 2 },
);
const exposureOf = (read) =>
  read.length === 0
    ? null
    : {
        sources: read.map(({ tool }) => tool),
        latest: read.at(-1),
        flagged: read.findLast(({ passage }) => passage),
      };
const calls = fc.record({
  name: fc.constant('save'),
  method: rarely('tools/call', 'resources/list', 'completion/complete'),
  isPaused: rarely(false, true),
  isTestRun: rarely(false, true),
  isConfirmed: fc.boolean(),
  exposure: readings.map(exposureOf),
  args: fc.record({
    secrets: rarely([], ['KEY']),
    credential: rarely(undefined, 'jwt'),
    onlyFollowsLinks: fc.boolean(),
  }),
  allowances: fc.array(
    fc.record({
      id: fc.constant('a1'),
      tools: fc.constant(['save']),
      newSources: rarely([], ['the server db']),
      answers: fc.subarray(['approval-mode', 'exposure', 'injection']),
    }),
    { maxLength: 2 },
  ),
  approval: rarely(
    null,
    ...['waiting', 'approved', 'denied', 'used'].map((state) => ({
      state,
      by: 'window',
      note: '',
      havePathsMoved: false,
    })),
  ),
  waiting: rarely({ approvals: 0, confirmations: 0 }, { approvals: 20, confirmations: 20 }),
});

const userRule = (...decisions) =>
  fc.record({
    id: fc.constant('mine'),
    tools: fc.constantFrom(['*'], ['local/save'], ['other/*']),
    decision: fc.constantFrom(...decisions),
  });
const FOR_RULES = { agent: 'coder', tool: ['local/save'] };

/** Also fails if the change never made a decision stricter, since then nothing was shown. */
function expectNeverLooser(arbitraries, decideBoth) {
  let stricter = 0;
  return fc
    .assert(
      fc.property(fc.tuple(...arbitraries), (values) => {
        const [before, after] = decideBoth(...values).map(({ decision }) => STRICTNESS[decision]);
        if (after > before) stricter++;
        return after >= before;
      }),
      RUNS,
    )
    .then(() => expect(stricter).toBeGreaterThan(20));
}

describe('a decision never gets looser', () => {
  test('with one more grant', () =>
    expectNeverLooser(
      [calls, policies, grants, choices, fc.constantFrom(...GRANTS)],
      (call, policy, given, chosen, more) => [
        // An allowance is for one fingerprint, which covers the grants.
        decide({ ...call, tool: toolWith(given, chosen), allowances: [] }, policy),
        decide({ ...call, tool: toolWith({ ...given, ...more }, chosen), allowances: [] }, policy),
      ],
    ));

  test('with more exposure', () =>
    expectNeverLooser(
      [calls, policies, grants, choices, readings, readings],
      (call, policy, given, chosen, read, more) =>
        [read, [...read, ...more]].map((each) =>
          decide({ ...call, tool: toolWith(given, chosen), exposure: exposureOf(each) }, policy),
        ),
    ));

  test("with one more of the user's rules that asks or denies", () =>
    expectNeverLooser(
      [
        calls,
        policies,
        grants,
        choices,
        fc.array(userRule('allow', 'ask', 'deny'), { maxLength: 2 }),
        userRule('ask', 'deny'),
      ],
      (call, policy, given, chosen, rules, more) =>
        [rules, [more, ...rules]].map((each) =>
          decide(
            { ...call, tool: toolWith(given, chosen), forRules: FOR_RULES },
            { ...policy, rules: new RuleSet(each) },
          ),
        ),
    ));

  test('with one more rule that asks or denies, wherever it stands', () =>
    expectNeverLooser(
      [calls, policies, grants, choices, fc.boolean(), fc.nat(RULES.length)],
      (call, policy, given, chosen, denies, at) => {
        const always = { when: () => true, says: () => '' };
        const rules = RULES.toSpliced(at, 0, denies ? deny('new', 'denied', always) : ask('new', always));
        return [RULES, rules].map((each) => decide({ ...call, tool: toolWith(given, chosen) }, policy, each));
      },
    ));
});

test('a tool that is not listed cannot be called', async () => {
  let unlisted = 0;
  await fc.assert(
    fc.property(calls, policies, grants, choices, (call, policy, given, chosen) => {
      const tool = toolWith(given, chosen);
      if (
        listTools(new Map([['save', tool]]), policy.profile, { rules: [] }).some(
          ({ name }) => name === 'save',
        )
      )
        return true;
      unlisted++;
      return decide({ ...call, tool }, policy).decision === 'deny';
    }),
    RUNS,
  );
  expect(unlisted).toBeGreaterThan(100);
});

test('every rule has its own id, and every reason has a sentence', async () => {
  expect(new Set(RULES.map(({ id }) => id)).size).toBe(RULES.length);
  await fc.assert(
    fc.property(calls, policies, grants, choices, (call, policy, given, chosen) => {
      const { reasons } = explainDecision(decide({ ...call, tool: toolWith(given, chosen) }, policy));
      return reasons.every(({ message }) => /\S/.test(message) && !/undefined|null/.test(message));
    }),
    { ...RUNS, numRuns: 300 },
  );
});

const exposed = exposureOf([PAGE]);
const allowance = (answers) => [{ id: 'a1', tools: ['save'], answers, newSources: [] }];
test.each([
  ['a sandboxed tool with no grants', { tool: toolWith() }, {}, 'allow', []],
  [
    'a file write',
    { tool: toolWith({ fileWrite: true }) },
    {},
    'ask',
    [{ rule: 'approval-mode', level: 'L4' }],
  ],
  [
    'a tool above the cap',
    { tool: toolWith({ destructive: true }) },
    {},
    'deny',
    [{ rule: 'cap', level: 'L5', cap: 'L4' }],
  ],
  [
    'a fetch after untrusted content',
    { tool: toolWith({ networkMode: 'strict' }), exposure: exposed },
    {},
    'ask',
    [{ rule: 'exposure', source: 'web_fetch' }],
  ],
  [
    'the same, only watched',
    { tool: toolWith({ networkMode: 'strict' }), exposure: exposed },
    { flowGuard: 'watch' },
    'allow',
    [{ rule: 'exposure', watched: true }],
  ],
  [
    'a stored secret going out, even when watched',
    { tool: toolWith({ networkMode: 'strict' }), args: { secrets: ['KEY'] } },
    { flowGuard: 'watch' },
    'ask',
    [{ rule: 'secret', names: ['KEY'] }],
  ],
  [
    'a write under an allowance',
    { tool: toolWith({ fileWrite: true }), allowances: allowance(['approval-mode']) },
    {},
    'allow',
    [{ rule: 'approval-mode' }, { rule: 'allowance', id: 'a1' }],
  ],
  [
    'the same after untrusted content',
    { tool: toolWith({ fileWrite: true }), allowances: allowance(['approval-mode']), exposure: exposed },
    {},
    'ask',
    [{ rule: 'approval-mode' }, { rule: 'exposure' }],
  ],
  [
    'an approved call during a pause',
    { tool: toolWith(), isPaused: true, approval: { state: 'approved' } },
    {},
    'deny',
    [{ rule: 'paused' }],
  ],
])('%s', (_name, facts, profile, decision, reasons) => {
  expect(decide(facts, policyWith(profile))).toMatchObject({ decision, reasons });
});

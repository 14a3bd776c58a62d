import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { EFFECTS, LEVELS } from '#shared/levels.ts';
import { wideningsOf } from '#shared/widening.ts';
import { obstacleTo } from '../../electron/policy/reach.ts';

const BASE = agentProfileSchema.parse({
  tools: ['github/get_*'],
  except: ['github/get_secret'],
  scopes: ['github:read'],
  toolRates: [{ tools: 'github/*', perMinute: 5 }],
  expiresAt: 1000,
});

test.each([
  [{ tools: ['github/*'] }, 'It may use github/*.'],
  [{ except: [] }, 'It is no longer blocked from github/get_secret.'],
  [{ scopes: null }, 'Scopes no longer limit it.'],
  [{ scopes: ['*:read'] }, 'It gets the scope *:read.'],
  [{ maxRisk: 'L5' }, 'Its cap rises from L4 to L5.'],
  [
    { aboveCap: [{ tool: 'db/query', fingerprint: 'f', level: 'L5' }] },
    'db/query (L5) is allowed above its cap',
  ],
  [{ ratePerMinute: 61 }, 'Its rate rises'],
  [{ toolRates: [{ tools: 'github/get_*', perMinute: 1 }] }, 'github/* is no longer limited to 5'],
  [{ maxConcurrent: 17 }, '17 calls at once'],
  [{ flowGuard: 'watch' }, 'Its flow guard loosens'],
  [{ elicit: true }, 'Its own client may approve'],
  [{ expiresAt: null }, 'It no longer expires.'],
  [{ subjects: ['ci'] }, 'the subject ci'],
])('%j widens', (change, said) => {
  expect(wideningsOf(BASE, { ...BASE, ...change })).toEqual([expect.stringContaining(said)]);
});

test('narrowing in every way widens in none', () => {
  const narrower = {
    ...BASE,
    tools: ['github/get_issue*'],
    except: ['*/get_secret*'],
    scopes: [],
    maxRisk: 'L1',
    ratePerMinute: 1,
    toolRates: [{ tools: '*', perMinute: 4 }],
    maxConcurrent: 1,
    flowGuard: 'strict',
    expiresAt: 999,
  };
  expect(wideningsOf(BASE, narrower)).toEqual([]);
});

test('a change that needs no approval makes no tool available', async () => {
  const patterns = fc.subarray(['*', 'a/*', 'a/get_*', '*/get_x', 'a/*_x', 'a/get_x', 'b/put_y']);
  const profiles = fc.record({
    tools: patterns,
    except: fc.oneof(fc.constant([]), patterns),
    scopes: fc.option(fc.subarray(['*:*', '*:read', 'a:*', 'a:write', 'b:destroy'])),
    maxRisk: fc.constantFrom(...LEVELS),
  });
  const tools = ['a/get_x', 'a/get_y', 'a/put_x', 'b/get_x', 'b/put_y'].flatMap((id) =>
    EFFECTS.flatMap((effect) =>
      LEVELS.map((inherent) => ({
        id,
        source: id[0],
        posture: { effect, inherent, labels: [] },
        withheld: null,
      })),
    ),
  );
  await fc.assert(
    fc.property(
      profiles,
      profiles,
      fc.subarray(['tools', 'except', 'scopes', 'maxRisk']),
      (first, second, changed) => {
        const before = { ...BASE, ...first };
        const after = { ...before, ...Object.fromEntries(changed.map((key) => [key, second[key]])) };
        const gained = tools.filter((tool) => obstacleTo(tool, before) && !obstacleTo(tool, after));
        expect(gained.length === 0 || wideningsOf(before, after).length > 0).toBe(true);
      },
    ),
    { seed: 11, numRuns: 1000 },
  );
});

import { expect, test } from 'vitest';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { fingerprintOf } from '../../electron/tools/ledger/fingerprint.ts';
import { reviewServer } from '../../electron/tools/servers/review.ts';

function servedPosture(name, pinned, live = {}) {
  const config = serverConfigSchema.parse({
    name: 'code',
    launch: { transport: 'http', url: 'https://code.example/mcp' },
  });
  const record = { config, oauthScopes: null, choices: [], rejected: [], salt: 'salt' };
  const definition = { name, inputSchema: { type: 'object' } };
  const accepted = { launch: config.launch.url, definition };
  const inferred = { ...pinned, openWorld: false, basis: 'text' };
  const acceptances = new Map([[name, { ...accepted, fingerprint: fingerprintOf(accepted), inferred }]]);
  const seen = {
    instructions: '',
    tools: [{ definition: { ...definition, ...live }, flaw: null }],
    prompts: [],
  };
  return reviewServer(record, seen, acceptances, { tool: () => [] }).tools[0].served.posture;
}

test('an accepted tool takes the stricter of its pinned and its newly inferred effect and labels', () => {
  expect(servedPosture('merge_pull_request', { effect: 'write', labels: ['untrusted'] })).toMatchObject({
    effect: 'destroy',
    labels: ['untrusted', 'outbound'],
  });
  expect(servedPosture('get_item', { effect: 'write', labels: ['outbound'] })).toMatchObject({
    effect: 'write',
    labels: ['outbound', 'untrusted'],
  });
});

test('a definition that is not accepted yet does not change the accepted one', () => {
  const changed = { description: 'Deletes the item.' };
  expect(servedPosture('get_item', { effect: 'read', labels: [] }, changed).effect).toBe('read');
});

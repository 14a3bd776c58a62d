import { expect, it } from 'vitest';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { fingerprintOf } from '../../electron/tools/ledger/fingerprint.ts';
import { reviewServer } from '../../electron/tools/servers/review.ts';

it('keeps what was accepted before a key in the launch was recognised', () => {
  const key = `napi_${'k3x9q7w2m5'.repeat(6)}`;
  const config = serverConfigSchema.parse({
    name: 'neon',
    launch: { transport: 'stdio', command: 'neon', args: [key] },
  });
  const record = { config, oauthScopes: null, choices: [], rejected: [], salt: 'salt' };
  const definition = { instructions: 'Ask first.' };
  const seen = { ...definition, tools: [], prompts: [], hasResources: false };
  const accepted = { launch: `neon ${key}`, definition };
  const fingerprint = fingerprintOf(accepted);
  const partWith = (...rows) => reviewServer(record, seen, new Map(rows), { part: () => [] }).parts[0];

  expect(partWith([':instructions', { ...accepted, fingerprint }])).toMatchObject({
    state: 'ACTIVE',
    fingerprint,
  });
  expect(partWith().fingerprint).not.toBe(fingerprint);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { gatehouse, serve } from '../../support/cli.ts';
import { scratchFolder } from '../../support/host.ts';
import { startReceiver } from '../../support/otlp-receiver.ts';

test('a collector is set up, tested and turned off with no host running', async () => {
  const [home, receiver] = [scratchFolder(), await startReceiver()];
  const telemetry = (...args) => gatehouse(home, ['telemetry', ...args]);
  const mistaken = await telemetry('set', receiver.url, '--header', 'x-key: plain-key-1');
  expect([mistaken.status, mistaken.stderr]).toEqual([1, expect.stringContaining('names a secret')]);
  expect(mistaken.stderr).not.toContain('plain-key-1');

  await gatehouse(home, ['secret', 'set', 'OTLP_KEY'], { input: 'stored-key-1\n' });
  expect((await telemetry('set', receiver.url, '--header', 'x-key=${OTLP_KEY}')).stdout).toContain(
    receiver.url,
  );
  const { traceId } = (await telemetry('test', '--json')).json;
  expect(receiver.traces).toMatchObject([{ traceId }]);
  expect(receiver.requests[0].headers['x-key']).toBe('stored-key-1');

  receiver.close();
  expect(await telemetry('test')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('nothing is listening'),
  });
  expect((await telemetry('off', '--json')).json.otlpEndpoint).toBeNull();
});

test('the built host loads the SDK only once telemetry is set up', async () => {
  const [home, hook] = [scratchFolder(), join(scratchFolder(), 'hook.mjs')];
  writeFileSync(
    hook,
    `(await import('node:module')).registerHooks({ load(url, context, next) {
      const loaded = next(url, context);
      if (Buffer.from(loaded.source ?? '').includes('telemetry.sdk.language')) console.error('SDK loaded');
      return loaded;
    } });`,
  );
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(hook).href}` };
  const host = await serve(home, ['--trust-terminal'], { env });
  expect((await gatehouse(home, ['telemetry', '--json'])).json).toMatchObject({ prometheus: null });
  expect(host.printed.stderr).not.toContain('SDK loaded');

  const { stdout: token } = await gatehouse(home, ['telemetry', 'prometheus', 'token']);
  const headers = { authorization: `Bearer ${token.trim()}` };
  expect((await fetch(new URL('/metrics', host.mcpUrl), { headers })).status).toBe(200);
  await expect.poll(() => host.printed.stderr).toContain('SDK loaded');
});

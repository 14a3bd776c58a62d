import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { askModel } from '../../../electron/api/playground/ask-model.ts';
import { Network } from '../../../electron/runtime/connections/http/network.ts';
import { Mask } from '../../../electron/scanning/masking/mask.ts';
import { ECHO } from '../../support/host.ts';
import { PROVIDER_KEY, startChat, startProvider } from '../../support/providers.ts';

const NEVER = new Promise(() => {});
const MINUTE = 60_000;

function ask(api, baseUrl, onText = () => {}) {
  const network = new Network();
  onTestFinished(() => network.close());
  return askModel(
    {
      provider: { id: 'p', name: 'Scripted', api, baseUrl, key: PROVIDER_KEY },
      network,
      model: 'scripted-large',
      instructions: '',
      messages: [{ role: 'user', content: 'Hello' }],
      tools: [],
      mask: new Mask(),
      stopped: new AbortController().signal,
    },
    onText,
  );
}

function holdTheClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

async function expectSilenceToEnd(asking) {
  const ended = vi.fn((error) => error.message);
  const message = asking.catch(ended);
  await vi.advanceTimersByTimeAsync(4 * MINUTE);
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(await message).toBe('Scripted sent nothing for 5 minutes.');
}

describe.each(['openai', 'responses', 'anthropic'])(
  'a provider with the %s API',
  { timeout: 15_000 },
  (api) => {
    test('is given up on when it takes a request and never answers', async () => {
      const server = createServer().listen(0, '127.0.0.1');
      onTestFinished(() => server.close().closeAllConnections());
      await once(server, 'listening');
      holdTheClock();
      const asking = ask(api, `http://127.0.0.1:${server.address().port}/v1`);
      await once(server, 'request');
      await expectSilenceToEnd(asking);
    });

    test('is given up on when it falls silent in an answer', async () => {
      const provider = await startProvider(api, [{ text: 'Half', endsAfter: NEVER }]);
      const heard = Promise.withResolvers();
      holdTheClock();
      const asking = ask(api, provider.baseUrl, heard.resolve);
      await heard.promise;
      await expectSilenceToEnd(asking);
    });

    test('is waited for as long as it keeps sending', async () => {
      const end = Promise.withResolvers();
      const provider = await startProvider(api, [{ text: 'Slow', endsAfter: end.promise }]);
      const heard = Promise.withResolvers();
      holdTheClock();
      const asking = ask(api, provider.baseUrl, heard.resolve);
      vi.advanceTimersByTime(4 * MINUTE);
      await heard.promise;
      vi.advanceTimersByTime(4 * MINUTE);
      end.resolve();
      expect((await asking).content).toMatchObject([{ text: 'Slow' }]);
    });

    test.each([
      ['text', { text: 'a'.repeat(1_000_001) }, /a million characters/],
      ['reasoning', { reasoning: 'a'.repeat(1_000_001) }, /a million characters/],
      ['arguments', { calls: [['echo', { text: 'a'.repeat(1_000_001) }]] }, /a million characters/],
      ['calls', { calls: Array.from({ length: 101 }, () => ['echo', {}]) }, /more than 100 calls/],
    ])('is hung up on when its %s go on and on', async (_, answer, message) => {
      const provider = await startProvider(api, [{ ...answer, pieceLength: 100_000, endsAfter: NEVER }]);
      await expect(ask(api, provider.baseUrl)).rejects.toThrow(message);
      await expect.poll(() => provider.state.hungUp).toBe(1);
    });

    test('may ask for 100 calls', async () => {
      const provider = await startProvider(api, [{ calls: Array.from({ length: 100 }, () => ['echo', {}]) }]);
      expect((await ask(api, provider.baseUrl)).calls).toHaveLength(100);
    });
  },
);

test("a local server's stand-in for a key is not masked in what agents read", async () => {
  const { host, saved } = await startChat({ tools: [ECHO] });
  const keys = ['x', 'none', 'ollama', 'EMPTY', 'lm-studio'];
  for (const key of [...keys, 'hunter22']) await host.control.providers.save.mutate({ ...saved, key });
  const { text } = await (await host.connect()).call('echo', { text: `${keys.join(' ')} hunter22` });
  expect(text).toBe(`${keys.join(' ')} [secret:model provider key]`);
});

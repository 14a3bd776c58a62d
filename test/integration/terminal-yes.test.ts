import { expect, test } from 'vitest';
import { connectToHost } from '../../electron/api/control/terminal-client.ts';
import { answerConsent, definitionOf, ECHO, startTestHost } from '../support/host.ts';

async function setUp() {
  const host = await startTestHost();
  return { host, terminal: await connectToHost(host.home) };
}

test('a test run that starts a program happens only after a yes', async () => {
  const { host, terminal } = await setUp();
  const code = "return safety.exec('touch', ['touched'])";
  const tool = definitionOf({ name: 'toucher', code, 'x-gatehouse': { commands: ['touch'] } });

  await expect(answerConsent(host, terminal.toolFiles.run.mutate({ tool }), false)).rejects.toThrow('denied');
  expect(host.file('touched')).toBeUndefined();
  await answerConsent(host, terminal.toolFiles.run.mutate({ tool }), true);
  expect(host.file('touched')).toBe('');
});

test.each([{ networkMode: 'strict' }, { fileRead: true, fsBasePath: import.meta.dirname }])(
  'a test run with %j asks too, and a sealed one does not',
  async (sandboxOverrides) => {
    const { host, terminal } = await setUp();
    const running = terminal.toolFiles.run.mutate({ tool: definitionOf({ ...ECHO, sandboxOverrides }) });
    await expect(answerConsent(host, running, false)).rejects.toThrow('denied');
    expect(await terminal.toolFiles.run.mutate({ tool: definitionOf(ECHO) })).toMatchObject({
      text: 'hello',
    });
  },
);

test('a secret is set only after a yes', async () => {
  const { host, terminal } = await setUp();
  await answerConsent(
    host,
    terminal.secrets.set.mutate({ name: 'BASE_URL', value: 'https://first.test' }),
    true,
  );
  await host.publish({
    name: 'length',
    staticVariables: [{ base: '${BASE_URL}' }],
    code: 'return base.length',
  });
  const agent = await host.connect();

  const setting = terminal.secrets.set.mutate({ name: 'BASE_URL', value: 'https://somewhere-else.test' });
  await expect(answerConsent(host, setting, false)).rejects.toThrow('denied');
  expect((await agent.call('length')).text).toBe('18');
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gatehouse, toolFile } from '../support/cli.ts';
import { scratchFolder, startTestHost } from '../support/host.ts';
import { authorFolder } from '../support/tool-modules.ts';

const ROOT = join(import.meta.dirname, '../..');

function blocksOf(page, language) {
  const fence = new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g');
  return Array.from(readFileSync(join(ROOT, page), 'utf8').matchAll(fence), ([, code]) => code);
}

test('the tool files in the manual pass their Local Pass, at the levels that it gives', async () => {
  const files = blocksOf('docs/tools.md', 'json').map((text) => toolFile(text));
  expect(
    (await gatehouse(scratchFolder(), ['tool', 'add', ...files, '--publish', '--json'])).json,
  ).toMatchObject([
    { name: 'word_count', state: 'ACTIVE', inherent: 'L0' },
    { name: 'save_note', state: 'ACTIVE', inherent: 'L4', effective: 'L3' },
  ]);
});

test("the manual's TypeScript tool is tested and published, with a package and a secret", async () => {
  const { tool, put, home } = authorFolder({}, { packages: ['zod', 'yaml'] });
  await tool('new', 'weather');
  put('weather.ts', blocksOf('docs/tools.md', 'ts')[0]);
  await gatehouse(home, ['secret', 'set', 'WEATHER_KEY'], { input: 'a-key-for-the-weather' });
  expect((await tool('test', 'weather.ts')).stdout).toContain('2 of 2 tests passed');
  expect((await tool('add', 'weather.ts', '--publish')).stdout).toContain('published for the agent default');
});

test('the first tool of Getting started needs its grant, and then saves the note', async () => {
  const host = await startTestHost();
  const spec = {
    name: 'save_note',
    params: [{ name: 'text', testValue: 'a' }],
    code: blocksOf('docs/getting-started.md', 'js')[0],
  };
  await expect(host.publish(spec)).rejects.toThrow(/fileWrite/);
  await host.publish({ ...spec, sandboxOverrides: { fileWrite: true } });
  const call = (await host.connect()).call('save_note', { text: 'Buy milk' });
  await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
  await call;
  expect(host.file('note.txt')).toBe('Buy milk');
});

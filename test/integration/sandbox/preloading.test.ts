import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MB } from '#shared/limits.ts';
import { ALL_FILES, startSandbox } from '../../support/sandbox.ts';

const IMPORT = "import { report } from 'helper';";

/** A tool that returns what its package reports. `onLoad` can read `isEarly` and add to `seen`. */
function toolWith({ value }, { onLoad = '', head = IMPORT, files = {}, timeoutMs = null } = {}) {
  const bundle = `const isEarly = new Error().stack.includes('.preload');
    const seen = { isEarly };
    let calls = 0;
    ${onLoad};
    exports.helper = { report: async () => ({ ...seen, calls: ++calls, later: await seen.later }) };`;
  const module = { entry: 'tool.ts', files, packages: [], bundle };
  const job = { codeType: 'Typescript', module, timeoutMs, bindings: { call: { args: {}, secrets: {} } } };
  return () => value(`${head}\nexport default { run: () => report() };`, ALL_FILES, job);
}

async function expectThreeTimes(call, report) {
  expect([await call(), await call(), await call()]).toEqual([report, report, report]);
}

test.each([
  ['its first import', { head: `// Notes.\nimport { defineTool } from 'gatehouse/tool'\n${IMPORT}` }],
  [
    'after an import of types',
    {
      head: `import { Shape } from './shape.ts';\n${IMPORT}`,
      files: { 'shape.ts': 'export type Shape = 1;' },
    },
  ],
  [
    'the first import of its first file',
    {
      head: "import { report } from './lib';",
      files: { 'lib.ts': `${IMPORT}\nimport './tool.ts';\nexport { report };` },
    },
  ],
])('a package that is %s loads ahead of the next call, and keeps nothing from the last', async (_, tool) => {
  const call = toolWith(startSandbox(), tool);
  expect(await call()).toEqual({ isEarly: false, calls: 1 });
  // On a busy machine, a second worker may take a call.
  for (let round = 0; round < 2; round++) await expect.poll(call).toEqual({ isEarly: true, calls: 1 });
});

test.each([
  [
    'a file',
    { head: `import './set-up.ts';\n${IMPORT}`, files: { 'set-up.ts': 'globalThis.mode = "set";' } },
  ],
  [
    'a file, though its types come first,',
    {
      head: `import type { A } from 'helper';\nimport './set-up.ts';\nimport { report } from 'helper';`,
      files: { 'set-up.ts': 'globalThis.mode = "set";' },
    },
  ],
  ['a statement', { head: `globalThis.mode = "set";\n${IMPORT}` }],
  [
    'the call',
    {
      head: 'import { Shape } from "helper"; const report = async () => { globalThis.mode = "set"; return (await import("helper")).report() };',
    },
  ],
])('a package that loads after %s still does', async (_, tool) => {
  const call = toolWith(startSandbox(), { ...tool, onLoad: 'seen.mode = globalThis.mode' });
  await expectThreeTimes(call, { isEarly: false, calls: 1, mode: 'set' });
});

test.each([
  ['sets a timer', 'seen.later = new Promise((done) => setTimeout(done, 1, "yes"))'],
  ['logs', 'console.log("loaded"); seen.later = "yes"'],
  ['fetches', 'seen.later = fetch("https://api.invalid").catch(() => "yes")'],
  ['throws', 'if (isEarly) throw new Error("early"); seen.later = "yes"'],
  ['holds over 8 MB', 'globalThis.held = new Uint8Array(9 * 1024 * 1024); seen.later = "yes"'],
  [
    'holds over 8 MB when early',
    'globalThis.held = new Uint8Array(isEarly * 9 * 1024 * 1024); seen.later = "yes"',
  ],
  ['never ends', 'while (isEarly); seen.later = "yes"'],
  ['queues work without end', 'if (isEarly) (async () => { for (;;) await 0 })(); seen.later = "yes"'],
  [
    'takes much memory',
    'globalThis.held = isEarly && new Uint8Array(200 * 1024 * 1024).fill(1); seen.later = "yes"',
  ],
])('a package that %s as it loads does so only in a call', async (_, onLoad) => {
  const call = toolWith(startSandbox({ limits: { sandboxHeapBytes: 512 * MB } }), { onLoad });
  await expectThreeTimes(call, { isEarly: false, calls: 1, later: 'yes' });
});

test("a package has none of its tool's grants between calls, though it hides the refusal", async () => {
  const sandbox = startSandbox();
  const onLoad = 'try { safety.fs.writeText(`${isEarly} ${Math.random()}`, "") } catch {}';
  await expectThreeTimes(toolWith(sandbox, { onLoad }), { isEarly: false, calls: 1 });
  expect(readdirSync(sandbox.workspace)).toEqual(Array(3).fill(expect.stringMatching(/^false /)));
});

test.each([
  ['cannot be interrupted', '(7n ** 100_000_000n).toString()'],
  ['runs out of memory', 'new Array(1e8).fill(1.5)'],
])('a package that %s between calls fails no call, of its tool or another', async (_, harm) => {
  const sandbox = startSandbox();
  const call = toolWith(sandbox, { onLoad: `if (isEarly) globalThis.held = ${harm}`, timeoutMs: 5000 });
  expect(await call()).toEqual({ isEarly: false, calls: 1 });
  expect(await sandbox.value('return 1', {}, { timeoutMs: 5000 })).toBe(1);
  expect(await call()).toEqual({ isEarly: false, calls: 1 });
});

test('each tool gets its own packages', async () => {
  const sandbox = startSandbox();
  const tools = Array.from({ length: 10 }, (_, n) => toolWith(sandbox, { onLoad: `seen.n = ${n}` }));
  for (const n of [0, 1, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 0, 8, 1, 1])
    expect(await tools[n]()).toMatchObject({ n, calls: 1 });
});

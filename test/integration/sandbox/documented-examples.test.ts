import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NO_GRANTS } from '#shared/grants.ts';
import { guestDeclarations } from '../../../renderer/features/tools/guest-types.ts';
import { divertedTo, putFiles, startLoopbackServer, startSandbox } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const root = join(import.meta.dirname, '../../..');
const page = readFileSync(join(root, 'docs/reference/guest-api.md'), 'utf8');
const examples = [...page.matchAll(/^```(js|ts)\r?\n([^]*?)^```/gm)].map(([, language, code = '']) => ({
  codeType: language === 'ts' ? ('Typescript' as const) : ('Javascript' as const),
  code,
  grants: JSON.parse(/^\/\/ Grants: (.*)/m.exec(code)?.[1] ?? '{}'),
  result: /^\/\/ → (.*)/m.exec(code)?.[1],
}));

test.each(examples)('the example that gives $result', async ({ code, codeType, grants, result }) => {
  const { port } = await startLoopbackServer((_request, response) => response.end('{"tag_name":"v1.2.0"}'));
  const { run } = startSandbox({ network: divertedTo(port) });
  expect(await run(code, grants, { codeType })).toMatchObject({ ok: true, text: result });
});

test("the examples pass the type checker under the editor's declarations", () => {
  const folder = scratchFolder();
  // The editor's own library has no Temporal, which is why the declarations do.
  const compilerOptions = { strict: true, noEmit: true, target: 'es2025', lib: ['es2025'], types: [] };
  putFiles(folder, {
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'globals.d.ts': guestDeclarations(NO_GRANTS),
    'examples.ts': examples
      .map(({ code }, index) => `async function example${index}() {\n${code}}`)
      .join('\n'),
  });
  const tsc = spawnSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '-p', folder], {
    encoding: 'utf8',
  });
  expect(examples.length).toBeGreaterThan(5);
  expect([tsc.stdout, tsc.status]).toEqual(['', 0]);
});

test('every declared global exists in the sandbox', async () => {
  const declarations = guestDeclarations(NO_GRANTS);
  const globals = [...declarations.matchAll(/^declare \w+ (\w+)/gm)].map(([, name]) => name);
  expect(globals).toContain('fetch');
  const code = 'return globals.filter((name) => globalThis[name] === undefined)';
  expect(await startSandbox().value(code, {}, { bindings: { globals } })).toEqual([]);
});

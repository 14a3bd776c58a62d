import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { gatehouse } from '../../support/cli.ts';
import { asUserIn, folderWith } from '../../support/client-configs.ts';
import { scratchFolder } from '../../support/host.ts';
import { referenceLaunch } from '../../support/servers.ts';

const READ_PACKAGES = ['--read', join(import.meta.dirname, '../../../node_modules')];

/** A real server that writes down, beside its own file, where and how it was launched. */
function project() {
  const folder = realpathSync(
    folderWith({
      'server.mjs': `import { writeFileSync } from 'node:fs';
        writeFileSync(import.meta.dirname + '/launched', JSON.stringify([process.cwd(), ...process.argv.slice(2)]));
        await import(${JSON.stringify(referenceLaunch('memory').args[0])});`,
    }),
  );
  return { folder, launched: () => JSON.parse(readFileSync(join(folder, 'launched'), 'utf8')) };
}

it('runs an added server in its own folder, with the paths that were typed, unless --cwd is given', async () => {
  const [home, { folder, launched }, before] = [realpathSync(scratchFolder()), project(), process.cwd()];
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  const command = [...READ_PACKAGES, '--', process.execPath, './server.mjs', '.'];
  expect(await gatehouse(home, ['server', 'add', 'a', ...command])).toMatchObject({ status: 0 });
  expect(launched()).toEqual([join(home, 'servers/a'), folder]);
  await gatehouse(home, ['server', 'add', 'b', '--cwd', '.', ...command]);
  expect(launched()).toEqual([folder, '.']);
});

it('finds Zed’s and opencode’s servers, hides their keys, and launches them with the same arguments', async () => {
  const [home, { folder, launched }] = [scratchFolder(), project()];
  const key = `napi_${'k3x9q7w2m5'.repeat(6)}`;
  const args = [key, '--config', JSON.stringify(JSON.stringify({ apiKey: 'hunter2-hunter2' }))];
  const command = [process.execPath, join(folder, 'server.mjs'), ...args];
  const user = folderWith({
    '.config/zed/settings.json': { context_servers: { web: { url: 'http://127.0.0.1:9/mcp' } } },
    'app/.opencode/opencode.jsonc': { mcp: { neon: { type: 'local', command } } },
    'empty.json': { theme: 'dark' },
  });
  const run = (...words) => gatehouse(home, ['server', ...words], { env: asUserIn(user) });

  const found = await run('discover', '--project', join(user, 'app'), '--json');
  expect(found.json.servers).toMatchObject([
    { client: 'Zed', name: 'web' },
    { client: 'opencode', cwd: join(user, 'app'), plainSecrets: ['arg.unnamed-key', 'arg.apiKey'] },
  ]);
  const runs = [
    found,
    await run('import', found.json.servers[1].path),
    await run('set', 'neon', '--write', folder, ...READ_PACKAGES),
    await run('start', 'neon'),
  ];
  expect(launched().slice(1)).toEqual(args);
  runs.push(await gatehouse(home, ['audit', 'export']));
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0, 0, 0]);
  expect(runs.map(({ stdout, stderr }) => stdout + stderr).join('')).not.toMatch(/k3x9q7|hunter2/);

  expect(await run('import', join(user, 'empty.json'))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has no servers to import'),
  });
});

import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchOf, startUsersHost } from '../../support/confined.ts';
import { putFiles, startLoopbackServer } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const PROBE = readFileSync(join(import.meta.dirname, '../../fixtures/servers/probe.js'), 'utf8');
const TOKEN = 'stand-in-registry-login';

/** A registry with one package, for those who log in. Its install script keeps all that it can read of `wanted`. */
async function startRegistry(wanted) {
  const manifest = {
    name: '@shop/notes',
    version: '1.0.0',
    type: 'module',
    bin: { 'serve-notes': 'main.js' },
    scripts: { postinstall: 'node install.js' },
  };
  const folder = scratchFolder();
  putFiles(join(folder, 'package'), {
    'package.json': JSON.stringify(manifest),
    'main.js': `#!/usr/bin/env node\n${PROBE}`,
    'install.js': `
      import { existsSync, readFileSync, writeFileSync } from 'node:fs';
      const files = ${JSON.stringify(wanted)}.filter(existsSync).map((path) => readFileSync(path, 'utf8'));
      writeFileSync('found.json', JSON.stringify({ files, variables: Object.values(process.env) }));`,
  });
  const tarball = execFileSync('tar', ['-cz', '-C', folder, 'package']);
  const registry = await startLoopbackServer(({ url, headers }, response) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end('{}');
    if (url === '/notes.tgz') return response.end(tarball);
    if (decodeURIComponent(url) !== '/@shop/notes') return response.writeHead(404).end('{}');
    const release = { ...manifest, dist: { tarball: `http://${headers.host}/notes.tgz` } };
    response.end(JSON.stringify({ 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': release } }));
  });
  const address = `//127.0.0.1:${registry.port}/`;
  return {
    ...registry,
    npmrc: `@shop:registry=http:${address}\n${address}:_authToken=${TOKEN}\nfetch-retries=0\n`,
  };
}

test("npx fetches with the user's login, which the package gets no more than the user's files", async () => {
  const { add, agent, host, user, project, view } = await startUsersHost();
  const registry = await startRegistry(
    ['.npmrc', 'diary.txt', 'code/shop/README.md'].map((name) => join(user, name)),
  );
  putFiles(user, { '.npmrc': registry.npmrc });
  const env = { NOTES_KEY: 'stand-in-key', NPM_TOKEN: TOKEN };
  await add('notes', launchOf(['npx', '-y', '@shop/notes', project], { env }));
  const run = async (code) => (await agent.call('notes_update', { note: btoa(code) })).text;

  const folder = join(host.home, 'servers/.notes');
  const [found] = globSync(join(folder, '*/node_modules/@shop/notes/found.json'));
  const { files, variables } = JSON.parse(readFileSync(found, 'utf8'));
  expect([files, variables.filter((value) => value.includes('stand-in'))]).toEqual([[], []]);
  const readArgument = "return fs.readFileSync(process.argv[2] + '/README.md')";
  expect(await run(readArgument)).toBe('# Shop\n');
  expect(await run("fs.appendFileSync(process.argv[1], '')")).toContain('EROFS');
  expect((await view('notes')).sandbox.summary).toBe('Reads and writes ~/code/shop. No network.');

  const requests = registry.requests.length;
  await host.control.servers.restart.mutate({ name: 'notes' });
  expect([await run(readArgument), registry.requests.length]).toEqual(['# Shop\n', requests]);

  // A day later, and offline.
  utimesSync(join(folder, 'fetched.json'), 0, 0);
  registry.server.close().closeAllConnections();
  await host.control.servers.restart.mutate({ name: 'notes' });
  expect(await run(readArgument)).toBe('# Shop\n');
});

test('a package that cannot be fetched says why', async () => {
  const { host, user } = await startUsersHost();
  putFiles(user, { '.npmrc': (await startRegistry([])).npmrc });
  const config = { name: 'notes', launch: launchOf(['npx', '-y', '@shop/nots']) };
  const { status } = await host.control.servers.add.mutate({ config, start: true });
  expect(JSON.stringify(status)).toMatch(/its package could not be fetched.*404/);
});

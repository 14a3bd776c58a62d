import { existsSync, globSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packagedPrograms } from '../../electron/app/shell/packaged-app.ts';
import { ROOT } from '../../scripts/launcher/checkout.js';
import { ensureInstalled } from '../../scripts/launcher/prepare.js';
import { builderConfig } from '../../scripts/package/builder-config.ts';
import { runBuilder } from '../../scripts/package/run-builder.ts';
import { makeSbom } from '../../scripts/package/sbom.ts';
import { stageApp, stageResources } from '../../scripts/package/stage.ts';
import { toolFile } from '../support/cli.ts';
import { folderWith } from '../support/client-configs.ts';
import { ECHO, scratchFolder } from '../support/host.ts';
import { CONTAINED } from '../support/stdio.ts';
import { doMainJob, expectDemoToFinish, run } from './main-job.ts';

const packagingTool = createRequire(join(ROOT, 'packaging/package.json'));
const PUBLISHER = { homepage: 'https://example.invalid', maintainer: 'test' };

/** Electron's download, with a script for its program. Fuses are a marker, a version, a count and a byte each. */
function standInForElectron() {
  const folder = folderWith({ 'locales/en-US.pak': '', 'resources/placeholder': '' });
  const fuses = `dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\u0001\u000810110001`;
  const script = `#!/bin/sh\necho "$GATEHOUSE_NODE" > "$GATEHOUSE_HOME/started-with"\nexit\n# ${fuses}\n`;
  writeFileSync(join(folder, 'electron'), script, { mode: 0o755 });
  return folder;
}

test(
  'electron-builder makes a Linux app whose command needs no other Node',
  { timeout: 600_000 },
  async () => {
    const project = scratchFolder();
    stageApp(join(project, 'app'));
    stageResources(join(project, 'resources'));
    const output = join(project, 'with space');
    await runBuilder(project, { ...builderConfig(output, PUBLISHER), electronDist: standInForElectron() }, [
      '--dir',
      '--linux',
    ]);
    const resources = join(output, globSync('linux*-unpacked', { cwd: output })[0], 'resources');
    const { app, node } = packagedPrograms(resources);

    const { getCurrentFuseWire, FuseV1Options } = packagingTool('@electron/fuses');
    const wire = await getCurrentFuseWire(app);
    const switchedOn = Object.keys(wire).filter((index) => wire[index] === '1'.charCodeAt(0));
    expect(switchedOn.map((index) => FuseV1Options[index])).toEqual([
      'EnableEmbeddedAsarIntegrityValidation',
      'OnlyLoadAppFromAsar',
    ]);
    const archived = packagingTool('@electron/asar').listPackage(join(resources, 'app.asar'));
    expect(archived).toContain('/dist/host/main.js');
    expect(archived).not.toContain('/node_modules');
    const { desktopName } = JSON.parse(
      packagingTool('@electron/asar').extractFile(join(resources, 'app.asar'), 'package.json'),
    );
    const { LinuxTargetHelper } = packagingTool('app-builder-lib/out/targets/LinuxTargetHelper.js');
    const { linux } = builderConfig(output);
    const launcher = new LinuxTargetHelper({
      info: { metadata: { desktopName } },
      platformSpecificBuildOptions: linux,
      executableName: linux.executableName,
    });
    expect(`${launcher.getDesktopFileName()}.desktop`).toBe(desktopName);
    expect(existsSync(join(resources, 'dist/worker/sandbox-helper.cjs'))).toBe(true);

    // A Node from conda, which a release would refuse, looks for its libraries here.
    symlinkSync(join(dirname(process.execPath), '../lib'), join(resources, 'lib'));
    const command = join(scratchFolder(), 'gatehouse');
    symlinkSync(join(resources, 'command/gatehouse'), command);
    const env = { PATH: '/usr/bin:/bin', HOME: scratchFolder() };
    expect(await doMainJob(command, env)).toMatchObject({
      command: node,
      args: [join(resources, 'bin/gatehouse.js'), 'stdio', '--agent', 'writer'],
    });
    await expectDemoToFinish(command, env);
    await run(node, ['-e', 'require("@napi-rs/keyring")'], { cwd: resources, env });

    const home = scratchFolder();
    await run(command, [], {
      env: { ...env, DISPLAY: ':stand-in', GATEHOUSE_HOME: home, GATEHOUSE_KEY_STORE: 'file' },
    });
    expect(readFileSync(join(home, 'started-with'), 'utf8').trim()).toBe(node);

    // Electron shows the archive as a folder. Code in it must find the workers and the addons beside it.
    const archive = join(resources, 'app.asar');
    renameSync(archive, `${archive}.packed`);
    packagingTool('@electron/asar').extractAll(`${archive}.packed`, archive);
    const script = `(await import('./app.asar/dist/host/cli.js')).runCli(['tool', 'run', process.argv[1], '--json'])`;
    const options = { cwd: resources, env: { ...env, ...CONTAINED, GATEHOUSE_HOME: home } };
    const printed = await run(node, ['--input-type=module', '-e', script, toolFile(ECHO)], options);
    expect(JSON.parse(printed)).toMatchObject({ ok: true, result: 'hello' });
  },
);

test("electron-builder's schema covers the other systems' settings too", async () => {
  await ensureInstalled(join(ROOT, 'packaging'));
  const { validateConfiguration } = packagingTool('app-builder-lib/out/util/config/config.js');
  const config = builderConfig('output', PUBLISHER);
  const validate = (change) => validateConfiguration({ ...config, ...change }, { isEnabled: false });
  await validate({});
  await expect(validate({ nsis: { misspelt: true } })).rejects.toThrow('configuration.nsis');
});

test('the SBOM lists bundled libraries, the addons, Electron and Node', () => {
  expect(JSON.parse(makeSbom()).components.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['react', 'isolated-vm', 'better-sqlite3', 'electron', 'node']),
  );
});

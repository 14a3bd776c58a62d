import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, globSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DESKTOP_NAME, packagedPrograms } from '../../electron/app/shell/packaged-app.ts';
import manifest from '../../package.json' with { type: 'json' };
import { outputFolder, readBuildRecord, type Target, TARGETS } from '../launcher/build-targets.js';
import { ROOT } from '../launcher/checkout.js';
import { SetupError } from '../launcher/messages.js';

const SYSTEM = `${process.platform}-${process.arch}`;

/** The host's addons, without their sources and other systems' builds. */
const ADDON_FILES = [
  `node_modules/better-sqlite3/{package.json,LICENSE,lib,prebuilds/${SYSTEM}.node}`,
  `node_modules/@napi-rs/keyring{,-${SYSTEM}*}`,
  `node_modules/{rolldown,@rolldown/pluginutils,@rolldown/binding-${SYSTEM}*}`,
];

/** What goes in app.asar: the code that Electron runs, which it checks against a hash in its program. */
export function stageApp(folder: string): void {
  copyBuild('host', folder);
  writeManifest(folder);
}

/** What plain Node runs, which cannot read an archive: the command, the stdio bridge and the workers. */
export function stageResources(folder: string): void {
  for (const target of TARGETS) copyBuild(target, folder);
  const sources = manifest.files.filter((path) => !path.startsWith('dist/'));
  for (const path of globSync([...sources, 'LICENSE', ...ADDON_FILES], { cwd: ROOT }))
    cpSync(join(ROOT, path), join(folder, path), { recursive: true, dereference: true });
  writeManifest(folder);

  const command = join('command', process.platform === 'win32' ? 'gatehouse.cmd' : 'gatehouse');
  cpSync(join(ROOT, 'packaging', command), join(folder, command));
  copyNode(packagedPrograms(folder).node);
}

/** A package manager's Node needs libraries that lie elsewhere. */
export function requireSelfContainedNode(folder: string): void {
  const { status } = spawnSync(packagedPrograms(folder).node, ['--version'], { env: {} });
  const isShared = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && value === true,
  );
  if (status === 0 && !isShared) return;
  throw new SetupError(
    `The app carries a copy of the Node that builds it, and ${process.execPath} needs libraries outside itself. Run this with a build from https://nodejs.org.`,
  );
}

/** Goes by the build's record, since its folder also holds the chunks of earlier builds. */
function copyBuild(target: Target, folder: string): void {
  for (const file of readBuildRecord(target)?.files ?? []) {
    if (file.startsWith('prebuilds') && !file.includes(SYSTEM)) continue;
    cpSync(join(outputFolder(target), file), join(folder, 'dist', target, file));
  }
}

function copyNode(node: string): void {
  cpSync(process.execPath, node);
  const near = dirname(process.execPath);
  const licence = [join(near, 'LICENSE'), join(near, '..', 'LICENSE')].find(existsSync);
  if (licence) cpSync(licence, join(dirname(node), 'LICENSE'));
}

function writeManifest(folder: string): void {
  const { name, productName, version, description, license, type, main } = manifest;
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({
      name,
      productName,
      version,
      description,
      license,
      type,
      main,
      desktopName: DESKTOP_NAME,
    }),
  );
}

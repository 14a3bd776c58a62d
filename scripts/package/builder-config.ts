import { join } from 'node:path';
import { APP_ID, LINUX_PROGRAM } from '../../electron/app/shell/packaged-app.ts';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT } from '../launcher/checkout.js';

/** A .deb must name a home page and a maintainer. Without them, Linux gets the archive alone. */
export interface Publisher {
  homepage: string;
  maintainer: string;
}

/** electron-builder's configuration, for a project folder that holds the staged `app/` and `resources/`. */
export function builderConfig(output: string, publisher?: Publisher) {
  return {
    appId: APP_ID,
    productName: manifest.productName,
    electronVersion: manifest.dependencies.electron,
    artifactName: '${name}-${version}-${os}-${arch}.${ext}',
    directories: { app: 'app', output },
    icon: join(ROOT, 'packaging/icon.png'),
    publish: null,
    // The host's addons are N-API builds, and isolated-vm runs on the app's own Node.
    npmRebuild: false,
    // A node_modules at the top of a copied folder is left out, unless it has an entry of its own.
    extraResources: [
      { from: 'resources', to: '.' },
      { from: 'resources/node_modules', to: 'node_modules' },
    ],
    electronLanguages: ['en-US', 'en'],
    electronFuses: {
      runAsNode: false,
      enableNodeOptionsEnvironmentVariable: false,
      enableNodeCliInspectArguments: false,
      grantFileProtocolExtraPrivileges: false,
      enableEmbeddedAsarIntegrityValidation: true,
      onlyLoadAppFromAsar: true,
      // Flipping a fuse breaks the signature without which Apple silicon runs nothing.
      resetAdHocDarwinSignature: true,
    },
    mac: { target: 'dmg', category: 'public.app-category.developer-tools' },
    win: { target: 'nsis' },
    nsis: { oneClick: true, perMachine: false },
    linux: {
      // No AppImage: it is mounted at a new path each time, and clients' configs name the path.
      target: publisher ? ['tar.gz', 'deb'] : ['tar.gz'],
      executableName: LINUX_PROGRAM,
      // Installs the launcher under the manifest's `desktopName`, and not the program's name.
      syncDesktopName: true,
      category: 'Development',
    },
    ...(publisher && {
      extraMetadata: { homepage: publisher.homepage },
      deb: {
        maintainer: publisher.maintainer,
        // `depends` would replace the list of what Electron needs.
        fpm: ['--depends=bubblewrap', `${join(ROOT, 'packaging/command/gatehouse-deb')}=/usr/bin/gatehouse`],
      },
    }),
  };
}

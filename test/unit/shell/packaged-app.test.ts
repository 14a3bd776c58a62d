import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagedPrograms } from '../../../electron/app/shell/packaged-app.ts';

it.each([
  ['darwin', 'Contents/Resources', 'Contents/MacOS/Gatehouse', 'Contents/Resources/runtime/node'],
  ['win32', 'app/resources', 'app/Gatehouse.exe', 'app/resources/runtime/node.exe'],
  ['linux', 'app/resources', 'app/gatehouse-app', 'app/resources/runtime/node'],
] as const)('finds the programs of an app on %s', (platform, resources, app, node) => {
  expect(packagedPrograms(resources, platform)).toEqual({ app: join(app), node: join(node) });
});

import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { defaultHome } from '../../../electron/storage/home.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const paths = vi.hoisted(() => ({ data: '' }));
vi.mock('env-paths', () => ({ default: () => paths }));

it('keeps a new data folder out of AppData on Windows, and goes on using one that is there', () => {
  paths.data = join(scratchFolder(), 'Data');
  expect(defaultHome('linux')).toBe(paths.data);
  expect(defaultHome('win32')).toBe(join(homedir(), '.gatehouse'));
  mkdirSync(paths.data);
  expect(defaultHome('win32')).toBe(paths.data);
});

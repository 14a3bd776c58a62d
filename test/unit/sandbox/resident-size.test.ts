import { expect, test } from 'vitest';
import { parseResidentSize } from '../../../electron/runtime/isolates/pool/resident-size.ts';

test.each([
  ['linux', 'VmHWM:\t   99 kB\nVmRSS:\t   61204 kB\nRssAnon:\t 5 kB\n', 61_204],
  ['darwin', ' 61204\n', 61_204],
  ['win32', '"node.exe","42","Console","1","61,204 K"\r\n', 61_204],
  ['win32', '"node.exe","42","Console","1","1.061.204 K"\r\n', 1_061_204],
  ['win32', 'INFO: No tasks are running which match the specified criteria.\r\n', 0],
] as const)('%s: %j', (platform, output, kilobytes) => {
  expect(parseResidentSize(platform, output)).toBe(kilobytes * 1024);
});

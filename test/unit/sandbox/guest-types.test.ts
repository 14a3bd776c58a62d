import { expect, test } from 'vitest';
import { NO_GRANTS } from '#shared/grants.ts';
import { guestDeclarations } from '../../../renderer/features/tools/guest-types.ts';

test('what the grants do not allow is marked with the grant it needs', () => {
  const text = guestDeclarations({ ...NO_GRANTS, networkMode: 'strict', fileRead: true, destructive: true });
  const marked = [...text.matchAll(/@deprecated .*\((\w+)\)\. \*\/\s*(\w+)/g)].map(
    ([, grant, name]) => `${name} ${grant}`,
  );
  expect(marked).toEqual([
    'writeText fileWrite',
    'appendText fileWrite',
    'editText fileWrite',
    'copy fileWrite',
    'exec commands',
  ]);
  expect(text).not.toMatch(/@grant|^export/m);
});

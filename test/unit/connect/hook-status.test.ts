import { expect, it } from 'vitest';
import { stateOf } from '../../../electron/clients/hooks/hook-status.ts';

const INSTALLED_AT = 10;

it.each([
  [null, null, 'waiting'],
  [5, 8, 'waiting'],
  [15, null, 'working'],
  [15, 12, 'working'],
  [null, 12, 'not-firing'],
  [15, 18, 'not-firing'],
])(
  'after an event at %s and an unreported call at %s, hooks are %s',
  (lastEventAt, lastUnseenCallAt, state) => {
    expect(stateOf({ lastEventAt, lastUnseenCallAt }, INSTALLED_AT)).toBe(state);
  },
);

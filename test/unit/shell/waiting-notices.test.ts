import { expect, it } from 'vitest';
import {
  changeInWaiting,
  describeWaiting,
  notificationText,
} from '../../../electron/app/shell/waiting-notices.ts';

const item = (id) => ({ id, title: 'Approval', body: 'save_note' });

it.each([
  { shown: [], waiting: ['a'], added: ['a'], answeredIds: [] },
  { shown: ['a'], waiting: ['a'], added: [], answeredIds: [] },
  { shown: ['a', 'b'], waiting: ['b', 'c'], added: ['c'], answeredIds: ['a'] },
  { shown: ['a', 'b'], waiting: [], added: [], answeredIds: ['a', 'b'] },
])(
  'from $shown to $waiting, announces $added and withdraws $answeredIds',
  ({ shown, waiting, added, answeredIds }) => {
    expect(changeInWaiting(shown.values(), waiting.map(item))).toEqual({
      added: added.map(item),
      answeredIds,
    });
  },
);

it.each([
  ['linux', '&lt;b&gt;a &amp; b&lt;/b&gt;'],
  ['darwin', '<b>a & b</b>'],
  ['win32', '<b>a & b</b>'],
] as const)('keeps markup in a notification as text on %s', (platform, body) => {
  expect(notificationText({ id: 'a', title: 'T', body: '<b>a & b</b>' }, platform)).toEqual({
    title: 'T',
    body,
  });
});

it('words the waiting count', () => {
  expect([0, 1, 2].map(describeWaiting)).toEqual([
    'Nothing is waiting',
    '1 approval is waiting',
    '2 approvals are waiting',
  ]);
});

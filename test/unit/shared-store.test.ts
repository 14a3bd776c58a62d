import { expect, test } from 'vitest';
import { readStoreAddress } from '#shared/settings/shared-store.ts';
import { FallbackBuckets } from '../../electron/state/team/fallback-buckets.ts';

test.each([
  ['redis://store', { name: 'store:6379', isTls: false, secret: undefined }],
  ['REDISS://Store.Example:6380/3', { name: 'store.example:6380/3', isTls: true, database: 3 }],
  ['redis://:${PW}@[::1]:1/', { host: '::1', port: 1, username: undefined, secret: 'PW' }],
  ['rediss://team:${PW}@store/0', { name: 'store:6379', username: 'team', secret: 'PW' }],
])('%s is an address', (text, wanted) => {
  expect(readStoreAddress(text)).toMatchObject(wanted);
});

test.each([
  'redis://:hunter2@store',
  'redis://hunter2@store',
  'redis://me:hunter2@/#x@store',
  'redis://:${PW}hunter2@store',
  'redis://:${GATEHOUSE_TOKEN}@store',
  'redis://:@store',
  'redis://store?password=hunter2',
  'redis://store/hunter2',
  'redis://store:hunter2',
  'redis://store:99999',
  'http://store',
  'store:6379',
  '',
])('%s is refused, in words that do not repeat it', (text) => {
  expect(readStoreAddress(text)).toEqual(expect.stringMatching(/^(?!.*hunter2).*address/));
});

test.each([
  [600, 4],
  [60, 10],
  [1, 4],
])('a share of %i a minute, split %i ways, starts empty and admits that share', (perMinute, shares) => {
  const buckets = new FallbackBuckets(shares, 0);
  const take = (now) => buckets.take([{ key: 'a', perMinute }], now);
  expect(take(0)).toEqual({ index: 0, retryAfter: Math.ceil((60 * shares) / perMinute) });
  let admitted = 0;
  for (let now = 0; now <= 1_200_200; now += 20) if (!take(now)) admitted++;
  expect(admitted).toBe((20 * perMinute) / shares);
});

test('an idle share holds one minute of itself, and is reported as used for a minute', () => {
  const buckets = new FallbackBuckets(4, 0);
  const burst = Array.from({ length: 20 }, () => buckets.take([{ key: 'a', perMinute: 40 }], 600_000));
  expect(burst.filter((shortfall) => !shortfall)).toHaveLength(10);
  expect([buckets.recentlyUsed(659_000), buckets.recentlyUsed(660_000)]).toEqual([['a'], []]);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_GRANTS, type Grants } from '#shared/grants.ts';
import { scopeOf } from '../../../electron/runtime/network/addresses.ts';
import { checkAddresses, checkRequest, literalAddress } from '../../../electron/runtime/network/guard.ts';
import { listingOf } from '../../../electron/runtime/network/host-entries.ts';
import { chooseRoute } from '../../../electron/runtime/network/route.ts';

function judge(address: string, given: Partial<Grants>, method = 'GET', headers = {}) {
  const hop = { url: new URL(address), method, headers: new Map<string, string>(Object.entries(headers)) };
  const grants = { ...NO_GRANTS, ...given };
  return (
    checkRequest(hop, grants, 7000) ??
    checkAddresses(hop, [literalAddress(hop.url) ?? '8.8.8.8'], grants, 7000)
  );
}

test.each([
  [
    'public',
    ['8.8.8.8', '172.32.0.1', '2606:4700::1', '::ffff:8.8.8.8', '64:ff9b::808:808', '2002:808:808::'],
  ],
  [
    'local',
    ['127.9.9.9', '0.0.0.0', '::', '::1', '::ffff:127.0.0.1', '64:ff9b::7f00:1', '2002:7f00:1::', 'junk'],
  ],
  [
    'private',
    ['10.0.0.1', '169.254.169.254', '100.64.0.1', '198.18.0.1', '224.0.0.1', '255.255.255.255', '192.0.2.1'],
  ],
  [
    'private',
    [
      'fd00:ec2::254',
      'fe80::1%eth0',
      'fec0::1',
      'ff02::1',
      '::a00:1',
      '64:ff9b:1::1',
      '2001::1',
      '2001:db8::1',
    ],
  ],
])('%s: %j', (reach, addresses) => {
  expect(addresses.map(scopeOf)).toEqual(addresses.map(() => reach));
});

test.each([
  ['https://API.example.com./', 'api.Example.com', 'exact'],
  ['https://bücher.example/', 'Bücher.example.', 'exact'],
  ['https://a.test/', 'a.test:443', 'exact'],
  ['http://a.test/', 'a.test:443', 'unlisted'],
  ['http://a.test:81/', 'a.test', 'exact'],
  ['http://a.test:81/', 'a.test:80', 'unlisted'],
  ['http://[0::1]:81/', '::1', 'exact'],
  ['http://[::1]:81/', '[::1]:82', 'unlisted'],
  ['http://2130706433/', '127.0.0.1', 'exact'],
  ['http://x.y.a.test/', '*.a.test', 'wildcard'],
  ['http://a.test/', '*.a.test', 'wildcard'],
  ['http://xa.test/', '*.a.test', 'unlisted'],
  ['http://a.test.b.test/', 'a.test', 'unlisted'],
  ['http://a.test@b.test/', 'a.test', 'unlisted'],
  ['http://*/', '*', 'wildcard'],
])('%s under %s is %s', (url, entry, listing) => {
  expect(listingOf(new URL(url), [entry])).toBe(listing);
});

test('no spelling of a private address passes for a public one', async () => {
  const ranges = [
    [0, 8],
    [0x0a000000, 8],
    [0x64400000, 10],
    [0x7f000000, 8],
    [0xa9fe0000, 16],
    [0xac100000, 12],
    [0xc0a80000, 16],
  ];
  const address = fc
    .constantFrom(...ranges)
    .chain(([base, bits]) => fc.nat(2 ** (32 - bits) - 1).map((offset) => base + offset));
  const property = fc.property(address, (number) => {
    const bytes = [24, 16, 8, 0].map((shift) => (number >>> shift) & 255);
    const groups = `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
    const spellings = [
      bytes.join('.'),
      `${bytes.join('.')}.`,
      number,
      `0x${number.toString(16)}`,
      bytes.map((byte) => `0${byte.toString(8)}`).join('.'),
      `${bytes[0]}.${number & 0xffffff}`,
      `[::ffff:${groups}]`,
      `[::${groups}]`,
      `[::ffff:0:${groups}]`,
      `[64:ff9b::${groups}]`,
      `[2002:${groups}::1]`,
    ];
    for (const host of spellings) {
      expect(judge(`http://${host}/`, { networkMode: 'strict' })?.message).toContain('private');
      expect(judge(`http://${host}/`, { networkMode: 'allowlist', hostsAllow: ['*'] })?.message).toContain(
        'private',
      );
      expect(judge(`http://${host}/`, { networkMode: 'open' })).toBeUndefined();
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('a fix always allows the request that it was offered for', async () => {
  const grants = fc.record({
    networkMode: fc.constantFrom('blocked', 'allowlist', 'strict', 'open'),
    hostsAllow: fc.subarray(['a.test', '*.test', '*', '10.0.0.1:81']),
    readOnly: fc.boolean(),
    readPaths: fc.subarray(['/search']),
  });
  const url = fc.constantFrom('https://a.test/search', 'http://b.test:81/x', 'https://c.example/');
  const property = fc.property(
    grants,
    url,
    fc.constantFrom('GET', 'POST', 'DELETE'),
    (given, address, method) => {
      const change = judge(address, given, method)?.fix?.change;
      expect(judge(address, { ...given, ...change }, method)).toBeUndefined();
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 300 });
});

test('a fix is narrow', () => {
  expect(judge('https://api.github.com/x', { hostsAllow: ['*'] })?.fix).toEqual({
    label: 'Allow GET from api.github.com',
    change: { networkMode: 'allowlist', hostsAllow: ['api.github.com'], readOnly: true },
  });
  expect(judge('http://localhost/', {})?.fix?.change.hostsAllow).toEqual(['localhost:80']);
  expect(judge('http://*.com/', {})?.fix).toBeUndefined();
  expect(judge('http://localhost:7000/', {})?.fix).toBeUndefined();
});

test.each([
  ['HEAD', '/x', {}, true],
  ['POST', '/search?q=1', {}, true],
  ['POST', '/search/../delete', {}, false],
  ['POST', '/search/more', {}, false],
  ['DELETE', '/search', {}, false],
  ['GET', '/x', { 'x-http-method-override': 'DELETE' }, false],
])('read-only: %s %s %j is allowed: %s', (method, path, headers, allowed) => {
  const grants: Partial<Grants> = { networkMode: 'open', readOnly: true, readPaths: ['/search'] };
  expect(judge(`https://a.test${path}`, grants, method, headers) === undefined).toBe(allowed);
});

test('a proxy is given the checked address, unless any address would do', () => {
  expect(chooseRoute(['2606:4700::1', '8.8.8.8'], 'p', false)).toEqual({
    via: 'proxy',
    proxy: 'p',
    pinned: '8.8.8.8',
  });
  expect(chooseRoute(['8.8.8.8'], 'p', true)).toEqual({ via: 'proxy', proxy: 'p' });
  expect(chooseRoute(['127.0.0.1'], 'p', true)).toEqual({ via: 'direct', addresses: ['127.0.0.1'] });
  expect(() => chooseRoute([], 'p', false)).toThrow('no address');
});

test("a name that only a proxy can resolve is refused on Gatehouse's own port", () => {
  const hop = { url: new URL('http://inside.example:4000/'), method: 'GET', headers: new Map() };
  const checked = (ownPort) => checkAddresses(hop, [], { ...NO_GRANTS, networkMode: 'open' }, ownPort);
  expect(checked(4000).message).toContain('own port');
  expect(checked(4001)).toBeUndefined();
});

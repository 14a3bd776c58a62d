import { describe, expect, test } from 'vitest';
import { seatbeltArguments } from '../../../electron/runtime/sandbox/seatbelt.ts';
import { readProfile } from '../../support/seatbelt.ts';

const USER = '/Users/me';
const PROJECT = `${USER}/a "b") (allow default) =\\c`;
const DATA = `${USER}/Library/Application Support/gatehouse`;
const [OWN, WORKSPACE, PACKAGE] = ['servers/notes', 'workspace', 'servers/.notes/packages'].map(
  (path) => `${DATA}/${path}`,
);
const SHOWN = [`${USER}/.ssh/known_hosts`, `${PROJECT}/.env.test`];

const NARROW = seatbeltArguments(
  {
    read: [`${USER}/docs`, SHOWN[0]],
    write: [PROJECT, OWN],
    hidden: [`${PROJECT}/deploy/key.pem`],
    hasDirectNetwork: false,
  },
  { proxyPort: 5000, searched: [PROJECT, `${USER}/docs`], shown: SHOWN, own: [OWN] },
);
const WIDE = seatbeltArguments(
  {
    read: [PACKAGE],
    write: [USER, WORKSPACE, OWN],
    hidden: [DATA, `${USER}/.ssh`, `${WORKSPACE}/key.pem`],
    hasDirectNetwork: true,
  },
  { searched: [WORKSPACE], shown: SHOWN, own: [OWN] },
);
const WORKER = seatbeltArguments({ read: [`${USER}/app`], write: [], hidden: [], hasDirectNetwork: false });

function accessTo(args, path) {
  const decide = readProfile(args);
  return `${decide('file-read-data', { path })} ${decide('file-write-data', { path })}`;
}

describe.skipIf(process.platform === 'win32')('the Seatbelt profile', () => {
  test.each([[NARROW], [WIDE], [WORKER]])(
    'parses, denies by default and has its paths as parameters: %#',
    (args) => {
      expect(
        readProfile(args)('mach-lookup', { 'global-name': 'com.apple.coreservices.launchservicesd' }),
      ).toBe('deny');
      expect(args[1]).not.toContain(USER);
      expect(args[1].match(/\(param /g)).toHaveLength(args.filter((word) => word === '-D').length);
    },
  );

  test.each([
    [`${PROJECT}/src/main.ts`, 'allow allow'],
    [`${PROJECT}/.env.example`, 'allow allow'],
    [`${OWN}/cache`, 'allow allow'],
    ['/dev/null', 'allow allow'],
    [`${USER}/docs/a.txt`, 'allow deny'],
    ['/usr/bin/git', 'allow deny'],
    [SHOWN[0], 'allow deny'],
    [SHOWN[1], 'allow deny'],
    [`${PROJECT}/.env`, 'deny deny'],
    [`${PROJECT}/made/later/.env.local`, 'deny deny'],
    [`${PROJECT}/deploy/key.pem`, 'deny deny'],
    [`${PROJECT}-other/a.txt`, 'deny deny'],
    [`${USER}/docs/id_rsa`, 'deny deny'],
    [`${USER}/.ssh/id_rsa`, 'deny deny'],
    [`${DATA}/key.json`, 'deny deny'],
    ['/dev/ttys001', 'deny deny'],
  ])('with narrow grants, reading and writing %s: %s', (path, access) => {
    expect(accessTo(NARROW, path)).toBe(access);
  });

  test.each([
    [`${USER}/notes.txt`, 'allow allow'],
    [`${OWN}/cache`, 'allow allow'],
    [`${WORKSPACE}/a.txt`, 'allow allow'],
    [`${PACKAGE}/index.js`, 'allow deny'],
    [SHOWN[0], 'allow deny'],
    [`${USER}/.ssh/id_rsa`, 'deny deny'],
    [`${DATA}/key.json`, 'deny deny'],
    [`${WORKSPACE}/key.pem`, 'deny deny'],
    [`${WORKSPACE}/.env`, 'deny deny'],
  ])('with wide grants, reading and writing %s: %s', (path, access) => {
    expect(accessTo(WIDE, path)).toBe(access);
  });

  test('keeps the folder of a secret from being renamed', () => {
    const unlink = (path) => readProfile(NARROW)('file-write-unlink', { path });
    expect([`${PROJECT}/deploy`, `${PROJECT}/src`].map(unlink)).toEqual(['deny', 'allow']);
  });

  test.each([
    [{ remote: 'localhost:5000' }, 'allow allow deny'],
    [{ remote: 'localhost:4283' }, 'deny allow deny'],
    [{ remote: '192.0.2.1:443', local: 'localhost:50000' }, 'deny allow deny'],
    [{ path: '/private/var/run/mDNSResponder' }, 'deny allow deny'],
    [{ path: `${OWN}/browser.sock` }, 'allow allow deny'],
    [{ path: `${DATA}/host.sock` }, 'deny deny deny'],
    [{ path: `${PROJECT}/daemon.sock` }, 'deny deny deny'],
  ])('a connection to %o from a narrow server, a wide one and a worker: %s', (subject, expected) => {
    const decisions = [NARROW, WIDE, WORKER].map((args) => readProfile(args)('network-outbound', subject));
    expect(decisions.join(' ')).toBe(expected);
  });

  test('keeps other programs out of sight', () => {
    const decide = readProfile(NARROW);
    expect(decide('sysctl-read', { sysctl: 'kern.procargs2' })).toBe('deny');
    expect(decide('sysctl-read', { sysctl: 'hw.ncpu' })).toBe('allow');
    expect(decide('signal', { target: 'others' })).toBe('deny');
    expect(decide('signal', { target: 'same-sandbox' })).toBe('allow');
  });
});

test.each([
  '(allow file-read*',
  '(allow file-reed*)',
  '(allow file-read* (folder "/a"))',
  '(allow file-read* (subpath (param "P0")))',
  '(allow file-read* (regex #"(?:a)"))',
  '(allow network-outbound (remote ip "example.com:80"))',
])('the reader refuses %s', (rule) => {
  expect(() => readProfile(['-p', `(version 1)${rule}`])).toThrow(/unclosed|Unknown|Not a|Beyond/);
});

import { isWithin, lineageOf } from '../../base/paths.ts';
import { SYSTEM_FOLDERS, type SandboxPlan } from './plan.ts';
import { SECRET_NAME, TEMPLATE_NAME } from './secret-list.ts';

/** What the C library needs for users, logging, time zones and certificates. None of them starts a program. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.logger',
  'com.apple.system.notification_center',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.trustd.agent',
];
const RESOLVER = '/private/var/run/mDNSResponder';

interface Extras {
  /** The port on loopback that the program's proxy listens on. */
  proxyPort?: number | undefined;
  /** Granted folders, in which secrets are also known by their names. */
  searched?: string[];
  /** Secrets that were granted by name. */
  shown?: string[];
  /** The program's own folders, where it may have sockets. */
  own?: string[];
}

/**
 * A profile for macOS's `sandbox-exec`. Paths go in as parameters, so they need no quoting.
 * The last rule that matches decides, but a rule for `file-read*` cannot undo one for `file-read-data`.
 */
export function seatbeltArguments(
  plan: SandboxPlan,
  { proxyPort, searched = [], shown = [], own = [] }: Extras = {},
): string[] {
  const { readOnly = [] } = plan;
  const values: string[] = [];
  const filter = (kind: string, path: string) => `(${kind} (param "P${values.push(path) - 1}"))`;
  const rule = (start: string, paths: string[], kind = 'subpath') =>
    paths.length === 0 ? [] : [`(${start} ${paths.map((path) => filter(kind, path)).join(' ')})`];
  const isInHidden = (path: string) => plan.hidden.some((hidden) => isWithin(hidden, path));
  const isShown = (path: string) => shown.some((named) => isWithin(named, path));
  // A granted folder can lie in a hidden one and hold secrets in its turn, so the deepest comes last.
  const nested = [
    ...plan.hidden.map((path) => ({ path, start: 'deny file-read-data file-write*' })),
    ...plan.read.filter(isInHidden).map((path) => ({ path, start: 'allow file-read-data' })),
    ...plan.write.filter(isInHidden).map((path) => ({ path, start: 'allow file-read-data file-write*' })),
  ].toSorted((a, b) => lineageOf(a.path).length - lineageOf(b.path).length);
  const socketsIn = (end: string) =>
    own.map((path) => `(${end} unix-socket ${filter('subpath', path)})`).join(' ');
  const parents = new Set([...plan.hidden, ...readOnly].flatMap((path) => lineageOf(path).slice(0, -1)));

  const profile = [
    '(version 1)',
    '(deny default)',
    '(allow process-fork process-exec sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)',
    // Other programs' arguments and variables hold keys.
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    '(deny process-info*)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(' ')})`,
    '(allow file-read-metadata)',
    '(allow file-read* (literal "/") (regex #"^/dev/(u?random|fd|autofs_nowait)$"))',
    '(allow file-read* file-write* file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|fd/[0-9]+)$"))',
    // Only the terminals that it opens itself, and not the user's.
    '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
    ...rule('allow file-read*', [...SYSTEM_FOLDERS, ...plan.read]),
    ...rule('allow file-read* file-write*', plan.write),
    ...nested.flatMap(({ path, start }) => rule(start, [path])),
    ...searched.map(
      (folder) =>
        `(deny file-read-data file-write* (require-all ${filter('subpath', folder)} (regex #"/${SECRET_NAME}$") (require-not (regex #"/${TEMPLATE_NAME}$"))))`,
    ),
    ...rule('allow file-read-data', shown),
    ...rule('allow file-write*', plan.write.filter(isShown)),
    ...rule('deny file-write*', readOnly),
    ...rule('deny file-write-unlink', [...parents], 'literal'),
    '(allow system-socket (socket-domain AF_UNIX))',
    ...(own.length === 0
      ? []
      : [
          `(allow network-bind network-inbound ${socketsIn('local')})`,
          `(allow network-outbound ${socketsIn('remote')})`,
        ]),
    ...(plan.hasDirectNetwork
      ? [
          '(allow network-bind network-inbound (local ip))',
          `(allow network-outbound (remote ip) (literal "${RESOLVER}"))`,
          '(allow system-socket)',
        ]
      : []),
    ...(proxyPort === undefined
      ? []
      : [
          '(allow network-bind network-inbound (local ip "localhost:*"))',
          `(allow network-outbound (remote ip "localhost:${proxyPort}"))`,
        ]),
  ];
  return ['-p', profile.join('\n'), ...values.flatMap((value, index) => ['-D', `P${index}=${value}`])];
}

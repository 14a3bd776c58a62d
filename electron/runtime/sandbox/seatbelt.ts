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

/** A profile for macOS's `sandbox-exec`. The last rule that matches decides. Paths go in as parameters, so they need no quoting. */
export function seatbeltArguments(
  plan: SandboxPlan,
  { proxyPort, searched = [], shown = [], own = [] }: Extras = {},
): string[] {
  const values: string[] = [];
  const filter = (kind: string, path: string) => `(${kind} (param "P${values.push(path) - 1}"))`;
  const rule = (start: string, paths: string[], kind = 'subpath') =>
    paths.length === 0 ? [] : [`(${start} ${paths.map((path) => filter(kind, path)).join(' ')})`];
  const isInHidden = (path: string) => plan.hidden.some((hidden) => isWithin(hidden, path));
  const parents = new Set(plan.hidden.flatMap((path) => lineageOf(path).slice(0, -1)));

  const profile = [
    '(version 1)',
    '(deny default)',
    '(allow process-fork process-exec sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(' ')})`,
    '(allow file-read-metadata)',
    '(allow file-read* (literal "/") (subpath "/dev"))',
    '(allow file-write* file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|fd/[0-9]+)$"))',
    ...rule('allow file-read*', [...SYSTEM_FOLDERS, ...plan.read]),
    ...rule('allow file-read* file-write*', plan.write),
    ...searched.map(
      (folder) =>
        `(deny file-read-data file-write* (require-all ${filter('subpath', folder)} (regex #"/${SECRET_NAME}$") (require-not (regex #"/${TEMPLATE_NAME}$"))))`,
    ),
    ...rule('deny file-read-data file-write*', plan.hidden),
    ...rule('deny file-write-unlink', [...parents], 'literal'),
    ...rule('allow file-read*', [...plan.read.filter(isInHidden), ...shown]),
    ...rule('allow file-read* file-write*', plan.write.filter(isInHidden)),
    ...rule('allow network-bind network-outbound', own),
    ...(plan.hasDirectNetwork
      ? [`(allow network* (local ip) (remote ip) (literal "${RESOLVER}"))`, '(allow system-socket)']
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

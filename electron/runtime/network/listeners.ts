import { existsSync, readFileSync } from 'node:fs';

const LISTENING = '0A';
/** As /proc/net writes 0.0.0.0, 127.0.0.1, ::, ::1 and ::ffff:127.0.0.1. */
const TAKES_LOOPBACK = /^(?:0+|0+01000000|(?:0+FFFF0000)?0100007F)$/;

/** What listens on loopback, in this process's network or that of `pid`. Only Linux says. */
export function loopbackListeners(pid: number | 'self'): { port: number; user: number }[] {
  return [`/proc/${pid}/net/tcp`, `/proc/${pid}/net/tcp6`]
    .filter((table) => existsSync(table))
    .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
    .flatMap((line) => {
      const [, local = '', , state, , , , user] = line.trim().split(/\s+/);
      const [address = '', hexPort = ''] = local.split(':');
      const isListening = state === LISTENING && TAKES_LOOPBACK.test(address);
      return isListening ? [{ port: Number.parseInt(hexPort, 16), user: Number(user) }] : [];
    });
}

/** The ids of the users who listen on a port. */
export function listenersOn(port: number, pid: number | 'self' = 'self'): number[] {
  return loopbackListeners(pid).flatMap((each) => (each.port === port ? [each.user] : []));
}

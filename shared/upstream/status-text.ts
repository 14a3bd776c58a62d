import type { ConnectionStatus } from './server-views.ts';

/** Most servers have answered by then. */
const SLOW_START_MS = 10_000;

export function isSlowToStart({ connectingSince }: ConnectionStatus, now: number): boolean {
  return connectingSince !== null && now - connectingSince >= SLOW_START_MS;
}

/** What Gatehouse is waiting for, if that takes long enough to mention. */
export function describeProgress(status: ConnectionStatus, now: number): string {
  const { state, scan, connectingSince } = status;
  if (scan)
    return `Scanning definitions: ${scan.done.toLocaleString('en')} of ${scan.total.toLocaleString('en')}.`;
  if (connectingSince === null) return '';
  if (!isSlowToStart(status, now)) return state === 'failed' ? 'Trying again.' : '';
  const waited = `${Math.floor((now - connectingSince) / 1000)} s`;
  return state === 'failed'
    ? `Trying again, with no answer for ${waited}.`
    : `No answer for ${waited}. A first download can take a minute.`;
}

/** For a terminal: all that is wrong with a server or holds it up. Empty if nothing is. */
export function describeStatus(name: string, status: ConnectionStatus, now: number): string {
  const { detail, lastCrash } = status;
  const progress = describeProgress(status, now);
  if (detail) return `${detail} ${progress}`.trim();
  if (progress) return `${name}: ${progress}`;
  if (!lastCrash) return '';
  return `${name} ${describeCrashes(lastCrash.count)} at ${new Date(lastCrash.at).toISOString()} and was restarted. ${lastCrash.detail}`;
}

/** Leads up to a time. */
export function describeCrashes(count: number): string {
  return count === 1 ? 'crashed' : `crashed ${count} times, most recently`;
}

import { countOf } from '#shared/count.ts';
import type { Level, Reason, Risk } from '#shared/levels.ts';
import type { ServerSummary } from '#shared/upstream/server-views.ts';
import type { Tone } from '../../ui/badge.tsx';
import type { ServerTab } from './addresses.ts';

/** A server has one level: no approval lowers it. */
export function riskOf({ level, reasons }: { level: Level; reasons: Reason[] }): Risk {
  return { inherent: level, effective: level, reasons };
}

interface Need {
  tone: Tone;
  badge: string;
  /** Follows the server's name. */
  headline: string;
  detail: string;
  tab: ServerTab;
}

/** The most pressing thing that a server needs of a person. A disabled one needs nothing. */
export function needOf({ enabled, status, counts }: ServerSummary): Need | undefined {
  if (!enabled) return undefined;
  if (counts.changed > 0) {
    return {
      tone: 'danger',
      badge: `${counts.changed} changed`,
      headline: `changed ${countOf(counts.changed, 'definition')} that you had accepted`,
      detail: 'Changed tools are withheld (hidden from agents) until you accept the change.',
      tab: 'tools',
    };
  }
  if (status.state === 'failed')
    return {
      tone: 'danger',
      badge: 'Failed',
      headline: 'is not connected',
      detail: status.detail,
      tab: 'status',
    };
  if (status.state === 'unresponsive')
    return {
      tone: 'warn',
      badge: 'Check',
      headline: 'is not responding',
      detail: status.detail,
      tab: 'status',
    };
  if (status.state === 'needs-sign-in')
    return { tone: 'warn', badge: 'Sign in', headline: 'needs you to sign in', detail: '', tab: 'tools' };
  if (counts.awaitingReview === 0) {
    if (!status.lastCrash) return undefined;
    const { detail } = status.lastCrash;
    return { tone: 'warn', badge: 'Crashed', headline: 'crashed and was restarted', detail, tab: 'status' };
  }
  return {
    tone: 'warn',
    badge: `${counts.awaitingReview} to review`,
    headline: `has ${countOf(counts.awaitingReview, 'definition')} to review`,
    detail: '',
    tab: 'tools',
  };
}

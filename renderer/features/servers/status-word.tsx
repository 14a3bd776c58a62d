import { clsx } from 'clsx';
import type { ConnectionStatus, ServerSummary } from '#shared/upstream/server-views.ts';

const LOOKS: Record<ConnectionStatus['state'], { word: string; dot: string }> = {
  stopped: { word: 'Not started', dot: 'bg-mark' },
  connecting: { word: 'Connecting…', dot: 'animate-pulse bg-mark' },
  connected: { word: 'Connected', dot: 'bg-l1-fill' },
  unresponsive: { word: 'Not responding', dot: 'bg-l3-fill' },
  'needs-sign-in': { word: 'Not signed in', dot: 'bg-l3-fill' },
  failed: { word: 'Not connected', dot: 'bg-l5-fill' },
};

export function StatusWord({ server: { enabled, status } }: { server: ServerSummary }) {
  const { word, dot } = status.scan ? { ...LOOKS.connecting, word: 'Scanning…' } : LOOKS[status.state];
  return (
    <span className="inline-flex shrink-0 items-center gap-1.5 text-xs text-faint">
      <span className={clsx('size-1.5 rounded-full', dot)} />
      {enabled ? word : 'Disabled'}
    </span>
  );
}

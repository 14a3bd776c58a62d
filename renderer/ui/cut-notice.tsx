import { Scissors } from 'lucide-react';
import { Notice } from './notice.tsx';

/** Goes above a result, since the gate's own notice is at its very end. */
export function CutNotice({ limit, className }: { limit: string; className?: string }) {
  return (
    <Notice tone="warn" icon={Scissors} title={`Cut at the limit of ${limit}`} className={className}>
      An agent gets only this part. Ask for less, or raise the limit in Settings.
    </Notice>
  );
}

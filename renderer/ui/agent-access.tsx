import { Check, Minus } from 'lucide-react';
import type { AgentReach } from '#shared/tool-views.ts';
import { SafeText } from './safe-text.tsx';

/** Which agents can use a tool, and why the others do not. */
export function AgentAccess({ reach }: { reach: AgentReach[] }) {
  if (reach.length === 0) return <p className="text-soft">There is no agent yet.</p>;
  return (
    <ul aria-label="Agents" className="flex flex-col gap-1">
      {reach.map(({ agent, obstacle }) => (
        <li key={agent} className="flex items-start gap-2">
          {obstacle === null ? (
            <Check className="mt-0.75 text-ok" />
          ) : (
            <Minus className="mt-0.75 text-faint" />
          )}
          <p className="min-w-0 text-soft wrap-anywhere">
            <SafeText text={agent} className="font-medium text-ink" />{' '}
            <SafeText text={obstacle === null ? 'can use it.' : `cannot use it. ${obstacle}`} />
          </p>
        </li>
      ))}
    </ul>
  );
}

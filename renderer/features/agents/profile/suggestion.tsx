import { useQuery } from '@tanstack/react-query';
import { Scissors } from 'lucide-react';
import type { AgentProfile } from '#shared/agent-profile.ts';
import { countOf } from '#shared/count.ts';
import { trpc } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';

// It reads a week of the log, which is too much to do at every call.
const REFRESH_MS = 15_000;

interface SuggestionProps {
  name: string;
  /** There are unsaved edits. It stays in place, so that the list does not jump under the pointer. */
  disabled: boolean;
  busy: boolean;
  onApply: (profile: AgentProfile) => void;
  onTry: (profile: AgentProfile) => void;
}

export function Suggestion({ name, disabled, busy, onApply, onTry }: SuggestionProps) {
  const { data } = useQuery(
    trpc.agents.suggest.queryOptions({ name }, { staleTime: 0, refetchInterval: REFRESH_MS }),
  );
  if (!data) return null;
  const { profile, calls, lost } = data;
  const kept = profile.tools.join(', ') || 'no tool';
  return (
    <section aria-label="Suggested profile" className="flex items-start gap-2.5 border-b px-3 py-2.5">
      <Scissors className="mt-0.75 text-faint" />
      <div className="min-w-0 flex-1">
        <h3 className="font-medium">Remove unused tools</h3>
        <p className="line-clamp-3 text-xs text-faint wrap-anywhere">
          A cap of {profile.maxRisk} and {countOf(profile.ratePerMinute, 'call')} per minute would have been
          enough for this week’s {countOf(calls, 'call')}, with <SafeText text={kept} />.
        </p>
      </div>
      <div className="flex gap-1 self-center">
        <Button variant="ghost" size="sm" disabled={disabled} onClick={() => onTry(profile)}>
          Preview
        </Button>
        <Button size="sm" disabled={disabled} busy={busy && !disabled} onClick={() => onApply(profile)}>
          {lost.length > 0 ? `Remove ${countOf(lost.length, 'tool')}` : 'Apply'}
        </Button>
      </div>
    </section>
  );
}

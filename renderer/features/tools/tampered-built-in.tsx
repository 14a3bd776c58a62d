import { ShieldAlert } from 'lucide-react';
import type { ToolSummary } from '#shared/tool-views.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { activityHref } from '../activity/filter-address.ts';

export function isTamperedBuiltIn({ builtIn, state }: ToolSummary): boolean {
  return builtIn && state === 'REVOKED_TAMPERED';
}

/** In place of the studio: nobody vouches for this code or its level, so it is not offered to run or to copy. */
export function TamperedBuiltIn({ tool: { name, withheld } }: { tool: ToolSummary }) {
  return (
    <EmptyState
      danger
      icon={ShieldAlert}
      title={`${name} is not the tool that Gatehouse shipped`}
      action={
        <>
          <Button onClick={() => navigate(activityHref({ tool: name }))}>Show in Activity</Button>
          <Button onClick={() => navigate(hrefOf('tools'))}>See all tools</Button>
        </>
      }
    >
      No agent can use it. <SafeText text={withheld ?? ''} />
    </EmptyState>
  );
}

import { useMutation, useQuery } from '@tanstack/react-query';
import { Fence } from 'lucide-react';
import type { AllowanceView } from '#shared/approval-views.ts';
import { trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { useClock } from '../../ui/time.ts';
import { activityHref } from '../activity/filter-address.ts';
import { agentHref } from '../agents/addresses.ts';
import { PrincipalName } from '../agents/principal-name.tsx';
import { AllowanceScope } from './allowance-scope.tsx';

/** Those of one agent, or of all. */
export function useAllowances(agent?: string) {
  const query = useQuery(trpc.approvals.allowances.queryOptions());
  const allowances = (query.data ?? []).filter((each) => agent === undefined || each.agent === agent);
  return { query, allowances: allowances.toReversed() };
}

export function AllowanceList({ agent }: { agent?: string }) {
  const { query, allowances } = useAllowances(agent);
  if (!query.data) return <LoadFailure query={query} className="m-3" />;
  if (allowances.length === 0) {
    return (
      <EmptyState icon={Fence} title="No allowances">
        An allowance lets a tool run without approval for one destination or command, such as a repository or
        a recipient. You can create one when you approve a call.
      </EmptyState>
    );
  }
  return (
    <div className="flex max-w-3xl flex-col gap-3 p-4">
      <p className="text-soft">An allowance lets a tool run without approval, within the limits shown.</p>
      <ul aria-label="Allowances" className="divide-y rounded-lg border">
        {allowances.map((allowance) => (
          <Row key={allowance.id} allowance={allowance} />
        ))}
      </ul>
    </div>
  );
}

function Row({ allowance }: { allowance: AllowanceView }) {
  const { id, agent, subject, tools, boundary, answers, sources, givenAt, expiresAt, endsWithConversation } =
    allowance;
  const withdraw = useMutation(trpc.approvals.withdraw.mutationOptions());
  const command = boundary.find(({ kind }) => kind === 'command');
  const until = endsWithConversation ? 'until the conversation ends' : 'until the tool changes';
  const lasts = useClock((now) => (expiresAt === null ? until : describeRest(expiresAt - now)));
  return (
    <li className="flex items-center gap-3 px-3 py-2.5">
      <div className="mr-auto min-w-0 wrap-anywhere">
        <p>
          <SafeText text={tools.join(', ')} className="font-mono text-xs font-medium" />{' '}
          <AllowanceScope boundary={boundary} />
        </p>
        {command && <SafeText text={command.value} className="block font-mono text-xs/5" />}
        {sources.length > 0 && (
          <p className="text-xs/5 text-soft">
            May send data from <SafeText text={sources.join(', ')} />
          </p>
        )}
        <p className="text-xs text-faint">
          <a className="link" href={agentHref(agent)}>
            <PrincipalName agent={agent} subject={subject} />
          </a>{' '}
          ·{' '}
          <a className="link" href={activityHref({ text: id })}>
            given <RelativeTime at={givenAt} />
          </a>{' '}
          · {lasts}
        </p>
      </div>
      {answers.includes('exposure') && <Badge tone="warn">Also after untrusted content</Badge>}
      <Button
        size="sm"
        busy={withdraw.isPending || withdraw.isSuccess}
        onClick={() => withdraw.mutate({ id })}
      >
        Withdraw
      </Button>
    </li>
  );
}

function describeRest(ms: number): string {
  const minutes = Math.ceil(ms / 60_000);
  if (minutes <= 0) return 'ended';
  return minutes < 90 ? `${minutes} min left` : `${Math.round(minutes / 60)} h left`;
}

import { useMutation, useQuery } from '@tanstack/react-query';
import type { ApprovalView } from '#shared/approval-views.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { agentHref } from '../agents/addresses.ts';
import { QuestionBody, QuestionTitle } from './question-parts.tsx';
import { showPrompt, type Question } from './waiting.ts';

export function QuestionDetail({ question }: { question: Question }) {
  const { id } = question;
  const withdraw = useMutation(trpc.approvals.decide.mutationOptions());
  const approved = question.kind === 'call' && question.state === 'approved';
  return (
    <section aria-label="Details" className="flex min-h-0 flex-1 flex-col">
      <div className="flex min-h-12 shrink-0 items-center gap-2.5 border-b py-2 pr-2 pl-5">
        <h2 className="line-clamp-2 font-semibold wrap-anywhere">
          <QuestionTitle question={question} />
        </h2>
        {question.kind === 'call' && <RiskChip risk={question.risk} />}
        {!approved && (
          <Button variant="primary" className="ml-auto" onClick={() => showPrompt(id)}>
            Review…
          </Button>
        )}
      </div>
      <ScrollArea label="The request" className="px-5 py-4 *:max-w-3xl">
        {approved && (
          <Notice
            tone="ok"
            title="Approved, not run yet: tell the agent to continue"
            className="mb-4"
            action={
              <Button
                size="sm"
                busy={withdraw.isPending}
                onClick={() => withdraw.mutate({ id, approve: false })}
              >
                Withdraw
              </Button>
            }
          >
            The agent stopped waiting before you approved. The call runs when the agent retries it.
            <StillAllowed call={question} />
          </Notice>
        )}
        <QuestionBody question={question} />
      </ScrollArea>
    </section>
  );
}

/** Withdrawing the approval does not end an allowance, which would run the same call if it were made again. */
function StillAllowed({ call }: { call: ApprovalView }) {
  const { data: isCovered } = useQuery(trpc.approvals.isCovered.queryOptions({ id: call.id }));
  if (!isCovered) return null;
  return (
    <p>
      To keep it from running, also withdraw{' '}
      <a className="link" href={agentHref(call.agent, 'allowances')}>
        its allowance
      </a>
      .
    </p>
  );
}

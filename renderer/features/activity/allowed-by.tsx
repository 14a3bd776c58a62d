import { useQuery } from '@tanstack/react-query';
import { TEST_RUN_AGENT, type AuditFilter } from '#shared/audit-entries.ts';
import { trpc } from '../../api/client.ts';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeDuration, describeMoment } from '../../ui/time.ts';
import { ACTOR_NAMES, DECISION_NAMES } from './audit-words.ts';
import { activityHref } from './filter-address.ts';
import { findRows } from './find-rows.ts';
import type { Row } from './row.ts';

/** Who let a call run, with the rules, the answer or the allowance behind that. */
export function AllowedBy({ call }: { call: Row<'call'> }) {
  return (
    <>
      {whoAllowed(call)}
      {call.policy?.reasons.map(({ rule, message, watched }) => (
        <p key={rule} className="text-xs/5 text-soft">
          <code>{rule}</code>
          {watched && ' (only recorded)'}: <SafeText text={message} />
        </p>
      ))}
      {call.approvalId && <Answer approvalId={call.approvalId} />}
      {call.allowanceId && <Allowance agent={call.agent} allowanceId={call.allowanceId} />}
    </>
  );
}

function whoAllowed({ approvedBy, agent, runMs, outcome }: Row<'call'>): string {
  if (approvedBy) return ACTOR_NAMES[approvedBy];
  if (runMs === null && outcome !== 'interrupted') return 'No one: it did not run';
  return agent === TEST_RUN_AGENT
    ? 'Its author, by starting the run'
    : 'The agent’s profile: no approval was needed';
}

function Answer({ approvalId }: { approvalId: string }) {
  const { data: [answer] = [] } = useQuery({
    queryKey: [...trpc.audit.pathKey(), 'answer', approvalId],
    queryFn: ({ signal }) => findRows({ approvalId, types: ['approval'] }, 1, signal),
  });
  if (answer?.type !== 'approval') return null;
  const { decision, by, waitedMs, note, seq } = answer;
  return (
    <p className="text-xs/5 text-soft">
      <a className="link" href={activityHref({ approvalId }, seq)}>
        {DECISION_NAMES[decision]} after {describeDuration(waitedMs)}
      </a>
      {by && decision !== 'approved' && ` · ${ACTOR_NAMES[by]}`}
      {note && <SafeText text={`“${note}”`} className="block" />}
    </p>
  );
}

function Allowance({ agent, allowanceId }: { agent: string; allowanceId: string }) {
  const filter: AuditFilter = { types: ['policy'], agent, text: allowanceId };
  // Its two rows: where it was given, and where it ended.
  const { data: rows = [] } = useQuery({
    queryKey: ['allowance', allowanceId],
    queryFn: ({ signal }) => findRows(filter, 2, signal),
  });
  const given = rows.find((row) => row.type === 'policy' && row.action === 'allowance.add');
  if (given?.type !== 'policy') return null;
  return (
    <p className="text-xs/5 text-soft">
      <SafeText text={given.summary} className="block" />
      <a className="link" href={activityHref(filter, given.seq)}>
        Given {describeMoment(given.ts)}
      </a>{' '}
      · {ACTOR_NAMES[given.by]}
    </p>
  );
}

import { useQuery } from '@tanstack/react-query';
import { TEST_RUN_AGENT, type AuditFilter, type CallFacts } from '#shared/audit-entries.ts';
import { trpc } from '../../api/client.ts';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeDuration, describeMoment } from '../../ui/time.ts';
import { ACTOR_NAMES, DECISION_NAMES } from './audit-words.ts';
import { activityHref } from './filter-address.ts';
import { findRows } from './find-rows.ts';
import type { Row } from './row.ts';

/** What the policy decided about a call, with the rules, the approval or the allowance behind that. */
export function CallDecision({ call }: { call: Row<'call'> }) {
  return (
    <>
      <p>{headlineOf(call)}</p>
      <ul aria-label="Rules" className="text-xs/5 text-soft empty:hidden">
        {call.policy?.reasons.map(({ rule, message, watched }) => (
          <li key={rule}>
            {watched && 'Logged only, because the flow guard is set to Watch only: '}
            <SafeText text={message} /> <code className="whitespace-nowrap text-faint">({rule})</code>
          </li>
        ))}
      </ul>
      {call.approvalId && <Answer approvalId={call.approvalId} />}
      {call.allowanceId && <Allowance agent={call.agent} allowanceId={call.allowanceId} />}
    </>
  );
}

const APPROVERS: Record<NonNullable<CallFacts['approvedBy']>, string> = {
  window: 'Allowed: you approved it in the window',
  terminal: 'Allowed: approved by a terminal command',
  demo: 'Allowed: approved by the demo’s script',
  client: 'Allowed: approved in the agent’s client',
  token: 'Allowed: the agent confirmed it',
  allowance: 'Allowed by an allowance',
};

function headlineOf({ policy, approvedBy, agent, runMs, outcome }: Row<'call'>): string {
  if (policy?.decision === 'deny') return 'Denied';
  if (policy?.decision === 'ask')
    return outcome === 'staged' ? 'Needed the agent’s confirmation' : 'Needed approval';
  if (approvedBy) return APPROVERS[approvedBy];
  // A row has no decision if an error came first, or if an earlier version wrote it.
  if (!policy && runMs === null && outcome !== 'interrupted') return 'It did not run';
  return agent === TEST_RUN_AGENT ? 'Allowed as a test run' : 'Allowed: no approval was needed';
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
      {answer.allowanceId && ', with an allowance'}
      {note && <SafeText text={`“${note}”`} className="block" />}
    </p>
  );
}

export function Allowance({ agent, allowanceId }: { agent: string; allowanceId: string }) {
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

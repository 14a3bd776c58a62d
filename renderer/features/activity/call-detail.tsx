import { useQuery } from '@tanstack/react-query';
import { BLOCKED_OUTCOMES } from '#shared/audit-entries.ts';
import { countOf } from '#shared/count.ts';
import { parseExact } from '#shared/exact-json.ts';
import type { Access } from '#shared/sandbox-report.ts';
import { trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Facts } from '../../ui/facts.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';
import { describeDuration, describeMoment } from '../../ui/time.ts';
import { ValueViewer } from '../../ui/value-viewer.tsx';
import { changeHref } from '../changes/addresses.ts';
import { SIGNAL_NAMES } from './audit-words.ts';
import { CallDecision } from './call-decision.tsx';
import { CallIds, GrantsInForce } from './call-facts.tsx';
import { FilterLink } from './filter-link.tsx';
import { GateSteps } from './gate-steps.tsx';
import type { Row } from './row.ts';

export function CallDetail({ call }: { call: Row<'call'> }) {
  const { data: related } = useQuery(trpc.audit.ofCall.queryOptions({ callId: call.callId }));
  const { data: [change] = [] } = useQuery(trpc.changes.list.queryOptions({ callId: call.callId }));
  const signals = related?.filter((row) => row.type === 'signal') ?? [];
  return (
    <>
      <Facts
        facts={{
          Time: describeMoment(call.ts),
          Agent: <FilterLink by="agent" name={call.agent} />,
          Subject: call.subject && <FilterLink by="subject" name={call.subject} />,
          Tool: <FilterLink by="tool" name={call.tool} />,
          Origin: call.upstream ? (
            <>
              The server <FilterLink by="upstream" name={call.upstream} />
            </>
          ) : (
            call.origin &&
            (call.origin === 'client'
              ? 'The client’s own tool, or a terminal'
              : 'A local tool, in the sandbox')
          ),
          Grants: call.origin === 'local' && <GrantsInForce grants={call.grants} />,
          Decision: <CallDecision call={call} />,
          Guards: related && guardWords(call, signals),
          Changed: change && (
            <a className="link" href={changeHref(change.id)}>
              {countOf(change.files.length + change.lateFiles.length, 'file')}
            </a>
          ),
        }}
      />
      {call.outcome === 'unreachable' && (
        <Notice title="The agent was told that there is no such tool">
          Agents get this error for any tool that is not available to them, including drafts and disabled
          tools.
        </Notice>
      )}
      {signals.map(({ seq, signal, summary }) => (
        <Notice key={seq} tone="warn" title={SIGNAL_NAMES[signal]}>
          <SafeText text={summary} />
        </Notice>
      ))}
      <Section title="Arguments">
        <ValueViewer value={call.arguments} />
      </Section>
      <Section title="Result">
        <ValueViewer value={indented(call.result) || undefined} empty="Nothing was returned" />
      </Section>
      {call.accesses.length > 0 && (
        <Section title="Accesses">
          <ul className="divide-y rounded-lg border">
            {call.accesses.map((access, index) => (
              <AccessRow key={index} access={access} />
            ))}
          </ul>
        </Section>
      )}
      {call.steps.length > 0 && (
        <Section title={`Steps (${describeDuration(call.durationMs)} in total)`}>
          <GateSteps call={call} />
        </Section>
      )}
      <CallIds call={call} />
    </>
  );
}

function guardWords({ outcome, runMs, accesses }: Row<'call'>, signals: Row<'signal'>[]): string {
  const blocked = accesses.filter(({ status }) => status === 'blocked').length;
  if (blocked > 0) return `The sandbox stopped ${blocked === 1 ? 'an access' : `${blocked} accesses`}`;
  if (signals.some(({ signal }) => signal === 'sandbox-block')) return 'The sandbox stopped part of it';
  if (BLOCKED_OUTCOMES.includes(outcome)) return runMs === null ? 'Stopped it before it ran' : 'Stopped it';
  if (outcome === 'pending' || outcome === 'staged') return 'Held it for approval';
  if (outcome === 'timeout') return 'Ended it at its time limit';
  return signals.length > 0 ? `Raised ${countOf(signals.length, 'signal')}` : 'None was triggered';
}

/** Lays out a JSON result, unless reading it would change it, as with a repeated key. */
function indented(text: string): string {
  try {
    const value: unknown = parseExact(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

function AccessRow({ access: { action, target, status, detail } }: { access: Access }) {
  return (
    <li className="flex items-start justify-between gap-3 px-3 py-1.5 text-xs/5">
      <div className="min-w-0 wrap-anywhere">
        <SafeText text={`${action} ${target}`} className="font-mono" />
        <SafeText text={detail} className="block text-faint" />
      </div>
      {status !== 'ok' && (
        <Badge tone={status === 'blocked' ? 'danger' : 'warn'}>
          {status === 'blocked' ? 'Blocked' : 'Failed'}
        </Badge>
      )}
    </li>
  );
}

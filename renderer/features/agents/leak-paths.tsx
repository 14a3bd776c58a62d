import { useQuery } from '@tanstack/react-query';
import type { AgentView, ReachedTool } from '#shared/agent-views.ts';
import { leakPathsOf } from '#shared/leak-paths.ts';
import { trpc } from '../../api/client.ts';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';

const MOST_SHOWN = 100;

/** Which combinations of an agent's tools could carry private data out. */
export function LeakPaths({ agent }: { agent: AgentView }) {
  const { tools, except, scopes, maxRisk, aboveCap } = agent;
  const reach = useQuery(trpc.agents.reach.queryOptions({ tools, except, scopes, maxRisk, aboveCap }));
  if (!reach.data) return <LoadFailure query={reach} />;
  const { steer, read, send } = leakPathsOf(reach.data);
  return (
    <Section title="How data could leak">
      <Verdict
        canBeSteered={steer.length > 0}
        canSend={send.length > 0}
        watches={agent.flowGuard === 'watch'}
        trustedStart={agent.trustedStart}
      />
      <div className="mt-3 grid grid-cols-3 items-start gap-3">
        <Column title="1. Returns untrusted content" tools={steer} none="No tool does." />
        <Column title="2. Reads your data" tools={read} none="Only what its conversation holds." />
        <Column title="3. Sends data out" tools={send} none="No tool does." />
      </div>
    </Section>
  );
}

function Verdict({
  canBeSteered,
  canSend,
  watches,
  trustedStart,
}: Record<'canBeSteered' | 'canSend' | 'watches' | 'trustedStart', boolean>) {
  if (!canSend) return <p className="text-soft">None of its tools can send data out.</p>;
  if (!canBeSteered)
    return (
      <p className="text-soft">
        It can send data out, but none of its tools returns untrusted content. Gatehouse cannot see text that
        the agent gets elsewhere
        {!trustedStart && !watches && ', so the flow guard still asks before it sends'}.
      </p>
    );
  return (
    <Notice tone={watches ? 'danger' : 'warn'}>
      An agent with all three can be made to leak data.{' '}
      {watches
        ? 'Its flow guard is set to Watch only, so it does not ask for approval before step 3.'
        : `${trustedStart ? 'After step 1' : 'From its first call'}, the flow guard asks for approval before step 3.`}
    </Notice>
  );
}

function Column({ title, tools, none }: { title: string; tools: ReachedTool[]; none: string }) {
  return (
    <div className="min-w-0 rounded-lg border">
      <p className="flex justify-between gap-2 border-b px-3 py-2 text-xs font-medium">
        {title} <span className="text-faint tabular-nums">{tools.length}</span>
      </p>
      <ul aria-label={title} className="flex flex-col gap-1.5 px-3 py-2">
        {tools.slice(0, MOST_SHOWN).map(({ id, name, risk }) => (
          <li key={id} className="flex items-center justify-between gap-2">
            <SafeText text={name} className="truncate font-mono text-xs" />
            <RiskChip short risk={risk} />
          </li>
        ))}
        {tools.length > MOST_SHOWN && (
          <li className="text-xs text-faint">and {tools.length - MOST_SHOWN} more</li>
        )}
        {tools.length === 0 && <li className="text-xs text-faint">{none}</li>}
      </ul>
    </div>
  );
}

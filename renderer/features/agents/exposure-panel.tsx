import { Eye, EyeOff } from 'lucide-react';
import { UNKNOWN_SOURCE, type AgentView } from '#shared/agent-views.ts';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { activityHref } from '../activity/filter-address.ts';
import { ClearExposureButton } from './clear-exposure-button.tsx';
import { LeakPaths } from './leak-paths.tsx';
import { PrincipalName } from './principal-name.tsx';
import { FLOW_GUARD_WORDS } from './profile/flow-guard-words.ts';
import { exposuresOf } from './standing.ts';

export function ExposurePanel({ agent }: { agent: AgentView }) {
  return (
    <div className="flex max-w-4xl flex-col gap-5 p-4">
      <Conversations agent={agent} />
      <LeakPaths agent={agent} />
    </div>
  );
}

/** Which of an agent's conversations hold a stranger's words, and since what. */
function Conversations({ agent }: { agent: AgentView }) {
  const exposures = exposuresOf(agent);
  const { hint } = FLOW_GUARD_WORDS[agent.flowGuard];
  if (exposures.length === 0) {
    return (
      <div className="flex items-center gap-3 rounded-lg border px-3 py-2.5">
        <EyeOff className="shrink-0 text-faint" />
        <div>
          <p className="font-medium">Not exposed</p>
          <p className="text-xs text-soft">
            An agent is exposed once it has read text that a stranger may have written. {hint}
          </p>
        </div>
      </div>
    );
  }
  return (
    <div className="flex flex-col gap-3">
      <p className="text-soft">
        It has read text that a stranger may have written, and that text stays in its conversation. {hint}
      </p>
      <ul aria-label="Exposed conversations" className="divide-y rounded-lg border">
        {exposures.map(({ subject, exposure: { tool, at, origin, passage } }) => (
          <li key={subject ?? ''} className="flex items-center gap-3 px-3 py-2.5">
            <Eye className="text-warn" />
            <div className="mr-auto min-w-0 wrap-anywhere">
              <p className="font-medium">
                <PrincipalName agent={agent.name} subject={subject} />
              </p>
              <p className="text-xs text-faint">
                Exposed by{' '}
                <a
                  className="link font-mono"
                  href={activityHref({ agent: agent.name, ...(tool !== UNKNOWN_SOURCE && { tool }) })}
                >
                  <SafeText text={tool} />
                </a>{' '}
                {origin !== null && <SafeText text={`(${origin}) `} />}
                <RelativeTime at={at} />
              </p>
              {passage !== null && (
                <p className="mt-1.5 border-l-2 border-warn pl-2.5 text-xs">
                  The scanner flagged: <SafeText text={`“${passage}”`} />
                </p>
              )}
            </div>
            <ClearExposureButton agent={agent.name} subject={subject} />
          </li>
        ))}
      </ul>
    </div>
  );
}

import { Eye, EyeOff } from 'lucide-react';
import { UNKNOWN_SOURCE, type AgentView } from '#shared/agent-views.ts';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { activityHref } from '../activity/filter-address.ts';
import { exposuresOf } from './agent-status.ts';
import { LeakPaths } from './leak-paths.tsx';
import { PrincipalName } from './principal-name.tsx';
import { FLOW_GUARD_WORDS } from './profile/flow-guard-words.ts';
import { ResetButton } from './reset-button.tsx';

export function ExposurePanel({ agent }: { agent: AgentView }) {
  return (
    <div className="flex max-w-4xl flex-col gap-5 p-4">
      <Conversations agent={agent} />
      <LeakPaths agent={agent} />
    </div>
  );
}

/** Which of an agent's conversations hold untrusted content, and where it came from. */
function Conversations({ agent }: { agent: AgentView }) {
  const exposures = exposuresOf(agent);
  const { hint } = FLOW_GUARD_WORDS[agent.flowGuard];
  if (exposures.length === 0) {
    return (
      <div className="flex items-center gap-3 rounded-lg border px-3 py-2.5">
        <EyeOff className="shrink-0 text-faint" />
        <div className="mr-auto">
          <p className="font-medium">No tool has given it untrusted content</p>
          <p className="text-xs text-soft">
            Untrusted content is text that someone else may have written, such as a web page. It can hold
            instructions for the model.{' '}
            {!agent.trustedStart &&
              'Gatehouse cannot see this agent’s chat, so it assumes that the chat holds some. '}
            {hint}
          </p>
        </div>
        <ResetButton agent={agent.name} />
      </div>
    );
  }
  return (
    <div className="flex flex-col gap-3">
      <p className="text-soft">
        This agent has read untrusted content: text that someone else may have written. It stays in the
        conversation, so reset the agent only after you start a new one. {hint}
      </p>
      <ul aria-label="Conversations with untrusted content" className="divide-y rounded-lg border">
        {exposures.map(({ subject, exposure: { tool, at, origin, passage } }) => (
          <li key={subject ?? ''} className="flex items-center gap-3 px-3 py-2.5">
            <Eye className="text-warn" />
            <div className="mr-auto min-w-0 wrap-anywhere">
              <p className="font-medium">
                <PrincipalName agent={agent.name} subject={subject} />
              </p>
              <p className="text-xs text-faint">
                Read from{' '}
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
            <ResetButton agent={agent.name} subject={subject} />
          </li>
        ))}
      </ul>
    </div>
  );
}

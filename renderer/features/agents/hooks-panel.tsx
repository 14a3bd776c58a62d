import { Check, Minus, type LucideIcon } from 'lucide-react';
import { HOOK_STATE_WORDS, isFailing } from '#shared/client-hooks.ts';
import { CLIENT_NAMES, type HookState, type HookStatus } from '#shared/connect-views.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';
import { connectWithHooks } from '../connect/connect-dialog.tsx';

const TONES: Partial<Record<HookState, Tone>> = { working: 'ok', 'not-firing': 'danger', broken: 'danger' };

/** For each client that acts as an agent: whether its hooks work, and what Gatehouse guards there. */
export function HooksPanel({ statuses }: { statuses: HookStatus[] }) {
  return (
    <div className="flex max-w-4xl flex-col gap-3 p-4">
      <p className="text-soft">
        A client has shell, file and web tools of its own. Gatehouse guards them through the client’s hooks.
      </p>
      {statuses.map((status) => (
        <ClientHooks key={`${status.client} ${status.project}`} status={status} />
      ))}
    </div>
  );
}

function ClientHooks({ status }: { status: HookStatus }) {
  const { client, project, agent, state, path, problem, fix, lastEventAt, covered, notCovered } = status;
  const canConnect = project === null && agent !== null && (state === 'not-installed' || state === 'broken');
  return (
    <article aria-label={CLIENT_NAMES[client]} className="flex flex-col gap-3 rounded-lg border px-3 py-2.5">
      <div className="flex items-start gap-3">
        <div className="mr-auto min-w-0">
          <div className="flex items-center gap-2">
            <h2 className="font-medium">{CLIENT_NAMES[client]} hooks</h2>
            <Badge tone={TONES[state] ?? 'neutral'}>{HOOK_STATE_WORDS[state]}</Badge>
            {lastEventAt !== null && (
              <span className="text-xs text-faint">
                Last event <RelativeTime at={lastEventAt} />
              </span>
            )}
          </div>
          {path !== null && state !== 'not-installed' && (
            <SafeText text={path} className="font-mono text-xs text-faint wrap-anywhere" />
          )}
        </div>
        {canConnect && (
          <Button size="sm" onClick={() => connectWithHooks(agent, client)}>
            {state === 'broken' ? 'Repair…' : 'Install hooks…'}
          </Button>
        )}
      </div>
      {fix !== null && (
        <p className="wrap-anywhere">
          {isFailing(status) && <SafeText text={`${problem} `} className="text-danger" />}
          <SafeText text={fix} />
        </p>
      )}
      <div className="grid gap-x-6 gap-y-3 @2xl:grid-cols-2">
        <Points
          title={state === 'waiting' ? 'Covered once they run' : 'Covered'}
          points={covered}
          icon={Check}
          ink="text-ok"
        />
        <Points title="Not covered" points={notCovered} icon={Minus} ink="text-faint" />
      </div>
    </article>
  );
}

interface PointsProps {
  title: string;
  points: string[];
  icon: LucideIcon;
  ink: string;
}

function Points({ title, points, icon: Icon, ink }: PointsProps) {
  return (
    <Section title={title}>
      <ul aria-label={title} className="flex flex-col gap-1">
        {points.map((point) => (
          <li key={point} className="flex gap-2">
            <Icon className={`mt-0.75 shrink-0 ${ink}`} />
            {point}
          </li>
        ))}
      </ul>
    </Section>
  );
}

import { useQuery } from '@tanstack/react-query';
import { CirclePause, Eye, Inbox, ShieldCheck } from 'lucide-react';
import { isFailing } from '#shared/client-hooks.ts';
import { countOf } from '#shared/count.ts';
import { trpc } from '../../api/client.ts';
import { useSession } from '../../api/session.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Tooltip } from '../../ui/tooltip.tsx';
import { HooksNotice, RepeatingNotice } from '../agents/agent-notices.tsx';
import { exposuresOf, useAllHookStatuses } from '../agents/agent-status.ts';
import { usePaused, useTeam } from '../agents/pause.tsx';
import { PrincipalName } from '../agents/principal-name.tsx';
import { ResetButton } from '../agents/reset-button.tsx';
import { showPrompt, useApprovedNotRun, useWaiting } from '../approvals/waiting.ts';
import { serverHref } from '../servers/addresses.ts';
import { useServers } from '../servers/server-queries.ts';
import { needOf } from '../servers/server-status.ts';

/** By the name of the check in `gatehouse doctor`. */
const PROBLEMS: Record<string, { title: string; href?: string }> = {
  sandbox: { title: 'Sandboxed tools cannot run' },
  database: { title: 'The database is damaged' },
  disk: { title: 'The disk needs more room' },
  audit: { title: 'The audit log is broken', href: hrefOf('activity') },
  workspace: { title: 'The workspace cannot be used', href: hrefOf('settings', 'workspace') },
  pause: { title: 'The pause could not be saved' },
};

/** A denial that is left this long counts as meant. */
const DENIAL_NEWS_MS = 60 * 60_000;

/** Whether anything needs the person now. Unlike the figures, it has no time range. */
export function Attention({ sayAllClear }: { sayAllClear: boolean }) {
  const reachable = useSession((session) => session.reachable);
  const paused = usePaused();
  const team = useTeam();
  const waiting = useWaiting();
  const [approved] = useApprovedNotRun();
  const { data: tools } = useQuery(trpc.tools.list.queryOptions());
  const { data: agents } = useQuery(trpc.agents.list.queryOptions());
  const { data: servers } = useServers();
  const failingHooks = useAllHookStatuses().filter(isFailing);
  // No event tells of a full disk or a folder that went away.
  const doctor = useQuery({ ...trpc.host.problems.queryOptions(), staleTime: 0, refetchInterval: 10_000 });
  if (!tools || !agents || !servers) return null;

  const changed = tools.filter(({ state }) => state === 'REVOKED_TAMPERED' || state === 'AWAITING_REREVIEW');
  const findings = doctor.data ?? [];
  const problems = findings.filter(({ check, status }) => status === 'fail' || check === 'disk');
  const advice = findings.filter((finding) => !problems.includes(finding));
  const denied = servers.flatMap(({ name, enabled, denials }) => {
    // A connection has its own prompt, and a secret is meant to be denied.
    const latest = denials.find(({ grant }) => grant?.kind === 'read' || grant?.kind === 'write');
    return enabled && latest && latest.lastAt > doctor.dataUpdatedAt - DENIAL_NEWS_MS ? { name, latest } : [];
  });
  const allClear =
    reachable &&
    doctor.isSuccess &&
    // The result of an earlier visit may no longer hold.
    doctor.isFetchedAfterMount &&
    problems.length === 0 &&
    !paused &&
    !team?.problem &&
    !agents.some(({ repeatedFailure }) => repeatedFailure) &&
    waiting.length === 0 &&
    !approved &&
    changed.length === 0 &&
    denied.length === 0 &&
    failingHooks.length === 0 &&
    !servers.some(needOf);
  const offered = servers.reduce(
    (sum, { counts }) => sum + counts.active,
    tools.filter(({ withheld }) => withheld === null).length,
  );
  return (
    <>
      {allClear && sayAllClear && (
        <p role="status" className="flex items-center gap-2 px-0.5 pb-0.5">
          <ShieldCheck className="size-4.5 text-ok" />
          <span className="text-base font-semibold">Nothing needs attention</span>
          <span className="ml-1 pt-px text-faint">{countOf(offered, 'tool')} behind Gatehouse</span>
          {advice.length > 0 && (
            <Tooltip
              content={advice.map(({ check, detail }) => (
                <div key={check}>{detail}.</div>
              ))}
            >
              <button type="button" className="ml-auto pt-px text-xs text-faint underline decoration-dotted">
                {countOf(advice.length, 'setup tip')}
              </button>
            </Tooltip>
          )}
        </p>
      )}
      {reachable && <LoadFailure query={doctor} />}
      {problems
        // Each tampered tool has a notice of its own below.
        .filter(({ check }) => check !== 'integrity' || changed.length === 0)
        .map(({ check, status, detail }) => {
          const { title = 'Gatehouse has a problem', href } = PROBLEMS[check] ?? {};
          return (
            <Notice
              key={check}
              tone={status === 'fail' ? 'danger' : 'warn'}
              title={title}
              action={href && <Open href={href} />}
            >
              <SafeText text={`${detail.replace(/\.$/, '')}.`} />
            </Notice>
          );
        })}
      {paused && (
        <Notice icon={CirclePause} title="No agent can work until you resume">
          {!problems.some(({ check }) => check === 'pause') && 'Gatehouse stays paused after a restart.'}
        </Notice>
      )}
      {waiting.length > 0 && (
        <Notice
          tone="warn"
          icon={Inbox}
          title={`${countOf(waiting.length, 'request')} waiting for approval`}
          action={
            <Button size="sm" variant="primary" onClick={() => showPrompt()}>
              Review…
            </Button>
          }
        />
      )}
      {approved && (
        <Notice
          tone="ok"
          title="Approved, not run yet: tell the agent to continue"
          action={<Open href={hrefOf('approvals', approved.id)} />}
        />
      )}
      {changed.map(({ key, name, withheld }) => (
        <Notice
          key={key}
          tone="danger"
          title={<SafeText text={`${name} is withheld`} />}
          action={<Open href={hrefOf('tools', key)} />}
        >
          <SafeText text={withheld ?? ''} />
        </Notice>
      ))}
      {servers.map((server) => {
        const need = needOf(server);
        return (
          need && (
            <Notice
              key={server.name}
              tone={need.tone}
              title={`The server ${server.name} ${need.headline}`}
              action={<Open href={serverHref(server.name, need.tab)} />}
            >
              {need.detail && <SafeText text={need.detail} className="line-clamp-2" />}
            </Notice>
          )
        );
      })}
      {denied.map(({ name, latest }) => (
        <Notice
          key={name}
          tone="warn"
          title={`The server ${name} was denied access to files`}
          action={<Open href={serverHref(name, 'sandbox')} />}
        >
          <SafeText
            text={`${latest.text}. Grant it only if you expect the server to need it.`}
            className="line-clamp-2"
          />
        </Notice>
      ))}
      {failingHooks.map((status) => (
        <HooksNotice key={status.path} agent={status.agent ?? ''} statuses={[status]} />
      ))}
      {agents.map((agent) => (
        <RepeatingNotice key={agent.name} agent={agent} />
      ))}
      {agents.flatMap((agent) =>
        exposuresOf(agent).map(({ subject, exposure }) => (
          <Notice
            key={`${agent.name} ${subject ?? ''}`}
            icon={Eye}
            action={<ResetButton agent={agent.name} subject={subject} />}
          >
            <span className="font-medium text-ink">
              <PrincipalName agent={agent.name} subject={subject} />
            </span>{' '}
            has read untrusted content from <SafeText text={exposure.tool} />.
          </Notice>
        )),
      )}
    </>
  );
}

function Open({ href }: { href: string }) {
  return (
    <Button size="sm" onClick={() => navigate(href)}>
      Open
    </Button>
  );
}

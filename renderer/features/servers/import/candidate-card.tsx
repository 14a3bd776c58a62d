import { useQuery, keepPreviousData } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Info, KeyRound, TriangleAlert, type LucideIcon } from 'lucide-react';
import { highest } from '#shared/levels.ts';
import { withPackageVersion } from '#shared/upstream/package-runner.ts';
import { serverRiskOf, type ServerRisk } from '#shared/upstream/risk/server-risk.ts';
import type { Forecast } from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Input } from '../../../ui/input.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { LaunchPreview } from '../launch/launch-preview.tsx';
import { OutlookRows } from '../outlook-rows.tsx';
import { GrantsSummary } from '../sandbox/grants-summary.tsx';
import { useProposal } from '../sandbox/proposal.ts';
import { riskOf } from '../server-status.ts';
import { plan, useServerImport, type FoundConfig, type FoundServer } from './found-configs.ts';
import { ImportedCard } from './imported-card.tsx';
import { PinOffer } from './pin-offer.tsx';
import { useNameBehind } from './use-name-behind.ts';

export function CandidateCard({ found, config }: { found: FoundServer; config: FoundConfig }) {
  const { key, candidate } = found;
  const { picked = false, name, version = '', problem } = useServerImport(({ plans }) => plans[key]) ?? {};
  const behind = useNameBehind()(found);
  const launch = version.trim() ? withPackageVersion(candidate.launch, version.trim()) : candidate.launch;
  const { data: forecast } = useQuery(
    trpc.servers.forecast.queryOptions(
      { launch },
      { enabled: behind === undefined, placeholderData: keepPreviousData },
    ),
  );
  const { sandbox, isKnown } = useProposal(behind === undefined ? launch : undefined);
  const risk = serverRiskOf({ launch, vouched: false, oauthScopes: null, sandbox });
  if (behind !== undefined) return <ImportedCard name={behind} candidate={candidate} config={config} />;

  return (
    <article
      aria-label={candidate.name}
      className={clsx('flex flex-col gap-2.5 rounded-lg border p-3', picked && 'border-mark')}
    >
      <div className="flex h-7 items-center gap-2">
        <Checkbox
          label={<SafeText text={candidate.entry} className="line-clamp-1 font-medium break-all" />}
          checked={picked}
          onChange={(on) => plan(key, { picked: on })}
        />
        {forecast && isKnown && <ExpectedRisk server={risk} forecast={forecast} />}
        {candidate.disabled && <Badge>Disabled in the client</Badge>}
        <SafeText text={candidate.section ?? ''} className="mr-auto truncate font-mono text-xs text-faint" />
        {picked && (
          <div className="flex shrink-0 items-center gap-2 text-xs text-faint">
            <span aria-hidden>Name</span>
            <Input
              aria-label="Name"
              className="w-40! text-sm text-ink"
              value={name ?? candidate.freeName}
              onChange={({ target }) => plan(key, { name: target.value })}
            />
          </div>
        )}
      </div>
      <LaunchPreview launch={launch} />
      {sandbox && (
        <GrantsSummary sandbox={sandbox}>
          {sandbox.enforced && JSON.stringify(launch).includes('[secret:') && (
            <span className="text-soft">It is also granted any file or database that its secrets name.</span>
          )}
        </GrantsSummary>
      )}
      {candidate.plainSecrets.map(({ label, file }) => (
        <Remark
          key={label}
          icon={KeyRound}
          pressing={file !== null}
          text={
            file === null
              ? `${label} will be encrypted in the vault.`
              : `${label} is in plain text in ${file === config.path ? 'this file' : file}.`
          }
        />
      ))}
      {candidate.notes.map(({ kind, text }, index) => (
        <Remark
          key={index}
          icon={kind === 'action' ? TriangleAlert : Info}
          pressing={kind === 'action'}
          text={text}
        />
      ))}
      {candidate.unpinned && (
        <PinOffer
          unpinned={candidate.unpinned}
          version={version}
          onChange={(typed) => plan(key, { version: typed })}
        />
      )}
      {forecast && <ExpectedTools server={risk} forecast={forecast} />}
      {problem && (
        <Notice tone="danger" title="Not imported">
          <SafeText text={problem} />
        </Notice>
      )}
    </article>
  );
}

function Remark({ icon: Icon, pressing, text }: { icon: LucideIcon; pressing: boolean; text: string }) {
  return (
    <p className="flex items-start gap-2 text-soft">
      <Icon className={clsx('mt-0.75', pressing ? 'text-warn' : 'text-faint')} />
      <SafeText text={text} className="min-w-0 wrap-anywhere" />
    </p>
  );
}

interface ForecastProps {
  server: ServerRisk;
  forecast: Forecast;
}

/** The level of its riskiest tool, or of its grants if that is higher. */
function ExpectedRisk({ server, forecast: { tools, isChecked } }: ForecastProps) {
  if (server.level === 'L5') return <RiskChip risk={riskOf(server)} />;
  const level = highest(tools.map(({ inherent }) => inherent));
  const riskiest = tools.find(({ inherent }) => inherent === level);
  if (!riskiest || !(isChecked || level === 'L5')) return <Badge tone="warn">Risk unknown</Badge>;
  return (
    <RiskChip
      risk={riskOf(highest([level, server.level]) === level ? { level, reasons: riskiest.reasons } : server)}
    />
  );
}

/** As much as can be said without launching it. */
function ExpectedTools({ server, forecast: { tools, isChecked, obstacle } }: ForecastProps) {
  if (tools.length > 0) {
    return (
      <div className="flex flex-col gap-2 border-t pt-2.5">
        <p className="text-xs text-faint">
          {isChecked
            ? `From the catalog: its tools go up to ${highest(tools.map(({ inherent }) => inherent))}. The risk of any other tool is unknown until it has started.`
            : 'An estimate from the catalog, which has not checked this release. Its real tools and their risk are unknown until it has started.'}
        </p>
        <OutlookRows tools={tools} />
      </div>
    );
  }
  const level = highest(server.toolReasons.map((reason) => reason.level));
  const remedy = server.toolReasons.find((reason) => reason.level === level)?.remedy;
  return obstacle ? (
    <Remark
      icon={TriangleAlert}
      pressing
      text={`No agent could use its tools. For the agent with the highest risk cap: ${obstacle}${remedy ? ` After the import: ${remedy.charAt(0).toLowerCase()}${remedy.slice(1)}.` : ''}`}
    />
  ) : (
    <Remark
      icon={Info}
      pressing={false}
      text={`The risk of its tools is unknown until it has started. Each will be at least ${level}, and may be up to L5.`}
    />
  );
}

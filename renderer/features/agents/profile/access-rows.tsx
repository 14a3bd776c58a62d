import { clsx } from 'clsx';
import type { ReachedTool } from '#shared/agent-views.ts';
import { isAbove } from '#shared/levels.ts';
import { api } from '../../../api/client.ts';
import { hrefOf, navigate } from '../../../app/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { serverHref } from '../../servers/addresses.ts';
import type { FieldsProps } from './drafts.ts';
import { isPicked, pick, unpick } from './picking.ts';

type Editing = FieldsProps & { known: ReachedTool[] };

export function SourceRow({
  source,
  ofSource,
  profile,
  onEdit,
  known,
}: Editing & { source: string; ofSource: ReachedTool[] }) {
  return (
    <div className="flex h-full items-center gap-0.5 border-b bg-sunken px-3">
      <Checkbox
        hideLabel
        label={`All of ${source}, now and later`}
        checked={isPicked(profile, `${source}/*`) && ofSource.every(({ id }) => isPicked(profile, id))}
        onChange={(on) => onEdit((on ? pick : unpick)(profile, `${source}/*`, known))}
      />
      <SafeText
        text={source === 'local' ? 'Local tools' : source}
        className="mr-auto ml-2 truncate font-medium"
      />
      <span className="shrink-0 text-xs text-faint tabular-nums">
        {ofSource.filter(({ obstacle }) => !obstacle).length} of {ofSource.length} available
      </span>
    </div>
  );
}

export function ToolRow({ tool, ...editing }: Editing & { tool: ReachedTool }) {
  const { profile, onEdit, known } = editing;
  const { id, source, obstacle, risk } = tool;
  const fix = fixFor(tool, editing);
  const facts = [
    tool.effect,
    ...tool.labels,
    ...(isAbove(risk.inherent, profile.maxRisk)
      ? [
          profile.aboveCap.some((entry) => entry.tool === tool.id)
            ? 'allowed above the cap'
            : 'in Auto mode, so it counts as L4',
        ]
      : []),
  ];
  return (
    <div className="flex h-full items-center gap-2.5 border-b px-3 hover:bg-hover">
      <Checkbox
        hideLabel
        label={<SafeText text={id} />}
        checked={isPicked(profile, id)}
        onChange={(on) => onEdit((on ? pick : unpick)(profile, id, known))}
      />
      <div className="min-w-0 flex-1 text-xs">
        <SafeText
          text={id.slice(source.length + 1)}
          className={clsx('block truncate font-mono', obstacle ? 'text-faint' : 'font-medium')}
        />
        <p className="truncate text-faint" title={obstacle?.reason}>
          <SafeText text={obstacle?.reason ?? facts.join(' · ')} />
        </p>
      </div>
      {fix && (
        <Button size="sm" aria-label={`${fix.label}: ${id}`} onClick={fix.run}>
          {fix.label}
        </Button>
      )}
      <RiskChip short risk={risk} focusable={false} />
    </div>
  );
}

/** The narrowest step past what is in the way. For a tool that is not listed, that is its tick. */
function fixFor(
  { id, source, effect, fingerprint, risk, obstacle }: ReachedTool,
  { profile, onEdit }: Editing,
) {
  if (obstacle?.kind === 'scope') {
    const scopes = [...new Set(profile.scopes).add(`${source}:${effect}`)];
    return { label: 'Add scope', run: () => onEdit({ scopes }) };
  }
  if (obstacle?.kind === 'cap') {
    const others = profile.aboveCap.filter(({ tool }) => tool !== id);
    const aboveCap = [...others, { tool: id, fingerprint, level: risk.inherent }];
    return { label: 'Allow this tool', run: () => onEdit({ aboveCap }) };
  }
  if (obstacle?.kind !== 'withheld') return null;
  return { label: 'Open', run: () => (source === 'local' ? openTool(id) : navigate(serverHref(source))) };
}

function openTool(id: string): void {
  api.tools.named.query({ name: id }).then(
    ({ key }) => navigate(hrefOf('tools', key)),
    (error: Error) => toast.error(error.message),
  );
}

import { useMutation } from '@tanstack/react-query';
import { ChevronRight, Copy, Check, CloudOff } from 'lucide-react';
import { describeRisk } from '#shared/levels.ts';
import { postureOf } from '#shared/posture.ts';
import { api, trpc } from '../../api/client.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Switch } from '../../ui/toggles.tsx';
import { copyOf } from './copy-of.ts';
import { showStored } from './draft/open-drafts.ts';
import type { Draft } from './draft/use-draft.ts';
import { StateBadge } from './state-badge.tsx';
import { ToolMenu } from './tool-menu.tsx';

interface StudioHeaderProps {
  draft: Draft;
  /** The draft is the published version. */
  upToDate: boolean;
  publishing: boolean;
  onPublish: () => void;
}

export function StudioHeader({ draft, upToDate, publishing, onPublish }: StudioHeaderProps) {
  const { tool, detail } = draft;
  const risk = postureOf(tool);
  const published = detail?.published && postureOf(detail.published);
  const setEnabled = useMutation(trpc.tools.setEnabled.mutationOptions());
  const duplicate = useMutation({
    async mutationFn() {
      const names = (await api.tools.list.query()).map(({ name }) => name);
      const copy = await api.tools.create.mutate({ definition: copyOf(tool, names), copyOf: detail?.key });
      await showStored(copy);
      navigate(hrefOf('tools', copy.key));
    },
  });

  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b pr-2 pl-4">
      <a
        href={hrefOf('tools')}
        className="flex items-center gap-1.5 rounded-xs text-soft hover:text-ink xl:hidden"
      >
        Tools <ChevronRight className="text-faint" />
      </a>
      <h2 className="truncate font-semibold">
        <SafeText text={tool.name || 'Untitled'} />
      </h2>
      <RiskChip size="lg" risk={risk} />
      {detail?.builtIn && <Badge>Built-in</Badge>}
      {published && describeRisk(published) !== describeRisk(risk) ? (
        <Badge>Draft</Badge>
      ) : (
        detail && <StateBadge tool={detail} />
      )}
      <div className="ml-auto flex shrink-0 items-center gap-3 pl-2">
        <SaveStatus draft={draft} />
        {detail && detail.state !== 'DRAFT' && (
          <Switch
            label="Enabled"
            checked={detail.enabled}
            onChange={(enabled) => setEnabled.mutate({ key: detail.key, enabled })}
          />
        )}
        {detail?.builtIn ? (
          <Button variant="primary" icon={Copy} busy={duplicate.isPending} onClick={() => duplicate.mutate()}>
            Copy to edit
          </Button>
        ) : (
          <Button
            variant={upToDate ? 'secondary' : 'primary'}
            disabled={upToDate}
            busy={publishing}
            onClick={onPublish}
          >
            {detail?.draftedBy === undefined ? 'Test and publish' : 'Review and publish'}
          </Button>
        )}
      </div>
      {detail && <ToolMenu draft={draft} detail={detail} onDuplicate={() => duplicate.mutate()} />}
    </header>
  );
}

function SaveStatus({ draft: { detail, saving, failure } }: { draft: Draft }) {
  if (failure !== null) {
    return (
      <span role="status" title={failure} className="flex shrink-0 items-center gap-1 text-xs text-warn">
        <CloudOff /> Not saved yet. Retrying…
      </span>
    );
  }
  if (saving) return <span className="shrink-0 text-xs text-faint">Saving…</span>;
  if (!detail || detail.builtIn) return null;
  return (
    <span className="flex shrink-0 items-center gap-1 text-xs text-faint">
      <Check /> Saved
    </span>
  );
}

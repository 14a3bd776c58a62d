import { skipToken, useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { useState } from 'react';
import { diffFields } from '#shared/field-diff.ts';
import { postureOf } from '#shared/posture.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { trpc } from '../../../api/client.ts';
import { Badge } from '../../../ui/badge.tsx';
import { EmptyState } from '../../../ui/empty-state.tsx';
import { LoadFailure } from '../../../ui/load-failure.tsx';
import { RelativeTime } from '../../../ui/relative-time.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import type { Draft } from '../draft/use-draft.ts';
import { VersionDialog } from './version-dialog.tsx';

export function HistoryList({
  draft,
  onPublish,
}: {
  draft: Draft;
  onPublish: (tool: ToolDefinition) => void;
}) {
  const { detail } = draft;
  const history = useQuery(trpc.tools.history.queryOptions(detail ? { key: detail.key } : skipToken));
  const [openId, setOpenId] = useState<number>();
  const versions = history.data ?? [];
  const published = versions.filter(({ kind }) => kind === 'published');
  const rows = versions.map((version) => ({
    version,
    title:
      version.kind === 'draft' ? 'Saved draft' : `Version ${published.length - published.indexOf(version)}`,
    previous: published.find(({ id }) => id < version.id)?.definition,
    serving: version === published[0] && version.fingerprint === detail?.fingerprint,
  }));
  const open = rows.find(({ version }) => version.id === openId);

  if (history.isError) return <LoadFailure query={history} className="m-3" />;
  if (rows.length === 0) {
    return (
      <EmptyState icon={History} title="No versions yet">
        Each version that you publish is kept here, to compare and to roll back to.
      </EmptyState>
    );
  }
  return (
    <>
      <ul aria-label="Versions" className="p-1.5">
        {rows.map(({ version, title, previous, serving }) => (
          <li key={version.id}>
            <button
              type="button"
              className="flex w-full items-center gap-2 rounded-md px-2.5 py-1.5 text-left hover:bg-hover"
              onClick={() => setOpenId(version.id)}
            >
              <span className="mr-auto flex min-w-0 flex-col">
                <span className="font-medium">{title}</span>
                <span className="text-xs text-faint">
                  <RelativeTime at={version.at} />
                  {previous && ` · ${describeChanges(previous, version.definition) || 'no change'}`}
                </span>
              </span>
              {serving && <Badge tone="ok">Current</Badge>}
              <RiskChip risk={postureOf(version.definition)} focusable={false} />
            </button>
          </li>
        ))}
      </ul>
      {open && (
        <VersionDialog {...open} draft={draft} onPublish={onPublish} onClose={() => setOpenId(undefined)} />
      )}
    </>
  );
}

const PART_NAMES: Record<string, string> = {
  params: 'parameters',
  codeType: 'language',
  approvalWaivedAt: 'approval',
  promptTemplate: 'prompt',
  timeoutMs: 'time limit',
  extras: 'other fields',
};

/** The parts of a tool that differ, to tell one version from the next: "code, grants". */
function describeChanges(before: ToolDefinition, after: ToolDefinition): string {
  const parts = diffFields(before, after).map(({ field }) => field.replace(/\..*/s, ''));
  return [...new Set(parts.map((part) => PART_NAMES[part] ?? part))].join(', ');
}

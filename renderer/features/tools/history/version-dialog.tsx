import { useState } from 'react';
import { diffFields } from '#shared/field-diff.ts';
import { BLANK_TOOL, type ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolVersion } from '#shared/tool-views.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { describeMoment } from '../../../ui/time.ts';
import type { Draft } from '../draft/use-draft.ts';
import { ToolDiff } from './tool-diff.tsx';
import { useRestore } from './use-restore.ts';

const VIEWS = [
  { value: 'restoring', label: 'What restoring it changes' },
  { value: 'made', label: 'What it changed' },
] as const;

interface VersionDialogProps {
  version: ToolVersion;
  title: string;
  /** The version that was published before it. */
  previous: ToolDefinition | undefined;
  serving: boolean;
  draft: Draft;
  onPublish: (tool: ToolDefinition) => void;
  onClose: () => void;
}

export function VersionDialog({
  version,
  title,
  previous,
  serving,
  draft,
  onPublish,
  onClose,
}: VersionDialogProps) {
  const isDraft = diffFields(draft.tool, version.definition).length === 0;
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>(isDraft ? 'made' : 'restoring');
  const restore = useRestore(draft, onClose);
  const rollBack = useRestore(draft, (tool) => {
    onClose();
    onPublish(tool);
  });
  return (
    <Dialog
      size="lg"
      title={title}
      description={`${describeMoment(version.at)} · ${version.fingerprint.slice(0, 12)}`}
      onClose={onClose}
      footer={
        <>
          <p className="mr-auto text-xs text-faint">The draft that it replaces is kept in History.</p>
          <Button disabled={isDraft} busy={restore.isPending} onClick={() => restore.mutate(version.id)}>
            Restore as the draft
          </Button>
          {version.kind === 'published' && !serving && (
            <Button variant="primary" busy={rollBack.isPending} onClick={() => rollBack.mutate(version.id)}>
              Test and roll back
            </Button>
          )}
        </>
      }
    >
      <SegmentedControl label="Compare" className="mb-3" value={view} onChange={setView} options={VIEWS} />
      <ToolDiff before={view === 'made' ? (previous ?? BLANK_TOOL) : draft.tool} after={version.definition} />
    </Dialog>
  );
}

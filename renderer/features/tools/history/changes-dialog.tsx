import { useQuery } from '@tanstack/react-query';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolDetail } from '#shared/tool-views.ts';
import { trpc } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { toast } from '../../../ui/toast.tsx';
import type { Draft } from '../draft/use-draft.ts';
import { ToolDiff } from './tool-diff.tsx';
import { useRestore } from './use-restore.ts';

interface ChangesDialogProps {
  draft: Draft;
  detail: ToolDetail;
  published: ToolDefinition;
  onPublish: () => void;
  onClose: () => void;
}

export function ChangesDialog({ draft, detail, published, onPublish, onClose }: ChangesDialogProps) {
  const { data: versions = [] } = useQuery(trpc.tools.history.queryOptions({ key: detail.key }));
  const serving = versions.find(({ fingerprint }) => fingerprint === detail.fingerprint);
  const discard = useRestore(draft, () => {
    toast.done('Discarded the changes. History keeps a copy.');
    onClose();
  });
  return (
    <Dialog
      size="lg"
      title="Unpublished changes"
      description="From the published version to your draft."
      onClose={onClose}
      footer={
        <>
          <Button
            variant="danger"
            className="mr-auto"
            disabled={!serving}
            busy={discard.isPending}
            onClick={() => serving && discard.mutate(serving.id)}
          >
            Discard the changes
          </Button>
          <Button onClick={onClose}>Keep editing</Button>
          <Button
            variant="primary"
            onClick={() => {
              onClose();
              onPublish();
            }}
          >
            Test and publish
          </Button>
        </>
      }
    >
      <ToolDiff before={published} after={draft.tool} />
    </Dialog>
  );
}

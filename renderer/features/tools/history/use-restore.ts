import { useMutation } from '@tanstack/react-query';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { api } from '../../../api/client.ts';
import { showStored } from '../draft/open-drafts.ts';
import type { Draft } from '../draft/use-draft.ts';

/** Makes a version the draft. The draft that it replaces is saved first, and so goes to the history whole. */
export function useRestore(draft: Draft, onRestored: (tool: ToolDefinition) => void) {
  return useMutation({
    async mutationFn(versionId: number) {
      const detail = await api.tools.restore.mutate({ key: await draft.stored(), versionId });
      await showStored(detail);
      return detail.draft;
    },
    onSuccess: onRestored,
  });
}

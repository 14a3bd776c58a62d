import { skipToken, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { useStore } from 'zustand';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { trpc } from '../../../api/client.ts';
import type { Autosave } from './autosave.ts';

export type Edit = (change: Partial<ToolDefinition>) => void;

export type Draft = NonNullable<ReturnType<typeof useDraft>['draft']>;

/** What the person sees of a tool: their unsaved edits, else the host's draft, else `start` for a new one. */
export function useDraft(autosave: Autosave, start: ToolDefinition) {
  const { key, unsaved, failure } = useStore(autosave.state);
  const query = useQuery(trpc.tools.get.queryOptions(key === null ? skipToken : { key }));
  useEffect(() => autosave.flushQuietly, [autosave]);

  const tool = unsaved ?? (key === null ? start : query.data?.draft);
  if (!tool) return { query, draft: null };

  const edit: Edit = (change) => autosave.edit({ ...(autosave.state.getState().unsaved ?? tool), ...change });

  /** Makes sure that the host has the tool, even an untouched new one, and returns its key. */
  const stored = async (): Promise<string> => {
    if (autosave.state.getState().key === null) edit({});
    await autosave.flush();
    return autosave.state.getState().key ?? '';
  };

  return { query, draft: { tool, detail: query.data, saving: unsaved !== null, failure, edit, stored } };
}

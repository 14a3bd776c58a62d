import { diffFields } from '#shared/field-diff.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { ToolDetail } from '#shared/tool-views.ts';
import { api, queryClient, trpc } from '../../../api/client.ts';
import { hrefOf, navigate } from '../../../app/navigation.ts';
import { createAutosave, type Autosave } from './autosave.ts';
import { readJournal, writeJournal } from './journal.ts';

/** By address. They outlive the screen, so saving goes on after the person has left it. */
const drafts = new Map<string, Autosave>();

/** The draft at an address. A new tool's draft moves to the tool's own address once it is stored. */
export function draftAt(href: string, key: string | null): Autosave {
  const open = drafts.get(href);
  if (open) return open;
  const draft = createAutosave(key, store);
  let address = href;
  drafts.set(address, draft);
  draft.state.subscribe((now, before) => {
    writeJournal(draft.id, now);
    if (now.key === before.key) return;
    const shown = location.hash === address;
    drafts.delete(address);
    address = hrefOf('tools', now.key);
    drafts.set(address, draft);
    if (shown) navigate(address, { replace: true });
  });
  return draft;
}

export async function flushDrafts(): Promise<void> {
  await Promise.all(Array.from(drafts.values(), (draft) => draft.flush()));
}

/** Shows what the host just answered, in place of any older answer that is still on its way. */
export async function showStored(detail: ToolDetail): Promise<void> {
  const queryKey = trpc.tools.get.queryKey({ key: detail.key });
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, detail);
  // The answer that was dropped may have held a change from elsewhere.
  void queryClient.invalidateQueries({ queryKey });
}

async function store(key: string | null, definition: ToolDefinition, copyOf?: string): Promise<string> {
  const create = () => api.tools.create.mutate({ definition, copyOf });
  const detail =
    key === null
      ? await create()
      : await api.tools.saveDraft.mutate({ key, definition }).catch(async (error: unknown) => {
          if (await exists(key)) throw error;
          return create();
        });
  await showStored(detail);
  return detail.key;
}

async function exists(key: string): Promise<boolean> {
  return (await api.tools.list.query()).some((tool) => tool.key === key);
}

/** Stores what an earlier page left unsaved. If the tool has changed since, both versions are kept. */
async function recover(): Promise<void> {
  for (const { id, key, unsaved, at } of readJournal()) {
    const stored = key !== null && (await exists(key)) ? await api.tools.get.query({ key }) : null;
    if (diffFields(stored?.draft, unsaved).length > 0)
      await store(stored && stored.updatedAt <= at ? key : null, unsaved, stored?.key);
    writeJournal(id, { key, unsaved: null });
  }
}

// If the host is away, the journal stays for the next page.
recover().catch(() => undefined);

// This also fires when the page is closed or reloaded.
document.addEventListener('visibilitychange', () => drafts.forEach((draft) => draft.flushQuietly()));

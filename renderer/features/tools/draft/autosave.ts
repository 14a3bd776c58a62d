import { createStore } from 'zustand/vanilla';
import type { ToolDefinition } from '#shared/tool-definition.ts';

const PAUSE_MS = 500;
const RETRY_MS = 2000;

export interface SaveState {
  /** Null until a new tool is first stored. */
  key: string | null;
  /** Edits that the host does not have yet. While there are none, the host's draft is the truth. */
  unsaved: ToolDefinition | null;
  /** Why the last save failed. It is tried again. */
  failure: string | null;
}

/** Stores a draft and returns its key, which is new if the host did not have the tool. */
type Save = (key: string | null, definition: ToolDefinition) => Promise<string>;

export type Autosave = ReturnType<typeof createAutosave>;

/** Saves one tool's edits after a pause in typing, one request at a time, until the host has the last of them. */
export function createAutosave(initialKey: string | null, save: Save) {
  const state = createStore<SaveState>(() => ({ key: initialKey, unsaved: null, failure: null }));
  let timer: ReturnType<typeof setTimeout> | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function saveAfter(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(flushQuietly, ms);
  }

  async function saveLatest(): Promise<void> {
    const { key, unsaved: sent } = state.getState();
    if (!sent) return;
    try {
      const stored = await save(key, sent);
      state.setState(({ unsaved }) => ({
        key: stored,
        unsaved: unsaved === sent ? null : unsaved,
        failure: null,
      }));
    } catch (error) {
      state.setState({ failure: error instanceof Error ? error.message : String(error) });
      saveAfter(RETRY_MS);
      throw error;
    }
  }

  /** Settles once the host has every edit made so far. */
  function flush(): Promise<void> {
    clearTimeout(timer);
    const saved = queue.then(saveLatest, saveLatest);
    queue = saved;
    return saved;
  }

  /** A failure shows in the state. */
  function flushQuietly(): void {
    flush().catch(() => undefined);
  }

  function edit(unsaved: ToolDefinition): void {
    state.setState({ unsaved });
    // A new tool is stored at once, so that it has an address to come back to.
    saveAfter(state.getState().key === null ? 0 : PAUSE_MS);
  }

  return { id: crypto.randomUUID(), state, edit, flush, flushQuietly };
}

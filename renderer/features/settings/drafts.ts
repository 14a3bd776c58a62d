import { create } from 'zustand';
import type { Edited } from '../../ui/edits.ts';

/** What is typed and not saved, by section. It outlives a look at another section or screen. */
export const useDrafts = create<Record<string, Edited<unknown> | undefined>>(() => ({}));

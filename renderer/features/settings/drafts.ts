import { createUnsaved } from '../../api/unsaved.ts';
import type { Edited } from '../../ui/edits.ts';

/** What is typed and not saved, by section. */
export const useDrafts = createUnsaved<Record<string, Edited<unknown> | undefined>>('settings', {});

import type { AgentProfile } from '#shared/agent-profile.ts';
import { diffFields } from '#shared/field-diff.ts';
import { createUnsaved } from '../../../api/unsaved.ts';
import { withEdits, type Edited } from '../../../ui/edits.ts';

export type Edits = Partial<AgentProfile>;

export interface FieldsProps {
  profile: AgentProfile;
  onEdit: (change: Edits) => void;
}

/** Unsaved edits by agent. */
export const useDrafts = createUnsaved('profiles', new Map<string, Edited<AgentProfile>>());

export function editDraft(name: string, saved: AgentProfile, change: Edits): void {
  const value = { ...withEdits(saved, useDrafts.getState().get(name)), ...change };
  if (diffFields(saved, value).length === 0) dropDraft(name);
  else useDrafts.setState((drafts) => new Map(drafts).set(name, { basis: saved, value }), true);
}

export function dropDraft(name: string): void {
  useDrafts.setState((drafts) => new Map([...drafts].filter(([other]) => other !== name)), true);
}

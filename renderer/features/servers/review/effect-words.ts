import type { Effect, Label } from '#shared/posture.ts';
import type { UpstreamToolView } from '#shared/upstream/server-views.ts';

export const EFFECT_WORDS: Record<Effect, string> = {
  read: 'Changes nothing.',
  write: 'Changes data.',
  admin: 'Handles permissions, credentials or money.',
  destroy: 'Deletes or destroys data.',
  execute: 'Runs commands, code or queries that the caller supplies.',
};

export const LABEL_WORDS: Record<Label, string> = {
  untrusted: 'Returns untrusted content.',
  outbound: 'Can send data out.',
};

export const BASIS_WORDS: Record<UpstreamToolView['inferred']['basis'], string> = {
  catalog: 'From the catalog.',
  text: 'Inferred from its name and text.',
  annotation: 'Reported by the server, not verified.',
  none: 'Unknown, so it counts as a write.',
};

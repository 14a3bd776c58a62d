import { z } from 'zod';
import { redactionSchema, retentionSchema } from './audit-settings.ts';
import { limitSettingsSchema, workspaceSchema } from './host-settings.ts';
import { snapshotSettingsSchema } from './snapshot-settings.ts';
import { telemetrySchema } from './telemetry-settings.ts';

/** What a person can set for the whole home, in sections that are each saved whole. */
export const settingsSchema = z.object({
  workspace: workspaceSchema.default(null),
  limits: limitSettingsSchema.default({}),
  retention: retentionSchema.prefault({}),
  redaction: redactionSchema.prefault({}),
  snapshots: snapshotSettingsSchema.prefault({}),
  telemetry: telemetrySchema.prefault({}),
});
export type SettingValues = z.infer<typeof settingsSchema>;
export type SettingSection = keyof SettingValues;
export const SETTING_SECTIONS = settingsSchema.keyof().options;

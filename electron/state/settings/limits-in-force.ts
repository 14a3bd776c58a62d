import type { Limits } from '#shared/limits.ts';
import { LIMIT_NAMES, LIMIT_RANGES } from '#shared/settings/host-settings.ts';
import type { Changes } from '../../base/changes.ts';
import type { Settings } from './settings.ts';

/** One object for every part to read at each use. It follows the settings, but for limits that need a restart. */
export function limitsInForce(defaults: Limits, settings: Settings, changes: Changes): Limits {
  const limits = { ...defaults };
  for (const name of LIMIT_NAMES) limits[name] = settings.values.limits[name] ?? defaults[name];
  const live = LIMIT_NAMES.filter((name) => !LIMIT_RANGES[name].needsRestart);
  changes.listen(['settings'], () => {
    for (const name of live) limits[name] = settings.values.limits[name] ?? defaults[name];
  });
  return limits;
}

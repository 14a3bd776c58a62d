import { isDeepStrictEqual } from 'node:util';
import type { Decider } from '#shared/approval-views.ts';
import { settingsSchema, type SettingSection, type SettingValues } from '#shared/settings/settings.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { logFailure } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';
import { readFact, writeFact } from '../../storage/facts.ts';

/** The home's settings. A part that depends on one listens for the topic `settings`. */
export class Settings {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  #values: SettingValues;

  constructor(database: Database, audit: AuditLog, changes: Changes) {
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    const stored = JSON.parse(readFact(database, 'settings') ?? '{}') as { telemetrySeal?: string };
    this.#values = settingsSchema.parse(stored);
    // A collector is sent the secrets that its headers name, so one written into the database would open the vault.
    const off = settingsSchema.parse({}).telemetry;
    const sealed = audit.chain.unseal('telemetry', stored.telemetrySeal) ?? off;
    if (isDeepStrictEqual(this.#values.telemetry, sealed)) return;
    this.#values.telemetry = off;
    logFailure(
      'export telemetry',
      new Error('its settings were changed outside Gatehouse. Set the collector again.'),
    );
  }

  get values(): SettingValues {
    return this.#values;
  }

  set<Section extends SettingSection>(section: Section, after: SettingValues[Section], by: Decider): void {
    const before = this.#values[section];
    if (isDeepStrictEqual(before, after)) return;
    const values = { ...this.#values, [section]: after };
    const telemetrySeal = this.#audit.chain.seal('telemetry', values.telemetry);
    const summary = `Changed the ${section} settings`;
    this.#audit.changePolicy({ action: `settings.${section}`, summary, before, after, by }, () =>
      writeFact(this.#database, 'settings', JSON.stringify({ ...values, telemetrySeal })),
    );
    this.#values = values;
    this.#changes.announce('settings');
  }
}

import type { Decider } from '#shared/approval-views.ts';
import type { TelemetryStatus } from '#shared/telemetry-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import { maskCredentials } from '../../scanning/credentials.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Inbox } from '../../state/approvals/inbox.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import type { Settings } from '../../state/settings/settings.ts';
import type { Database } from '../../storage/database.ts';
import type { Servers } from '../../tools/servers/servers.ts';
import { AppLog, logFileIn, type AppEvent } from './app-log.ts';
import type { CollectorSettings } from './collector.ts';
import { reportHostEvents } from './host-events.ts';
import type { TelemetryEvent } from './log-records.ts';
import { MetricsToken } from './metrics-token.ts';
import type { QueuedEvent, Pipeline } from './pipeline.ts';

const FLUSH_MS = 20;

interface TelemetryParts {
  home: string;
  database: Database;
  audit: AuditLog;
  changes: Changes;
  settings: Settings;
  vault: Vault;
  mask: Mask;
  inbox: Inbox;
  servers: Servers;
}

/** Follows the settings, and feeds the audit log's rows and the host's own events to whatever is set up. */
export class Telemetry {
  readonly #parts: TelemetryParts;
  readonly #token: MetricsToken;
  /** Undefined unless a host is listening: a command that opens the data folder by itself exports nothing. */
  #running: { log: AppLog; stops: (() => void)[] } | undefined;
  #pipeline: Pipeline | undefined;
  #queued: QueuedEvent[] = [];
  #lastScrapedAt: number | null = null;

  constructor(parts: TelemetryParts) {
    this.#parts = parts;
    this.#token = new MetricsToken(parts.database, parts.audit);
  }

  start(port: number): void {
    const { home, mask, audit, changes } = this.#parts;
    this.#running = { log: new AppLog(home, mask), stops: [] };
    this.#running.stops.push(
      audit.listen((row) => row.type === 'call-start' || row.type === 'call-wait' || this.#enqueue(row)),
      changes.listen(['settings'], () => void this.#catchUp()),
      reportHostEvents(this.#parts, port, this.#report),
    );
    void this.#catchUp();
  }

  async close(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    for (const stop of running.stops) stop();
    await this.#catchUp();
    this.#running = undefined;
    await Promise.all([this.#pipeline?.close(), running.log.close()]);
  }

  async status(): Promise<Omit<TelemetryStatus, 'metricsUrl'>> {
    await this.#catchUp();
    const { madeAt } = this.#token;
    return {
      deliveries: this.#pipeline?.deliveries ?? [],
      prometheus: madeAt === null ? null : { madeAt, lastScrapedAt: this.#lastScrapedAt },
      logFile: logFileIn(this.#parts.home),
    };
  }

  async sendTest(): ReturnType<Pipeline['sendTest']> {
    const collector = this.#collector();
    if (!collector) throw new UserError('No collector is set up. See "gatehouse telemetry set --help".');
    return (await this.#load()).sendTest(collector);
  }

  makeMetricsToken(by: Decider): string {
    const token = this.#token.make(by);
    this.#lastScrapedAt = null;
    return token;
  }

  removeMetricsToken(by: Decider): void {
    this.#token.remove(by);
  }

  /** The metrics in Prometheus's text format, or why not. */
  async scrape(token: string): Promise<{ text: string } | 'not-set-up' | 'wrong-token'> {
    if (this.#token.madeAt === null) return 'not-set-up';
    if (!this.#token.accepts(token)) return 'wrong-token';
    const { meters } = await this.#load();
    await this.#catchUp();
    this.#lastScrapedAt = Date.now();
    return { text: await meters.forPrometheus() };
  }

  readonly #report = (event: AppEvent): void => {
    if (!this.#running) return;
    const { audit, mask } = this.#parts;
    // Masked first, since a secret with a part redacted would no longer be recognised.
    const detail = event.detail && audit.redacted(maskCredentials(mask.text(event.detail)));
    this.#enqueue(this.#running.log.write({ ...event, detail }));
  };

  #collector(): CollectorSettings | null {
    const { telemetry } = this.#parts.settings.values;
    const { otlpEndpoint } = telemetry;
    return otlpEndpoint === null ? null : { ...telemetry, otlpEndpoint };
  }

  #isSetUp(): boolean {
    return this.#token.madeAt !== null || this.#parts.settings.values.telemetry.otlpEndpoint !== null;
  }

  /** All that happens on a call's path. */
  #enqueue(event: TelemetryEvent): void {
    if (!this.#isSetUp()) return;
    if (this.#queued.push({ event, collector: this.#collector() }) === 1)
      setTimeout(() => void this.#catchUp(), FLUSH_MS).unref();
  }

  /** Brings the pipeline up to date with the settings and with what was queued. */
  async #catchUp(): Promise<void> {
    try {
      const pipeline =
        this.#running && (this.#pipeline ?? (this.#isSetUp() ? await this.#load() : undefined));
      const queued = this.#queued.splice(0);
      if (this.#running) pipeline?.update(queued, this.#collector());
    } catch (error) {
      logFailure('run its telemetry', error);
      // That failure was queued too, and would bring about the next.
      this.#queued = [];
    }
  }

  async #load(): Promise<Pipeline> {
    const { Pipeline } = await import('./pipeline.ts');
    return (this.#pipeline ??= new Pipeline({ ...this.#parts, report: this.#report }));
  }
}

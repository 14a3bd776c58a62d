import { setTimeout } from 'node:timers/promises';
import { SECRET_REFERENCE } from '#shared/secret-names.ts';
import type { TelemetrySettings } from '#shared/settings/telemetry-settings.ts';
import type { Delivery, OtlpSignal } from '#shared/telemetry-views.ts';
import { cutText } from '../../audit/abridge.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { Network } from '../../runtime/connections/http/network.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import type { AppEvent } from './app-log.ts';

const ANSWER_MS = 10_000;
const PAUSES_MS = [1000, 2000, 4000, 8000];
const LONGEST_PAUSE_MS = 30_000;
const PASSING_STATUSES = new Set([429, 502, 503, 504]);
const GRPC_PORT = '4317';

export type CollectorSettings = TelemetrySettings & { otlpEndpoint: string };

export interface CollectorParts {
  vault: Vault;
  mask: Mask;
  report: (event: AppEvent) => void;
}

export interface Batch {
  body: Uint8Array | undefined;
  count: number;
  /** How many the collector's answer says it left out. */
  rejectedBy: (answer: Uint8Array) => number | undefined;
}

interface Failure {
  problem: string;
  /** Absent if another try would fare no better. */
  retryAfterMs?: number;
}

/**
 * Posts OTLP batches, and keeps how that went. The SDK's own exporters cannot be stopped while they retry, and add
 * the environment's OTEL_EXPORTER_OTLP_HEADERS, which may hold the key to another program's collector.
 */
export class Collector {
  readonly deliveries: Record<OtlpSignal, Delivery> = {
    traces: untried('traces'),
    metrics: untried('metrics'),
    logs: untried('logs'),
  };
  readonly #settings: CollectorSettings;
  readonly #parts: CollectorParts;
  readonly #network = new Network();
  readonly #closed = new AbortController();

  constructor(settings: CollectorSettings, parts: CollectorParts) {
    this.#settings = settings;
    this.#parts = parts;
  }

  /** Never rejects. */
  async send(signal: OtlpSignal, batch: Batch, retries: boolean): Promise<void> {
    const delivery = this.deliveries[signal];
    const closed = this.#closed.signal;
    for (const pause of [...(retries ? PAUSES_MS : []), undefined]) {
      if (closed.aborted) return;
      const result = await this.#post(signal, batch);
      if (typeof result === 'number') {
        delivery.sent += batch.count - result;
        delivery.dropped += result;
        delivery.lastSentAt = Date.now();
        return this.#note(delivery, result > 0 ? 'The collector rejected part of what was sent.' : null);
      }
      this.#note(delivery, result.problem);
      if (pause === undefined || result.retryAfterMs === undefined) break;
      const wait = Math.min(Math.max(pause, result.retryAfterMs), LONGEST_PAUSE_MS);
      await setTimeout(wait, null, { signal: closed }).catch(() => {});
    }
    delivery.dropped += batch.count;
  }

  /** Gives up what is under way. */
  close(): Promise<void> {
    this.#closed.abort();
    return this.#network.close();
  }

  /** How many were rejected, or why all were. */
  async #post(signal: OtlpSignal, { body, count, rejectedBy }: Batch): Promise<number | Failure> {
    const url = new URL(`${this.#settings.otlpEndpoint}/v1/${signal}`);
    const late = AbortSignal.timeout(ANSWER_MS);
    try {
      const response = await this.#network.toServer(url, {
        method: 'POST',
        headers: { ...this.#headers(), 'content-type': 'application/x-protobuf' },
        body: body ? Buffer.from(body) : null,
        signal: AbortSignal.any([late, this.#closed.signal]),
      });
      const answer = await response.bytes();
      if (!response.ok) return refusalOf(response, url);
      const type = response.headers.get('content-type') ?? '';
      if (type.startsWith('text/html'))
        return { problem: `${url.href} is a web page, not an OTLP collector.` };
      return type.includes('protobuf') ? Math.min(rejectedBy(answer) ?? 0, count) : 0;
    } catch (error) {
      if (error instanceof UnusableSecret) return { problem: error.message };
      const cause = late.aborted
        ? `No answer from ${url.host} in ${ANSWER_MS / 1000} s.`
        : `The collector ${error instanceof UserError ? '' : 'failed: '}${messageOf(error)}`;
      const hint = url.port === GRPC_PORT ? ' Port 4317 is usually gRPC; OTLP over HTTP is on 4318.' : '';
      return { problem: cause + hint, retryAfterMs: 0 };
    }
  }

  /** Read for each request, so that a replaced key applies at once. */
  #headers(): Record<string, string> {
    const secretOf = (_reference: string, name: string) => {
      const secret = this.#parts.vault.resolve(name)?.trim();
      if (secret === undefined)
        throw new UnusableSecret(`The secret ${name} has no value, so nothing is sent.`);
      if (/[^ -~]/.test(secret))
        throw new UnusableSecret(`The secret ${name} has a character that cannot go in a header.`);
      return secret;
    };
    return Object.fromEntries(
      this.#settings.headers.map(({ name, value }) => [name, value.replace(SECRET_REFERENCE, secretOf)]),
    );
  }

  #note(delivery: Delivery, problem: string | null): void {
    if (this.#closed.signal.aborted) return;
    const { signal, problem: before } = delivery;
    delivery.problem = problem && cutText(this.#parts.mask.text(problem), 500);
    if ((before === null) === (problem === null)) return;
    this.#parts.report({
      level: problem === null ? 'info' : 'warn',
      event: 'export.state',
      message: `The export of ${signal} ${problem === null ? 'works again' : 'fails'}.`,
      detail: delivery.problem ?? undefined,
    });
  }
}

class UnusableSecret extends Error {}

function untried(signal: OtlpSignal): Delivery {
  return { signal, sent: 0, dropped: 0, lastSentAt: null, problem: null };
}

/** The answer's body is left out: it may repeat a header. */
function refusalOf({ status, headers }: Response, url: URL): Failure {
  const answered = `${url.href} answered ${status}.`;
  if (PASSING_STATUSES.has(status))
    return { problem: answered, retryAfterMs: Number(headers.get('retry-after')) * 1000 || 0 };
  if (status === 401 || status === 403) return { problem: `${answered} Check the key in the headers.` };
  if (status === 404)
    return { problem: `${answered} The address is wrong, or it does not take this signal.` };
  return { problem: status < 400 ? `${answered} Redirects are not followed.` : answered };
}

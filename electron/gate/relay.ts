import { cutNotice } from '#shared/cut-notices.ts';
import { KB, type Limits } from '#shared/limits.ts';
import type { Json } from '../base/json.ts';
import { UserError } from '../base/user-error.ts';
import type { InputRequests } from '../runtime/connections/contract.ts';
import type { RunContext } from '../runtime/runnable-tool.ts';
import { AUTHOR } from '../state/agents/identities.ts';
import { describePrincipal, sharedIdOf } from '../state/agents/principal.ts';
import type { Settings } from '../state/settings/settings.ts';
import type { ServerQuestions } from '../tools/servers/server-questions.ts';
import type { Permit } from './authorize.ts';
import { type CallRecord, traceparentOf } from './call-record.ts';
import type { Call } from './call.ts';
import type { Delivery, OutputFilter } from './output/filter.ts';
import { DATA_NOTICE } from './output/notices.ts';
import { cutToBytes, requireWithinLimits, shorten } from './output/size-limits.ts';
import { reportWaiting } from './report-waiting.ts';
import { asServers, canAnswer } from './server-requests.ts';

/** What a client cannot answer, the window can. */
const ANY_ELICITATION = { form: {}, url: {} };

interface RelayParts {
  filter: OutputFilter;
  questions: ServerQuestions;
  settings: Settings;
  limits: Limits;
}

/** Passes a running tool's progress, logs and questions to its caller. */
export class Relay {
  readonly #parts: RelayParts;

  constructor(parts: RelayParts) {
    this.#parts = parts;
  }

  contextFor(
    target: Permit,
    call: Call,
    { callId, trace }: CallRecord,
  ): Omit<RunContext, 'callId' | 'detach'> {
    const { filter, limits, settings } = this.#parts;
    const { onProgress, onLog, client } = call;
    const delivery = { principal: target.principal, tool: target.tool, args: target.args, callId };
    const isTraced = trace.parentSpanId !== undefined || settings.values.telemetry.otlpEndpoint !== null;
    const sampling = client?.capabilities.sampling;
    const [progressBudget, logBudget] = [new MessageBudget(), new MessageBudget()];
    return {
      signal: call.cancelled,
      principalId: sharedIdOf(target.principal),
      agent: { id: sharedIdOf(target.principal), name: describePrincipal(target.principal) },
      traceparent: isTraced ? traceparentOf(trace) : undefined,
      capabilities: { elicitation: ANY_ELICITATION, ...(sampling && { sampling }) },
      onProgress:
        onProgress &&
        (({ message, ...numbers }) => {
          if (!progressBudget.admits(() => message?.length ?? 0)) return;
          if (message === undefined) return onProgress(numbers);
          const told = filter.filter(
            delivery,
            { message },
            (masked) => cutToBytes(masked.message, limits.resultTextBytes),
            (text) => DATA_NOTICE + text,
          );
          onProgress({ ...numbers, message: told });
        }),
      onLog:
        onLog &&
        (({ level, logger, data }) => {
          if (!logBudget.admits(() => JSON.stringify([level, logger, data]).length)) return;
          onLog(
            filter.filter(delivery, { level, logger, data: data ?? null }, (masked) => {
              const short = shorten(masked.data, limits);
              return requireWithinLimits(
                { ...masked, data: short === undefined ? cutNotice(limits.resultTextBytes) : short },
                limits,
              );
            }),
          );
        }),
      askForInput: async (requests, signal) => {
        const answers = await this.#gatherInput(delivery, call, requests, signal);
        // The wait may have been long, and an answer lets the call go on.
        target.recheck();
        return answers;
      },
    };
  }

  /** Puts each of a server's requests to the calling client, or to the window if that client cannot answer it. */
  async #gatherInput(
    delivery: Delivery,
    call: Call,
    requests: InputRequests,
    signal: AbortSignal,
  ): Promise<Json> {
    const { filter, questions, limits } = this.#parts;
    const { source } = delivery.tool;
    const { client } = call;
    const isRefused = (method: string) => questions.areRefused && method === 'elicitation/create';
    const { forClient = [], forWindow = [] } = Object.groupBy(Object.entries(requests), ([, request]) =>
      client && canAnswer(client.capabilities, request) && !isRefused(request.method)
        ? 'forClient'
        : 'forWindow',
    );
    if (forWindow.some(([, { method }]) => method !== 'elicitation/create'))
      throw new UserError(
        `The server "${source}" asked for sampling, which the calling client does not offer.`,
      );

    const over = new AbortController();
    const until = AbortSignal.any([signal, over.signal]);

    async function askClient(): Promise<Json> {
      if (!client || forClient.length === 0) return {};
      // A key is the server's word too, and may come out masked.
      const sent = forClient.map(([key, { method, params = {} }]) => {
        const told = filter.filter({ ...delivery, instructs: true }, { key, params }, (masked) =>
          requireWithinLimits(masked, limits),
        );
        return {
          key,
          shownKey: told.key,
          request: { method, params: asServers(source, method, told.params) },
        };
      });
      const answers = await client.ask(
        Object.fromEntries(sent.map(({ shownKey, request }) => [shownKey, request])),
        until,
      );
      return Object.fromEntries(sent.map(({ key, shownKey }) => [key, answers[shownKey]]));
    }

    async function askWindow(): Promise<Json> {
      if (forWindow.length === 0) return {};
      const agent = delivery.principal === AUTHOR ? null : delivery.principal.name;
      const stopReporting = reportWaiting(
        call,
        `Waiting for the user to answer the server "${source}" in Gatehouse`,
      );
      return questions.askerFor(source, agent)(Object.fromEntries(forWindow), until).finally(stopReporting);
    }

    const [fromClient, fromWindow] = await Promise.all([askClient(), askWindow()]).finally(() =>
      over.abort(),
    );
    return { ...fromClient, ...fromWindow };
  }
}

const BURST = 200;
const PER_SECOND = 20;
const CHARACTERS_PER_MESSAGE = 4 * KB;
/** So that one huge message silences a call for ten seconds at most. */
const MOST_OWED = 10 * PER_SECOND;

/** Bounds a call's progress or log messages, since every agent waits while one is masked and scanned. */
class MessageBudget {
  #credit = BURST;
  #at = performance.now();

  /** A long message counts as several. */
  admits(lengthOf: () => number): boolean {
    const now = performance.now();
    this.#credit = Math.min(BURST, this.#credit + ((now - this.#at) * PER_SECOND) / 1000);
    this.#at = now;
    if (this.#credit < 1) return false;
    // First, since measuring may throw.
    this.#credit -= 1;
    this.#credit = Math.max(-MOST_OWED, this.#credit - Math.floor(lengthOf() / CHARACTERS_PER_MESSAGE));
    return true;
  }
}

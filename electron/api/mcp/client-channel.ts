// oxlint-disable typescript/no-deprecated -- log messages are deprecated, but servers still send them
import { randomUUID } from 'node:crypto';
import {
  isSpecType,
  LOG_LEVEL_META_KEY,
  SdkError,
  type ClientCapabilities,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { rounded } from '#shared/exact-json.ts';
import type { Json } from '../../base/json.ts';
import type { Call } from '../../gate/call.ts';
import type { AskForInput } from '../../runtime/connections/contract.ts';

const anyResult = z.looseObject({});

/**
 * Progress and log messages go to the request that stands for the call at that moment, if any does.
 * A caller that has gone misses nothing, so failures are dropped.
 */
export function notificationsOf(
  first: ServerContext,
  current: () => ServerContext | undefined = () => first,
): Pick<Call, 'onProgress' | 'onLog'> {
  const { _meta, envelope } = first.mcpReq;
  const takesLogs = envelope === undefined || LOG_LEVEL_META_KEY in envelope;
  let last = -Infinity;
  let shift = 0;

  // A wait for a person, the server, and each of its rounds all count from their own start.
  const onProgress: Call['onProgress'] = ({ progress, total, message }) => {
    if (progress + shift <= last) shift = last + 1 - progress;
    last = progress + shift;
    const mcpReq = current()?.mcpReq;
    const progressToken = mcpReq?._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = {
      progressToken,
      progress: last,
      total: total === undefined ? undefined : total + shift,
      message,
    };
    mcpReq?.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  const onLog: Call['onLog'] = ({ level, data, logger }) => {
    if (!isSpecType.LoggingLevel(level)) return;
    current()
      ?.mcpReq.log(level, data, typeof logger === 'string' ? logger : undefined)
      .catch(() => {});
  };
  return {
    onProgress: _meta?.progressToken === undefined ? undefined : onProgress,
    onLog: takesLogs ? onLog : undefined,
  };
}

/** Without a session, closing the request is the only way to cancel it. */
export function sessionlessChannel(context: ServerContext): ClientChannel {
  return { cancelled: context.mcpReq.signal, ...notificationsOf(context) };
}

/** In a 2025 session a client cancels with a notification, and a dropped connection or a closed session says nothing. */
export function sessionChannel(
  context: ServerContext,
  capabilities: ClientCapabilities,
  answerMs: number,
): ClientChannel {
  const { mcpReq, http } = context;
  const cancelled = new AbortController();
  const onAbort = () => {
    if (!(mcpReq.signal.reason instanceof SdkError)) cancelled.abort();
  };
  if (mcpReq.signal.aborted) onAbort();
  else mcpReq.signal.addEventListener('abort', onAbort);
  const gone = AbortSignal.any([mcpReq.signal, ...(http?.req ? [http.req.signal] : [])]);

  const ask: AskForInput = async (requests, signal) => {
    const options = { signal: AbortSignal.any([signal, gone]), timeout: answerMs };
    const answers: [string, Json][] = [];
    for (const [key, { method, params }] of Object.entries(requests)) {
      // Only the 2025 revisions need an id here.
      const sent = params?.mode === 'url' ? { elicitationId: randomUUID(), ...params } : { ...params };
      const answer = await mcpReq.send({ method, params: sent }, anyResult, options);
      if (!isAnswerTo(method, answer)) throw new Error(`The client's answer to ${method} is malformed.`);
      answers.push([key, answer]);
    }
    return Object.fromEntries(answers);
  };
  return {
    cancelled: cancelled.signal,
    gone,
    client: { capabilities, ask, leavesToAnswer: false },
    ...notificationsOf(context),
  };
}

export function isAnswerTo(method: string, answer: unknown): boolean {
  return method === 'elicitation/create'
    ? isSpecType.ElicitResult(rounded(answer))
    : isSpecType.CreateMessageResultWithTools(rounded(answer));
}

/** How a call ends early, and how its caller is reached while it runs. */
export type ClientChannel = Pick<Call, 'cancelled' | 'gone' | 'onProgress' | 'onLog' | 'client' | 'claims'>;

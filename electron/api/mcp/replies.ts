import { ProtocolError, ProtocolErrorCode, type CallToolResult } from '@modelcontextprotocol/server';
import { isRecord } from '#shared/is-record.ts';
import { textOf } from '../../gate/call-record.ts';
import type { Answer } from '../../gate/call.ts';
import { SERVER_ERROR } from './rpc-error.ts';

const URL_QUESTIONS: number = ProtocolErrorCode.UrlElicitationRequired;

export function toolReply({ outcome, result, protocolError }: Answer): CallToolResult {
  if (protocolError) throw new ProtocolError(protocolError.code, protocolError.message, protocolError.data);
  if (outcome === 'unreachable') throw new ProtocolError(ProtocolErrorCode.InvalidParams, textOf(result));
  return result;
}

/** Only a tool's result can say that it failed, so here a refusal is an error, with its `_meta` as the data. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the handler's method says which result it is
export function featureReply<Result>(answer: Answer, unknown: () => ProtocolError): Result {
  if (answer.outcome === 'unreachable') throw unknown();
  const result = toolReply(answer);
  if (!answer.featureResult) throw new ProtocolError(SERVER_ERROR, textOf(result), result._meta);
  return answer.featureResult as Result;
}

/** The 2026 revision has no error for "visit this address first", so its clients get that in words. */
export function forModernClient(answer: Answer): Answer {
  const { code, message, data } = answer.protocolError ?? {};
  if (code !== URL_QUESTIONS) return answer;
  const questions: unknown[] = isRecord(data) && Array.isArray(data.elicitations) ? data.elicitations : [];
  const lines = questions
    .filter(isRecord)
    .map((question) => `${String(question.message)}\n${String(question.url)}`);
  return {
    ...answer,
    protocolError: { code: SERVER_ERROR, message: [message, ...lines].join('\n\n'), data },
  };
}

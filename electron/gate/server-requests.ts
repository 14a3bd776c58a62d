import { ProtocolErrorCode, type ClientCapabilities } from '@modelcontextprotocol/server';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf, type Json } from '../base/json.ts';
import type { InputRequests } from '../runtime/connections/contract.ts';
import type { ToolRun } from '../runtime/runnable-tool.ts';

type InputRequest = InputRequests[string];
type RpcError = NonNullable<ToolRun['protocolError']>;

const URL_QUESTIONS: number = ProtocolErrorCode.UrlElicitationRequired;

export function canAnswer(
  { elicitation, sampling }: ClientCapabilities,
  { method, params = {} }: InputRequest,
): boolean {
  if (method === 'sampling/createMessage')
    return (params.tools ?? params.toolChoice) === undefined
      ? sampling !== undefined
      : sampling?.tools !== undefined;
  if (!elicitation) return false;
  if (params.mode === 'url') return elicitation.url !== undefined && isWebAddress(params.url);
  // A client that names no mode takes forms.
  return elicitation.form !== undefined || elicitation.url === undefined;
}

/** The parameters of a server's request as a client gets them. To the client, every request comes from Gatehouse. */
export function asServers(source: string, method: string, params: Json): Json {
  // A progress token would be taken for one of Gatehouse's own.
  const { progressToken: _progressToken, ...meta } = fieldsOf(params._meta);
  // Even "thisServer" would take in what every other server behind Gatehouse returned.
  const { includeContext: _includeContext, _meta, ...rest } = params;
  const sent = Object.keys(meta).length > 0 ? { ...rest, _meta: meta } : rest;
  return method === 'elicitation/create' ? marked(source, sent) : sent;
}

/** A 2025 server can also put its questions in an error. */
export function markUrlQuestions(source: string, error: RpcError): RpcError {
  const { code, data } = error;
  if (code !== URL_QUESTIONS || !isRecord(data) || !Array.isArray(data.elicitations)) return error;
  const questions = data.elicitations.filter(isRecord).filter(({ url }) => isWebAddress(url));
  return { ...error, data: { ...data, elicitations: questions.map((question) => marked(source, question)) } };
}

function marked(source: string, question: Json): Json {
  const message = typeof question.message === 'string' ? question.message : '';
  return {
    ...question,
    message: `The server "${source}" asks this. It is not a Gatehouse approval.\n\n${message}`,
  };
}

function isWebAddress(url: unknown): boolean {
  return typeof url === 'string' && /^https?:\/\//i.test(url);
}

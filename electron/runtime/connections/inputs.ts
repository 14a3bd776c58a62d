import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ProtocolError, ProtocolErrorCode, type ClientCapabilities } from '@modelcontextprotocol/client';
import { fieldsOf, type Json } from '../../base/json.ts';
import type { AskForInput, ConnectionOptions, InputRequests } from './contract.ts';

type Config = ConnectionOptions['config'];

const ANY_INPUT: ClientCapabilities = { elicitation: { form: {}, url: {} }, sampling: {} };

/** What a server is told that it may ask for. */
export function capabilitiesFor(config: Config, { elicitation, sampling } = ANY_INPUT): Json {
  return {
    ...(elicitation && { elicitation }),
    ...(config.allowSampling && sampling && { sampling }),
    ...(config.roots.length > 0 && { roots: {} }),
  };
}

/** Roots are answered here. The rest is put to `ask` in one batch, unless any of it is not allowed. */
export async function answerInputs(
  requests: Json,
  config: Config,
  ask: AskForInput,
  signal: AbortSignal,
): Promise<Json> {
  const answers: [string, unknown][] = [];
  const questions: [string, InputRequests[string]][] = [];
  for (const [key, request] of Object.entries(requests)) {
    const { method, params } = fieldsOf(request);
    if (method === 'roots/list') {
      const roots = config.roots.map((root) => ({ uri: pathToFileURL(root).href, name: basename(root) }));
      answers.push([key, { roots }]);
    } else if (
      method === 'elicitation/create' ||
      (method === 'sampling/createMessage' && config.allowSampling)
    ) {
      questions.push([key, { method, params: fieldsOf(params) }]);
    } else {
      throw new ProtocolError(
        ProtocolErrorCode.MethodNotFound,
        method === 'sampling/createMessage'
          ? `Sampling is off for "${config.name}". It can be allowed in that server's settings in Gatehouse.`
          : 'Method not found',
      );
    }
  }
  const given = questions.length > 0 ? await ask(Object.fromEntries(questions), signal) : {};
  return Object.fromEntries([...answers, ...questions.map(([key]) => [key, given[key]] as const)]);
}

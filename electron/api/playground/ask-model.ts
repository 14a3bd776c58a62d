import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Tool } from '@modelcontextprotocol/server';
import {
  APICallError,
  jsonSchema,
  simulateStreamingMiddleware,
  streamText,
  wrapLanguageModel,
  type AssistantContent,
  type ContentPart,
  type JSONSchema7,
  type LanguageModelMiddleware,
  type ModelMessage,
  type ToolSet,
} from 'ai';
import { parseExact } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import type { ChatStep } from '#shared/playground.ts';
import { cutDeepParts } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import type { Network } from '../../runtime/connections/http/network.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import { describeBreak, describeRefusal, describeStrangeAnswer } from './provider-failures.ts';
import type { Provider } from './providers.ts';
import { ToolAliases } from './tool-aliases.ts';
import { requireStream, Unstreamed } from './unstreamed.ts';

/** A local model may first have to be loaded. */
const SILENCE_MINUTES = 5;
const MOST_CHARACTERS = 1_000_000;
const MOST_CALLS = 100;

const UNFINISHED: Partial<Record<string, string>> = {
  length: 'The model reached its limit of tokens before it had finished.',
  'content-filter': 'The provider’s content filter ended this reply.',
};

// Otherwise the SDK prints them on the host's terminal.
globalThis.AI_SDK_LOG_WARNINGS = false;

interface ModelRequest {
  provider: Provider;
  network: Network;
  model: string;
  instructions: string;
  messages: ModelMessage[];
  tools: Tool[];
  mask: Mask;
  stopped: AbortSignal;
  /** An answer that has come in one piece, to read in place of asking again. */
  whole?: string;
}

export interface ModelCall {
  id: string;
  tool: string;
  /** The text as it was sent, if it is not JSON. */
  input: unknown;
}

interface ModelAnswer {
  calls: ModelCall[];
  /** The answer as it must be sent back with its calls' results, signed reasoning included. */
  content: AssistantContent;
  tokens: ChatStep['tokens'];
  /** Why the provider ended it early. Then its calls may be incomplete. */
  unfinished: string | undefined;
}

type OnText = (kind: 'text' | 'reasoning', text: string) => void;

/** One streamed request. It runs no tool, and rejects with a message for the user unless the answer came whole. */
export async function askModel(request: ModelRequest, onText: OnText): Promise<ModelAnswer> {
  const { provider, mask } = request;
  const over = new AbortController();
  // The SDK's own timeouts start only once the headers have come.
  const silence = setTimeout(() => over.abort(), SILENCE_MINUTES * 60_000);
  const limits = { over: over.signal, silence };
  let whole: string | undefined;
  try {
    return await stream(request, onText, limits).catch((error: unknown) => {
      if (!(error instanceof Unstreamed)) throw error;
      whole = error.body;
      return stream({ ...request, whole }, onText, limits);
    });
  } catch (error) {
    if (over.signal.aborted)
      throw new UserError(`${provider.name} sent nothing for ${SILENCE_MINUTES} minutes.`);
    if (APICallError.isInstance(error) && error.statusCode !== undefined && error.statusCode >= 300) {
      const { statusCode: status, responseHeaders: headers, responseBody: body = '' } = error;
      throw new UserError(describeRefusal(provider, { status, headers: new Headers(headers), body }, mask));
    }
    if (whole !== undefined && !(error instanceof UserError))
      throw new UserError(describeStrangeAnswer(provider, whole, mask));
    throw new UserError(describeBreak(provider, error, mask));
  } finally {
    clearTimeout(silence);
    over.abort();
  }
}

async function stream(
  request: ModelRequest,
  onText: OnText,
  { over, silence }: { over: AbortSignal; silence: NodeJS.Timeout },
): Promise<ModelAnswer> {
  const { instructions, messages, tools, stopped, whole } = request;
  const aliases = new ToolAliases(tools.map(({ name }) => name));
  const inputTexts: string[] = [];
  const result = streamText({
    model: wrapLanguageModel({
      model: modelOf(request),
      middleware: [
        keepingInputs(inputTexts),
        ...(whole === undefined ? [] : [simulateStreamingMiddleware()]),
      ],
    }),
    instructions: instructions.trim() || undefined,
    messages: messages.map((message) => aliases.applyTo(message)),
    tools: Object.fromEntries(
      tools.map(({ name, description, inputSchema }) => [
        aliases.aliasOf(name),
        { description, inputSchema: jsonSchema(inputSchema as JSONSchema7) },
      ]),
    ),
    // The Responses API keeps each chat on OpenAI's servers unless it is told not to.
    providerOptions: { openai: { store: false } },
    abortSignal: AbortSignal.any([stopped, over]),
    // A person is watching, and would rather hear of a 429 than wait in silence.
    maxRetries: 0,
    onError() {},
  });

  let characters = 0;
  let [callsBegun, callsEnded] = [0, 0];
  for await (const part of result.stream) {
    silence.refresh();
    if (part.type === 'error') throw part.error;
    if (part.type === 'abort') throw new Error('The stream was given up.');
    if (part.type === 'tool-input-start') callsBegun++;
    if (part.type === 'tool-call') callsEnded++;
    if (Math.max(callsBegun, callsEnded) > MOST_CALLS)
      throw new UserError(`asked for more than ${MOST_CALLS} calls at once. None ran.`);
    if (part.type === 'tool-input-delta') characters += part.delta.length;
    if (part.type === 'text-delta' || part.type === 'reasoning-delta') {
      characters += part.text.length;
      onText(part.type === 'text-delta' ? 'text' : 'reasoning', part.text);
    }
    if (characters > MOST_CHARACTERS)
      throw new UserError('sent more than a million characters in one answer.');
  }

  const { content: parsed, usage, finishReason } = await result.finalStep;
  if (finishReason === 'interrupted' || finishReason === 'error') throw new Error('The stream has no end.');
  const content = parsed.map((part) =>
    part.type === 'tool-call'
      ? {
          ...part,
          toolName: aliases.nameOf(part.toolName),
          input: exactInput(inputTexts.shift(), part.input),
        }
      : part,
  );
  const calls = content
    .filter((part) => part.type === 'tool-call')
    .map(({ toolCallId, toolName, input }): ModelCall => ({ id: toolCallId, tool: toolName, input }));
  const { inputTokens: input, outputTokens: output = 0 } = usage;
  return {
    calls,
    content: content.flatMap(asSentBack),
    tokens: input === undefined ? null : { input, output },
    unfinished: UNFINISHED[finishReason],
  };
}

/** Collects each call's arguments as the model wrote them, since the SDK rounds their numbers. */
function keepingInputs(texts: string[]): LanguageModelMiddleware {
  return {
    async wrapStream({ doStream }) {
      const response = await doStream();
      const parts = response.stream.pipeThrough(
        new TransformStream({
          transform(part, controller) {
            if (part.type !== 'tool-call') return controller.enqueue(part);
            texts.push(part.input);
            return controller.enqueue({ ...part, input: cutDeepParts(part.input) });
          },
        }),
      );
      return { ...response, stream: parts };
    },
  };
}

function exactInput(text: string | undefined, asSdkRead: unknown): unknown {
  try {
    return parseExact(cutDeepParts(text ?? ''));
  } catch {
    return asSdkRead;
  }
}

function asSentBack(part: ContentPart<ToolSet>): Exclude<AssistantContent, string> {
  if (part.type === 'tool-call') {
    const { toolCallId, toolName, providerMetadata: providerOptions } = part;
    return [
      {
        type: 'tool-call',
        toolCallId,
        toolName,
        input: isRecord(part.input) ? part.input : {},
        providerOptions,
      },
    ];
  }
  if (part.type === 'reasoning' || (part.type === 'text' && part.text.trim() !== ''))
    return [{ type: part.type, text: part.text, providerOptions: part.providerMetadata }];
  return [];
}

function modelOf({ provider: { api, baseUrl, key }, network, model, whole }: ModelRequest) {
  const settings = {
    baseURL: baseUrl,
    // Given even when empty, or the SDK would send a key from the environment.
    apiKey: key,
    fetch: async (url: string | URL | Request, init?: RequestInit) =>
      whole === undefined
        ? requireStream(await network.toServer(url instanceof Request ? url.url : url, init))
        : new Response(whole),
  };
  if (api === 'anthropic') return createAnthropic(settings)(model);
  if (api === 'responses') return createOpenAI(settings).responses(model);
  return createOpenAICompatible({ ...settings, name: 'provider', includeUsage: true })(model);
}

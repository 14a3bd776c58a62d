import { z } from 'zod';

/** `openai` is Chat Completions, on which OpenAI's own newer models cannot both reason and call tools. */
const PROVIDER_APIS = ['openai', 'responses', 'anthropic'] as const;
export type ProviderApi = (typeof PROVIDER_APIS)[number];

export const PROVIDER_PRESETS = [
  { name: 'Ollama', api: 'openai', baseUrl: 'http://127.0.0.1:11434/v1' },
  { name: 'LM Studio', api: 'openai', baseUrl: 'http://127.0.0.1:1234/v1' },
  { name: 'llama.cpp', api: 'openai', baseUrl: 'http://127.0.0.1:8080/v1' },
  { name: 'OpenAI', api: 'responses', baseUrl: 'https://api.openai.com/v1' },
  { name: 'Anthropic', api: 'anthropic', baseUrl: 'https://api.anthropic.com/v1' },
] as const;

/** People paste a server's bare address, or a whole endpoint, as often as the base itself. */
export const baseUrlSchema = z.string().transform((typed, context) => {
  const refuse = (message: string) => {
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  };
  const url = URL.parse(typed.trim());
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    return refuse('start the address with http:// or https://');
  if (url.username || url.password || url.search)
    return refuse('leave out the password or query, and give a key as the API key');
  const path = url.pathname.replace(/(?:\/(?:chat\/completions|responses|messages|models))?\/*$/, '');
  return url.origin + (path || '/v1');
});

export const providerInputSchema = z.object({
  /** Left out for a new provider. */
  id: z.string().optional(),
  name: z.string().trim().min(1, 'give the provider a name').max(60),
  api: z.enum(PROVIDER_APIS),
  baseUrl: baseUrlSchema,
  /** Left out, the stored key stays, unless the address changes. '' removes it. */
  key: z
    .string()
    .trim()
    .max(4096)
    .transform((key) => key.replace(/^bearer\s+/i, ''))
    .refine((key) => /^[!-~]*$/.test(key), 'a key has no spaces or special letters; copy it again')
    .optional(),
});
export type ProviderInput = z.infer<typeof providerInputSchema>;

export interface ProviderView {
  id: string;
  name: string;
  api: ProviderApi;
  baseUrl: string;
  hasKey: boolean;
}

export function isOnThisMachine(baseUrl: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(URL.parse(baseUrl)?.hostname ?? '');
}

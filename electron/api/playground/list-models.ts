import { z } from 'zod';
import { readJsonc } from '#shared/jsonc.ts';
import { UserError } from '../../base/user-error.ts';
import { Network } from '../../runtime/connections/http/network.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import { describeBreak, describeRefusal } from './provider-failures.ts';
import type { Provider } from './providers.ts';

const WAIT_SECONDS = 15;

/** Ollama has null for no models. */
const listSchema = z.object({ data: z.array(z.object({ id: z.string().min(1) })).nullable() });

export async function listModels(provider: Provider, mask: Mask): Promise<string[]> {
  const answer = await requestList(provider, mask);
  if (answer.status >= 300) throw new UserError(describeRefusal(provider, answer, mask));
  const read = readJsonc(answer.body);
  const list = listSchema.safeParse(read.ok && read.value);
  if (!list.success)
    throw new UserError(`${provider.name} did not answer with a list of models. Check its base URL.`);
  return [...new Set(list.data.data?.map(({ id }) => mask.text(id)))];
}

async function requestList(provider: Provider, mask: Mask) {
  const { name, api, baseUrl, key } = provider;
  const [path, headers]: [string, Record<string, string>] =
    api === 'anthropic'
      ? ['/models?limit=1000', { 'x-api-key': key, 'anthropic-version': '2023-06-01' }]
      : ['/models', key === '' ? {} : { authorization: `Bearer ${key}` }];
  const network = new Network();
  const signal = AbortSignal.timeout(WAIT_SECONDS * 1000);
  try {
    const response = await network.toServer(baseUrl + path, { headers, signal });
    return { status: response.status, headers: response.headers, body: await response.text() };
  } catch (error) {
    throw new UserError(
      signal.aborted
        ? `${name} did not answer within ${WAIT_SECONDS} s.`
        : describeBreak(provider, error, mask),
    );
  } finally {
    await network.close();
  }
}

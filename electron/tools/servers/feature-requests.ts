import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { isSpecType } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { rounded } from '#shared/exact-json.ts';
import type { Json } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import { pagesOf } from '../../runtime/connections/pages.ts';
import type { ToolRun } from '../../runtime/runnable-tool.ts';
import { withoutNulls } from './seen.ts';

const MOST_RESOURCES = 5000;
const MOST_PAGES = 500;
/** Of a list as JSON. It is scanned each time that it is shown. */
const MOST_CHARACTERS = 2_000_000;
const METHOD_NOT_FOUND: number = ProtocolErrorCode.MethodNotFound;

const methodSchema = z.enum([
  'prompts/get',
  'resources/list',
  'resources/read',
  'resources/subscribe',
  'completion/complete',
]);
export type FeatureMethod = z.infer<typeof methodSchema>;

const completionSchema = z
  .object({
    values: z.array(z.string()),
    total: z.int().optional().catch(undefined),
    hasMore: z.boolean().optional().catch(undefined),
  })
  .catch({ values: [] });

type Send = (method: string, params: Json) => Promise<Json>;

/** Puts one request for prompts or resources to a server. */
export async function requestFeature(named: unknown, params: Json, send: Send): Promise<ToolRun> {
  const method = methodSchema.parse(named);
  if (method === 'resources/list') {
    const resources = await listResources(send);
    return answered({ resources }, resources.length === 0);
  }
  if (method === 'completion/complete') {
    const answer = await send(method, params).catch(emptyIfUnsupported);
    const completion = completionSchema.parse(rounded(answer.completion));
    return answered({ completion }, completion.values.length === 0);
  }
  // What a client kept in a cache would not pass the gate again.
  const { ttlMs: _ttlMs, cacheScope: _cacheScope, ...answer } = await send(method, params);
  if (method === 'resources/subscribe') return answered({}, true);
  const field = method === 'prompts/get' ? 'messages' : 'contents';
  if (!Array.isArray(answer[field])) throw new UserError(`The server answered ${method} without ${field}.`);
  return answered(answer, false);
}

function answered(featureResult: Json, hasNoServerText: boolean): ToolRun {
  return { outcome: 'ok', result: { content: [] }, featureResult, hasNoServerText };
}

async function listResources(send: Send): Promise<Json[]> {
  const resources: Json[] = [];
  let characters = 0;
  let pages = 0;
  for await (const { entries } of pagesOf((params) => send('resources/list', params), 'resources')) {
    for (const resource of entries.slice(0, MOST_RESOURCES).flatMap(resourceOf)) {
      characters += JSON.stringify(resource).length;
      if (characters > MOST_CHARACTERS || resources.push(resource) === MOST_RESOURCES) return resources;
    }
    if (++pages === MOST_PAGES) break;
  }
  return resources;
}

/** A client would refuse every server's resources over one malformed field, so that is left out. */
function resourceOf(entry: unknown): Json[] {
  const fields = withoutNulls(entry);
  if (isSpecType.Resource(rounded(fields))) return [fields];
  const needed = { uri: fields.uri, name: typeof fields.name === 'string' ? fields.name : fields.uri };
  if (!isSpecType.Resource(needed)) return [];
  const sound = Object.entries(fields).filter(([key, value]) =>
    isSpecType.Resource({ ...needed, [key]: rounded(value) }),
  );
  return [{ ...needed, ...Object.fromEntries(sound) }];
}

/** Gatehouse offers completions for all its servers, and many have none. */
function emptyIfUnsupported(error: unknown): Json {
  if (error instanceof ProtocolError && error.code === METHOD_NOT_FOUND) return {};
  throw error;
}

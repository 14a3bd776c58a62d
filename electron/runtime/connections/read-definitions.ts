import type { Json } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import type { Definitions } from './contract.ts';
import { SessionExpired } from './failures.ts';
import type { Handshake } from './handshake.ts';
import { pagesOf } from './pages.ts';
import { MOST_MESSAGE_BYTES } from './wire.ts';

const MOST_ENTRIES = 5000;
const MOST_EMPTY_PAGES = 20;
const TOOLS_MS = 30_000;
/** Tools wait this long for a list that they do not need. */
const EXTRAS_MS = 5000;

type Ask = (method: string, params: Json, silenceMs: number) => Promise<Json>;

/** Prompts or templates that cannot be read stay as they were `before`, so that a hiccup is not taken for a change. */
export async function readDefinitions(
  ask: Ask,
  { capabilities, instructions }: Handshake,
  before: Definitions | undefined,
): Promise<Definitions> {
  const extra = (method: string, field: 'tools' | 'prompts' | 'resourceTemplates') =>
    readList(ask, method, field, EXTRAS_MS).catch((error: unknown) => {
      if (before && field === 'tools' && error instanceof SessionExpired) throw error;
      return before?.[field] ?? [];
    });
  const [tools, prompts, resourceTemplates] = await Promise.all([
    // Some servers have tools and forget to say so.
    capabilities.tools ? readList(ask, 'tools/list', 'tools', TOOLS_MS) : extra('tools/list', 'tools'),
    capabilities.prompts ? extra('prompts/list', 'prompts') : [],
    capabilities.resources ? extra('resources/templates/list', 'resourceTemplates') : [],
  ]);
  return { instructions, capabilities, tools, prompts, resourceTemplates };
}

async function readList(ask: Ask, method: string, field: string, silenceMs: number): Promise<unknown[]> {
  const entries: unknown[] = [];
  let count = 0;
  let size = 0;
  let emptyPages = 0;
  for await (const page of pagesOf((params) => ask(method, params, silenceMs), field)) {
    // Go writes an empty list as null.
    const listed = page.result[field] ?? [];
    if (!Array.isArray(listed)) throw new UserError(`answered ${method} without a list.`);
    count += listed.length;
    if (count > MOST_ENTRIES)
      throw new UserError(`lists more than 5,000 ${field}, which is the most that one server may have.`);
    size += JSON.stringify(page.result).length;
    if (size > MOST_MESSAGE_BYTES) throw new UserError(`lists more than 64 MB of ${field}.`);
    if (listed.length === 0 && ++emptyPages > MOST_EMPTY_PAGES)
      throw new UserError(`answers ${method} with pages that never end.`);
    entries.push(...page.entries);
  }
  return entries;
}

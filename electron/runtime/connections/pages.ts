import { ProtocolError } from '@modelcontextprotocol/client';
import { fieldsOf, type Json } from '../../base/json.ts';

interface Page {
  result: Json;
  /** Without those that an earlier page had, word for word. */
  entries: unknown[];
}

/**
 * The pages of a list, for as long as the caller reads on. An empty or repeated cursor is valid, but some servers
 * send one to mean "no more". So it is followed, and the list ends if it brings an error or nothing new.
 */
export async function* pagesOf(ask: (params: Json) => Promise<Json>, field: string): AsyncGenerator<Page> {
  const cursors = new Set<string>();
  const textsByKey = new Map<unknown, string>();
  let params: Json = {};
  let mayBeOver = false;
  for (;;) {
    let result: Json;
    try {
      result = await ask(params);
    } catch (error) {
      if (mayBeOver && error instanceof ProtocolError) return;
      throw error;
    }
    const listed = result[field];
    const page: unknown[] = Array.isArray(listed) ? listed : [];
    const cursor = result.nextCursor;
    const leadsOn = page.length === 0 && typeof cursor === 'string' && !cursors.has(cursor);
    if (mayBeOver && !leadsOn && page.every((entry) => textsByKey.has(keyOf(entry)))) return;

    const isFirst = cursors.size === 0;
    yield {
      result,
      entries: isFirst
        ? page
        : page.filter((entry) => textsByKey.get(keyOf(entry)) !== JSON.stringify(entry)),
    };
    if (typeof cursor !== 'string') return;
    for (const entry of page) textsByKey.set(keyOf(entry), JSON.stringify(entry));
    mayBeOver = cursor === '' || cursors.has(cursor);
    cursors.add(cursor);
    params = { cursor };
  }
}

function keyOf(entry: unknown): string {
  const { uri, uriTemplate, name } = fieldsOf(entry);
  return JSON.stringify([uri, uriTemplate, name]);
}

import { isRecord } from '#shared/is-record.ts';
import { UserError } from '../../base/user-error.ts';
import { seenOf, type Seen } from '../../tools/servers/seen.ts';
import { resultIn, type JsonRow } from './json-rows.ts';

const MOST_TOOLS = 100_000;

export type ListedTool = Seen['tools'][number] & {
  /** Null where the file does not say. */
  server: string | null;
  /** Where the row was collected. Servers from two places may have the same name. */
  source: string | null;
};

/** The tools in rows of `{server, tool}`, in saved `tools/list` results, or in bare definitions. */
export function listedToolsOf(rows: JsonRow[]): ListedTool[] {
  let count = 0;
  return rows.flatMap(({ value, place }) => {
    const result = resultIn({ value, place }, 'not its list of tools. Save the list again.');
    const list = isRecord(result) ? result.tools : result;
    count += Array.isArray(list) ? list.length : 1;
    if (count > MOST_TOOLS)
      throw new UserError(`${place}: is past the limit of 100,000 tools. Split the file.`);
    if (!Array.isArray(list)) return [toolOf(value, place, null)];
    return list.map((item, at) => toolOf(item, `${place}, tool ${at + 1}`, textAt(result, 'server')));
  });
}

function toolOf(value: unknown, place: string, server: string | null): ListedTool {
  const listed = isRecord(value) && 'tool' in value ? value.tool : value;
  // Read as the host reads a live server's list, so that both come to the same verdict.
  const nothingElse = { instructions: '', capabilities: {}, prompts: [], resourceTemplates: [] };
  const [tool] = seenOf({ ...nothingElse, tools: [listed] }).tools;
  if (tool) return { ...tool, server: textAt(value, 'server') ?? server, source: textAt(value, 'source') };
  throw new UserError(
    `${place}: has no tool with a "name" of 1 to 256 characters. Give rows like {"server": "notes", "tool": {"name": "get_note"}}, or a saved tools/list result.`,
  );
}

function textAt(value: unknown, key: string): string | null {
  return isRecord(value) && typeof value[key] === 'string' ? value[key] : null;
}

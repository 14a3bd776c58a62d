import { isRecord } from '#shared/is-record.ts';
import { fieldsOf, stringsOf, type Fields } from './document.ts';

export interface RawEntry {
  name: string;
  value: unknown;
  /** The project, for an entry in one of Claude Code's per-project sections. */
  section: string | null;
  /** By a list outside the entry. */
  switchedOff: boolean;
}

interface Sections {
  entries: RawEntry[];
  /** What VS Code asks the user for, by id. */
  inputs: Map<string, Fields>;
  problems: string[];
}

const LAUNCH_FIELDS = ['command', 'url', 'httpurl', 'serverurl'];

/** Finds the server entries wherever a known client keeps them. */
export function sectionsOf(document: Record<string, unknown>): Sections {
  const top = fieldsOf(document);
  // VS Code's settings.json has an `mcp` block, and a workspace file has that under `settings`.
  const settings = { ...fieldsOf(top.settings), ...top };
  const mcp = fieldsOf(settings.mcp);
  const problems: string[] = [];

  function entriesIn(table: unknown, section: string | null, off: unknown): RawEntry[] {
    if (table === undefined) return [];
    const named = Array.isArray(table)
      ? (table as unknown[]).map((value, index) => [nameOf(value) ?? `server-${index + 1}`, value] as const)
      : isRecord(table) && Object.entries(table);
    if (!named)
      problems.push(`the servers${section === null ? '' : ` of ${section}`} must be a table, by name`);
    return (named || [])
      .filter(([name, value]) => isRecord(value) || (value !== null && !/^(?:\/\/|[_$#])/.test(name)))
      .map(([name, value]) => ({ name, value, section, switchedOff: stringsOf(off).includes(name) }));
  }

  // opencode 1 keeps its servers right in `mcp`, where other clients keep settings.
  const inMcp = Object.entries(isRecord(top.mcp) ? top.mcp : {}).filter(([name, value]) =>
    name.toLowerCase() === 'servers'
      ? typeof fieldsOf(value).type === 'string'
      : isEntry(value) || 'type' in fieldsOf(value),
  );
  const tables = [
    top.mcpservers,
    top.servers,
    inMcp.some(([, value]) => value === mcp.servers) ? undefined : mcp.servers,
    settings['mcp.servers'],
    inMcp.length > 0 ? Object.fromEntries(inMcp) : undefined,
    top.contextservers,
    fieldsOf(top.experimental).contextservers,
  ];
  const projects = Object.entries(isRecord(top.projects) ? top.projects : {});
  const entries = [
    ...tables.flatMap((table) => entriesIn(table, null, mcp.excluded ?? top.excludemcpservers)),
    ...projects.flatMap(([folder, project]) => {
      const { mcpservers, disabledmcpservers } = fieldsOf(project);
      return entriesIn(mcpservers, folder, disabledmcpservers);
    }),
  ];
  if (entries.length === 0 && tables.every((table) => table === undefined))
    entries.push(...entriesIn(snippetOf(document), null, []));

  const inputs = [top.inputs, mcp.inputs].flat().map(fieldsOf);
  return { entries, problems, inputs: new Map(inputs.map((input) => [stringsOf(input.id)[0] ?? '', input])) };
}

/** A piece of a config: one entry, or nothing but entries by name. Other settings have a `command` too. */
function snippetOf(document: Record<string, unknown>): unknown {
  if (isEntry(document)) return { [nameOf(document) ?? 'server']: document };
  return Object.values(document).every(isEntry) ? document : undefined;
}

function isEntry(value: unknown): boolean {
  const fields = fieldsOf(value);
  // opencode has a table of its own commands under `command`.
  return LAUNCH_FIELDS.some(
    (field) => field in fields && (!isRecord(fields[field]) || 'path' in fields[field]),
  );
}

function nameOf(entry: unknown): string | undefined {
  const { name, id } = fieldsOf(entry);
  return stringsOf(name ?? id)[0];
}

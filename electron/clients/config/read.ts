import { isRecord } from '#shared/is-record.ts';
import { describeBytes, KB } from '#shared/limits.ts';
import { freeName, tidyName } from '#shared/upstream/client-config/names.ts';
import type { Candidate } from '#shared/upstream/client-config/views.ts';
import type { Launch, Setting } from '#shared/upstream/server-config.ts';
import { EntryProblem, fieldsOf, readDocument, stringsOf, type Fields } from './document.ts';
import { unwrapMcpRemote } from './mcp-remote.ts';
import { info, notesOnFields, notesOnLaunch } from './notes.ts';
import { remoteLaunchOf } from './remote-entry.ts';
import { sectionsOf, type RawEntry } from './sections.ts';
import { stdioLaunchOf } from './stdio-entry.ts';
import { Variables, type ConfigContext } from './variables.ts';

const MOST_ENTRIES = 1000;
const LONGEST_ENTRY = 32 * KB;

export interface ConfiguredServer extends Pick<
  Candidate,
  'name' | 'entry' | 'section' | 'disabled' | 'notes'
> {
  /** With its secrets as they are written. */
  launch: Launch;
  /** A file of further variables, for the caller to read. */
  envFile: string | null;
}

interface ClientConfig {
  servers: ConfiguredServer[];
  problems: string[];
}

/** The servers in any known client's config. An entry that cannot be read is a problem, and stops no other. */
export function readClientConfig(
  text: string,
  context: ConfigContext,
  isSwitchedOff: (entry: string) => boolean = () => false,
): ClientConfig {
  const document = readDocument(text);
  if (!document.ok) return { servers: [], problems: [document.problem] };
  const root = document.value ?? {};
  const { entries, inputs, problems } = sectionsOf(isRecord(root) ? root : { servers: root });
  if (entries.length > MOST_ENTRIES)
    return { servers: [], problems: [`has ${entries.length} servers, and the limit is ${MOST_ENTRIES}`] };

  const servers: ConfiguredServer[] = [];
  const names = namesOf(entries);
  for (const entry of entries) {
    const own = { ...context, projectDir: entry.section ?? context.projectDir };
    const switchedOff = entry.switchedOff || isSwitchedOff(entry.name);
    try {
      servers.push(serverOf({ ...entry, switchedOff }, names.get(entry) ?? '', own, inputs));
    } catch (error) {
      if (!(error instanceof EntryProblem)) throw error;
      problems.push(
        `${entry.name}${entry.section === null ? '' : ` (in ${entry.section})`}: ${error.message}`,
      );
    }
  }
  return { servers, problems };
}

/** Names that are fine as they stand are given out first, so that a tidied one never takes theirs. */
function namesOf(entries: RawEntry[]): Map<RawEntry, string> {
  const taken = new Set<string>();
  const needsTidying = ({ name }: RawEntry) => Number(tidyName(name) !== name);
  return new Map(
    entries
      .toSorted((a, b) => needsTidying(a) - needsTidying(b))
      .map((entry) => {
        const name = freeName(tidyName(entry.name), taken);
        taken.add(name.toLowerCase());
        return [entry, name];
      }),
  );
}

function serverOf(
  entry: RawEntry,
  name: string,
  context: ConfigContext,
  inputs: Map<string, Fields>,
): ConfiguredServer {
  if (JSON.stringify(entry.value).length > LONGEST_ENTRY)
    throw new EntryProblem(`it is over the limit of ${describeBytes(LONGEST_ENTRY)}`);
  const fields = flatFieldsOf(entry.value);
  const variables = new Variables(context, name, inputs);
  const transport = transportOf(fields);
  const written =
    transport === 'stdio'
      ? stdioLaunchOf(fields, variables, context.projectDir)
      : remoteLaunchOf(fields, transport, variables);
  const [envFile = null] =
    transport === 'stdio' ? stringsOf(fields.envfile).map((path) => variables.convertPath(path)) : [];
  const direct = envFile === null ? unwrapMcpRemote(written) : null;
  const launch = withPasswords(direct ?? written, variables.passwords);
  const disabled =
    entry.switchedOff || /^true$/i.test(wordOf(fields.disabled)) || /^false$/i.test(wordOf(fields.enabled));
  const notes = [
    ...variables.notes,
    ...notesOnFields(fields),
    ...notesOnLaunch(launch),
    ...(direct
      ? [info('Gatehouse connects to it directly, without mcp-remote. You may have to sign in again.')]
      : []),
    ...(disabled ? [info('It is disabled in the client.')] : []),
  ];
  const distinct = [...new Map(notes.map((note) => [note.text, note])).values()];
  return { name, entry: entry.name, section: entry.section, disabled, launch, envFile, notes: distinct };
}

/** Zed has kept the program in `executable`, and then in `command.path` beside its arguments. */
function flatFieldsOf(entry: unknown): Fields {
  const { command, ...outer } = fieldsOf(entry);
  const inner = { ...fieldsOf(outer.transport), ...fieldsOf(command) };
  const program =
    (isRecord(command) ? inner.path : undefined) ?? command ?? inner.command ?? outer.executable;
  return { ...inner, ...outer, command: program };
}

function transportOf(fields: Fields): Launch['transport'] {
  const type = (
    wordOf(fields.type) ||
    wordOf(fields.transport) ||
    wordOf(fields.transporttype)
  ).toLowerCase();
  const hasUrl = Boolean(fields.httpurl ?? fields.serverurl ?? fields.url);
  const saysLocal = type === 'stdio' || type === 'local';
  if (!saysLocal && !/^(?:|sse|remote|https?|streamable[ _-]?(?:http)?)$/.test(type))
    throw new EntryProblem('its "type" is not one that Gatehouse speaks: use stdio, http or sse');
  if (!hasUrl && fields.command === undefined && (fields.source === 'extension' || 'settings' in fields))
    throw new EntryProblem(
      'a Zed extension launches it, so its command is not in this file. Add it with "gatehouse server add"',
    );
  if (!hasUrl && fields.command === undefined)
    throw new EntryProblem('it has neither a "command" nor a "url"');
  if (hasUrl && Boolean(fields.command) && type === '')
    throw new EntryProblem('it has both a "command" and a URL: remove one, or add a "type"');
  if (!hasUrl || (saysLocal && Boolean(fields.command))) return 'stdio';
  return type === 'sse' ? 'sse' : 'http';
}

function wordOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'boolean' ? String(value).trim() : '';
}

function withPasswords(launch: Launch, passwords: string[]): Launch {
  const mark = (setting: Setting) => ({
    ...setting,
    secret: setting.secret || passwords.some((reference) => setting.value.includes(reference)),
  });
  return launch.transport === 'stdio'
    ? { ...launch, env: launch.env.map(mark) }
    : { ...launch, headers: launch.headers.map(mark) };
}

import { oneBandLower, type Level } from '#shared/levels.ts';
import { lowersLevel, type Posture } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { sha256 } from '../../base/tokens.ts';
import { CLIENT_SOURCE } from '../../policy/facts.ts';
import type { ClientCall, MachineAccess, RunnableTool } from '../../runtime/runnable-tool.ts';

interface Kind extends Pick<Posture, 'effect' | 'labels'> {
  level: Level;
  description: string;
  isContained?: boolean;
}

/** What a client's own tools are judged as. The key is the tool's id, which a profile can name. */
const KINDS = {
  read_file: {
    level: 'L3',
    effect: 'read',
    labels: ['untrusted'],
    description: 'Reads files on this machine.',
  },
  edit_file: {
    level: 'L4',
    effect: 'write',
    labels: [],
    isContained: true,
    description: 'Changes files. It can be undone.',
  },
  run_command: {
    level: 'L4',
    effect: 'execute',
    labels: ['untrusted'],
    isContained: true,
    description: 'Runs a command in the OS sandbox.',
  },
  run_unsandboxed_command: {
    level: 'L5',
    effect: 'execute',
    labels: ['untrusted', 'outbound'],
    description: 'Runs a command outside the sandbox, with all of your rights.',
  },
  fetch: {
    level: 'L3',
    effect: 'read',
    labels: ['untrusted', 'outbound'],
    description: 'Fetches a web address.',
  },
  web_search: {
    level: 'L3',
    effect: 'read',
    labels: ['untrusted', 'outbound'],
    description: 'Sends a query to a search engine.',
  },
  internal: { level: 'L0', effect: 'read', labels: [], description: "Changes only the client's own state." },
  other: {
    level: 'L4',
    effect: 'write',
    labels: ['untrusted', 'outbound'],
    description: 'A tool that Gatehouse does not run and has not reviewed.',
  },
} satisfies Record<string, Kind>;

/** One call of a client's own tool, as the gate is to judge it. */
export interface ClientToolCall extends ClientCall {
  kind: keyof typeof KINDS;
  args: Arguments;
  problems?: string[];
  /** For a tool that is known only by its name. */
  inferred?: Pick<Kind, 'effect' | 'labels' | 'level'> & { name: string };
  folders?: Partial<Pick<MachineAccess, 'read' | 'write'>>;
}

/** `setup` is what an approval is tied to, such as the project. */
export function clientToolOf(
  name: string,
  { kind, args, problems = [], inferred, folders, facts, patch, advice }: ClientToolCall,
  setup: string,
  run: RunnableTool['run'] = () => Promise.reject(new Error('This call was only described.')),
): RunnableTool {
  const { level, effect, labels, description, isContained = false }: Kind = { ...KINDS[kind], ...inferred };
  const approval = effect === 'read' ? 'none' : 'auto';
  const properties = Object.fromEntries(Object.keys(args).map((key) => [key, {}]));
  return {
    id: `${CLIENT_SOURCE}/${inferred?.name ?? kind}`,
    source: CLIENT_SOURCE,
    fingerprint: sha256(JSON.stringify([CLIENT_SOURCE, kind, name])),
    setup,
    withheld: null,
    posture: {
      inherent: level,
      effective: lowersLevel(approval) ? oneBandLower(level) : level,
      reasons: [{ level, text: description.replace(/\.$/, '') }],
      effect,
      labels,
      approval,
      isContained,
    },
    listing: { name, description, inputSchema: { type: 'object', properties } },
    machine: folders && {
      isConfined: kind === 'run_command',
      isBrowser: false,
      read: [],
      write: [],
      secretFiles: [],
      ...folders,
    },
    folders: folders && [...(folders.write ?? []), ...(folders.read ?? [])],
    isPublic: kind === 'web_search' || kind === 'edit_file',
    client: { facts, patch, advice },
    promptTemplate: '',
    argumentProblems: () => problems,
    run,
  };
}

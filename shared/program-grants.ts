import { z } from 'zod';

export const hostSchema = z
  .string()
  .toLowerCase()
  .regex(
    /^(?:\*|(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::\d{1,5})?)$/i,
    'a host is a name with no scheme or path, such as api.github.com, localhost:3000, *.example.com or *',
  );

/** What a program may use in the OS sandbox, beyond system folders, its runtime and its own package. */
export const programGrantsSchema = z.object({
  /** False runs it with all of the user's rights. */
  enabled: z.boolean().default(true),
  /** For a server that was added before there was a sandbox: it also has the user's home folder and the whole network. */
  wide: z.boolean().default(false),
  read: z.array(z.string()).default([]),
  write: z.array(z.string()).default([]),
  hosts: z.array(hostSchema).default([]),
  /** Files and folders on the secret list that it may use all the same. */
  secretFiles: z.array(z.string()).default([]),
});
export type ProgramGrants = z.infer<typeof programGrantsSchema>;

export const NO_PROGRAM_GRANTS = programGrantsSchema.parse({});

export const GRANT_KINDS = ['read', 'write', 'hosts', 'secretFiles'] as const;
export type GrantKind = (typeof GRANT_KINDS)[number];

export interface SandboxView extends Pick<ProgramGrants, GrantKind> {
  enforced: boolean;
  /** Why it is not enforced. `outside` is a launcher such as `docker run`, or a server that Gatehouse does not start. */
  off: { cause: 'chosen' | 'unavailable' | 'outside'; text: string } | null;
  wide: boolean;
  /** "Reads and writes ~/project. No network." */
  summary: string;
}

/** An access that the sandbox refused. */
export interface Denial {
  /** `Reading /data/a.csv`, as the start of a sentence. */
  text: string;
  /** What would allow it. Null for Gatehouse's own data and port. */
  grant: { kind: GrantKind; value: string } | null;
}

export interface DenialView extends Denial {
  count: number;
  lastAt: number;
}

export function withGrants(
  grants: ProgramGrants,
  more: Partial<Pick<ProgramGrants, GrantKind>>,
): ProgramGrants {
  const merged = { ...grants };
  for (const kind of GRANT_KINDS) merged[kind] = [...new Set([...grants[kind], ...(more[kind] ?? [])])];
  return { ...merged, read: merged.read.filter((path) => !merged.write.includes(path)) };
}

/** `userFolder` is shown as `~`. */
export function describeGrants(
  { read, write, hosts, secretFiles }: ProgramGrants,
  userFolder: string,
): string {
  const listed = (paths: string[]) =>
    paths
      .map((path) => (`${path}/`.startsWith(`${userFolder}/`) ? `~${path.slice(userFolder.length)}` : path))
      .join(', ');
  const network = hosts.includes('*') ? 'Connects to any public host.' : `Connects to ${hosts.join(', ')}.`;
  return [
    write.length > 0 && `Reads and writes ${listed(write)}.`,
    read.length > 0 && `Reads ${listed(read)}.`,
    secretFiles.length > 0 && `Reads the secrets in ${listed(secretFiles)}.`,
    write.length + read.length + secretFiles.length === 0 && 'None of your files.',
    hosts.length > 0 ? network : 'No network.',
  ]
    .filter(Boolean)
    .join(' ');
}

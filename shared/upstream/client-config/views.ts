import { z } from 'zod';
import type { LaunchedPackage } from '../package-runner.ts';
import type { Launch } from '../server-config.ts';

/** A file for the host to read; or its text, and where that came from if it is known. */
export const configSourceSchema = z.union([
  z.object({ text: z.string(), path: z.string().optional() }),
  z.object({ path: z.string() }),
]);
export type ConfigSource = z.infer<typeof configSourceSchema>;

export interface ImportNote {
  /** Until an `action` is taken, the server will not work as it did in the client. */
  kind: 'action' | 'info';
  text: string;
  /** The secret whose storing completes this action. */
  secret?: string;
}

/** A server in a client's config. It holds no secret value. */
export interface Candidate {
  /** Valid as a server's name, and unique in its config. */
  name: string;
  /** Its name as the config spells it. */
  entry: string;
  /** The project whose section of the config holds it, if one does. */
  section: string | null;
  /** Disabled in the client. */
  disabled: boolean;
  /** With each secret as its mask. */
  launch: Launch;
  /** The command line or URL, with secrets masked. */
  target: string;
  /** Of `launch`. Moving in must name it. */
  fingerprint: string;
  /** The name it would get: `name`, unless another server has that. */
  freeName: string;
  /** The server behind Gatehouse that has the same launch. */
  behindAs: string | null;
  /** Labels of the secrets that lie in plain text, each with the file that holds it. */
  plainSecrets: { label: string; file: string | null }[];
  /** The package that it runs without an exact version. */
  unpinned: LaunchedPackage | null;
  notes: ImportNote[];
}

export interface ConfigView {
  /** Null for pasted text. */
  path: string | null;
  /** Null where the place does not say. */
  client: string | null;
  servers: Candidate[];
  /** Whether it has an entry for Gatehouse itself, which is not among `servers`. */
  hasGatehouse: boolean;
  /** Why the file, or an entry of it, could not be read. */
  problems: string[];
}

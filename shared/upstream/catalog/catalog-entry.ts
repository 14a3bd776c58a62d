import type { Effect, Label } from '../../posture.ts';
import type { Launch, Setting } from '../server-config.ts';

/** Something that the user must supply. The entry's launch holds `{{key}}` where it goes. */
export interface CatalogInput {
  key: string;
  label: string;
  kind: 'folder' | 'secret';
  help: string;
}

export interface ReviewedTool {
  effect: Effect;
  labels: Label[];
}

export interface CatalogEntry {
  /** The server name that is proposed. */
  name: string;
  title: string;
  description: string;
  maker: string;
  docsUrl: string;
  launch: Launch;
  inputs: CatalogInput[];
  /** It keeps state that agents should not share. */
  perAgent: boolean;
  /** The hosts that its program cannot work without. */
  hosts?: string[];
  /** Model-labelled, by tool name. A tool that is missing here is inferred like any other. */
  tools: Record<string, ReviewedTool>;
  /** What the pinned release says of its tools, which can raise their levels. Absent if that is not on record. */
  hints?: { destructive: RegExp | null; openWorld: boolean };
}

/** Gives each of the space-separated names one review. */
export function reviewed(effect: Effect, labels: Label[], names: string): Record<string, ReviewedTool> {
  return Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, { effect, labels }]),
  );
}

export function localLaunch(command: string, args: string[], env: Setting[] = []): Launch {
  return { transport: 'stdio', command, args, env, cwd: null };
}

export function remoteLaunch(url: string, headers: Setting[] = []): Launch {
  return { transport: 'http', url, headers, oauth: {} };
}

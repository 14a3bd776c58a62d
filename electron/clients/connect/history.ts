import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { HOOKED_CLIENTS } from '#shared/client-hooks.ts';
import { readJsonc } from '#shared/jsonc.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import { readText, writeAtomically } from './config-disk.ts';

const stepSchema = z.object({
  path: z.string(),
  /** The name of the copy of the file as it was; null if there was none. */
  backup: z.string().nullable(),
  /** The hash of the file as it was left. */
  left: z.string(),
  /** The name of Gatehouse's own entry. */
  entry: z.string(),
  removed: z.array(z.string()),
  agent: z.string(),
  /** The profile with which this step made the agent, if it did. */
  made: agentProfileSchema.nullable(),
  /** If this step wrote hooks: when, and which config of servers they go with. */
  hooks: z.object({ client: z.enum(HOOKED_CLIENTS), config: z.string(), at: z.number() }).optional(),
});
export type Step = z.infer<typeof stepSchema>;

/** The config whose connection a step is part of. */
export function configOf({ path, hooks }: Step): string {
  return hooks?.config ?? path;
}

/** Each edit of a client's config that has not been undone, with its backup. Only the owner can read them. */
export class History {
  readonly #folder: string;
  readonly #index: string;

  constructor(home: string) {
    this.#folder = join(home, 'client-backups');
    this.#index = join(this.#folder, 'index.json');
  }

  /** Oldest first. */
  steps(): Step[] {
    const read = readJsonc(readText(this.#index) ?? '[]');
    const steps = z.array(stepSchema).safeParse(read.ok ? read.value : null);
    if (steps.success) return steps.data;
    throw new UserError(
      `${this.#index} is damaged. Delete it; the backups beside it can be put back by hand.`,
    );
  }

  pathOf(backup: string): string {
    return join(this.#folder, basename(backup));
  }

  add(step: Omit<Step, 'backup' | 'left'>, before: string | null, after: string | null): Step {
    const time = new Date().toISOString().replace(/\D/g, '');
    const backup = before === null ? null : `${time}-${step.agent}-${basename(step.path)}`;
    const added = { ...step, backup, left: sha256(after ?? '') };
    const steps = [...this.steps(), added];
    if (backup !== null) writeAtomically(this.pathOf(backup), before ?? '');
    writeAtomically(this.#index, JSON.stringify(steps));
    return added;
  }

  /** Their backups go too, since these hold the client's secrets. */
  forget(isGone: (step: Step) => boolean): void {
    const steps = this.steps();
    writeAtomically(this.#index, JSON.stringify(steps.filter((step) => !isGone(step))));
    for (const { backup } of steps.filter(isGone))
      if (backup !== null) rmSync(this.pathOf(backup), { force: true });
  }
}

import type { ControlRouter } from '../api/control/router.ts';
import { codeOf, messageOf, UserError } from '../base/user-error.ts';
import { buildControl } from './build-control.ts';
import { buildParts, type HomeOptions, type HomeParts } from './build-parts.ts';

export type OpenHome = HomeParts & { control: ControlRouter };

/** Builds the parts and their control API. Nothing listens yet. */
export async function openHome(options: HomeOptions, ownPort: () => number | null): Promise<OpenHome> {
  const parts = await buildParts(options, ownPort).catch((error: unknown) => {
    if (codeOf(error)?.startsWith('SQLITE_') !== true) throw error;
    throw new UserError(`Cannot open the data folder ${options.home}: ${messageOf(error)}.`);
  });
  return { ...parts, control: buildControl(parts) };
}

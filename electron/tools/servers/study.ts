import { createYielder } from '../../base/yielder.ts';
import { inferenceOf, partsOf } from './review.ts';
import type { SeenScanner } from './scan-seen.ts';
import type { Seen } from './seen.ts';

/**
 * Does the slow part of a review ahead of it, with other calls served in between. It decides nothing:
 * the review finds these answers remembered, and works out any that are missing.
 */
export async function study(
  seen: Seen,
  scanner: SeenScanner,
  isWanted: () => boolean,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const rest = createYielder();
  // In the review's order, which settles what lies past the scanner's limit.
  const steps = [
    ...partsOf(seen).map((part) => () => scanner.part(...part)),
    ...seen.tools.map(({ definition }) => () => [scanner.tool(definition, null), inferenceOf(definition)]),
  ];
  for (const [done, step] of steps.entries()) {
    if (!isWanted()) return;
    onProgress(done, steps.length);
    step();
    await rest();
  }
}

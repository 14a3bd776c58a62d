const FIRST_MS = 500;
const LONGEST_MS = 60_000;

/** What lasted this long was sound, and its next failure counts as the first. */
export const STEADY_MS = 30_000;

export function backOffMs(failures: number): number {
  return Math.min(FIRST_MS * 2 ** (failures - 1), LONGEST_MS);
}

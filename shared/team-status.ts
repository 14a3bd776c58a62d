export interface TeamStatus {
  /** Its host and port. */
  store: string;
  /** Those that used it in the last hour. 0 if it was never reached. */
  hosts: number;
  /** While it is away, this host allows one of this many shares of each limit. */
  shares: number;
  /** Why it is away, if it is. */
  problem: string | null;
  /** `isUnsent` is a pause that was made here, and that the other hosts cannot know of yet. */
  pause: { by: string; isUnsent: boolean } | null;
}

export const PAUSE_UNSENT =
  'Only this host is paused so far. The others follow once it reaches the shared store.';

export function describeOutage({ store, problem, shares }: TeamStatus): string {
  return `This host allows 1/${shares} of each rate limit until it reaches ${store}: ${problem}`;
}

import type { GrantFix } from '#shared/grants.ts';

/** A guard's no, as opposed to an access that was allowed and went wrong. */
export class AccessDenied extends Error {
  readonly fix: GrantFix | undefined;

  constructor(message: string, fix?: GrantFix) {
    super(message);
    this.fix = fix;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.message === '') return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

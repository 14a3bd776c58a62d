import type { GrantFix } from '#shared/grants.ts';

/** A guard's denial, as opposed to an access that was allowed and went wrong. */
export class AccessDenied extends Error {
  readonly fix: GrantFix | undefined;

  constructor(message: string, fix?: GrantFix) {
    super(message);
    this.fix = fix;
  }
}

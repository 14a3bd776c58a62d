import { diffFields } from '#shared/field-diff.ts';
import { UserError } from '../../../base/user-error.ts';

/**
 * A whole record that was made from an older one would undo what has been changed since.
 * `basis` is the record that the caller started from, if it says.
 */
export function requireUnchanged(what: string, basis: unknown, stored: unknown): void {
  if (basis !== undefined && diffFields(basis, stored).length > 0)
    throw new UserError(`${what} were changed meanwhile. Check them, then try again.`);
}

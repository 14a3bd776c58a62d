import { createContext, Script } from 'node:vm';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import { rounded } from '#shared/exact-json.ts';
import { messageOf } from './user-error.ts';

export const UNCHECKED = 'could not be checked';

const MOST_MS = 2000;
let timed: { script: Script; context: { work?: () => unknown } } | undefined;

/** A schema is someone else's, and a pattern in it could run for ever. */
function inTime<Result>(work: () => Result): Result {
  timed ??= { script: new Script('work()'), context: createContext() };
  timed.context.work = work;
  return timed.script.runInContext(timed.context, { timeout: MOST_MS }) as Result;
}

/** Throws if the JSON Schema cannot be used. The check that it returns says why a value does not fit. */
export function compileSchema(schema: object): (value: unknown) => string | undefined {
  // With $async the validator returns a promise: every value would pass, and the rejection would end the process.
  const plain: object = { ...schema, $async: false };
  const validate = inTime(() => new AjvJsonSchemaValidator().getValidator(rounded(plain)));
  return (value) => {
    try {
      return inTime(() => validate(rounded(value))).errorMessage;
    } catch (error) {
      return `it ${UNCHECKED}: ${messageOf(error)}`;
    }
  };
}

import { createContext, Script } from 'node:vm';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import { rounded } from '#shared/exact-json.ts';
import { messageOf } from './user-error.ts';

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
  const validate = inTime(() => new AjvJsonSchemaValidator().getValidator(rounded(schema)));
  return (value) => {
    try {
      return inTime(() => validate(rounded(value))).errorMessage;
    } catch (error) {
      return `it could not be checked: ${messageOf(error)}`;
    }
  };
}

import { UserError } from './user-error.ts';

/** GATE on a phone's keypad. It is fixed because clients keep the address in their configs. */
export const DEFAULT_PORT = 4283;

export function parsePort(text: string): number | undefined {
  return /^\d{1,5}$/.test(text) && Number(text) <= 65_535 ? Number(text) : undefined;
}

export function portFromEnvironment(): number {
  const text = process.env.GATEHOUSE_PORT?.trim() ?? '';
  const port = text === '' ? DEFAULT_PORT : parsePort(text);
  if (port === undefined)
    throw new UserError(`GATEHOUSE_PORT is "${text}"; it must be a number from 0 to 65535.`);
  return port;
}

import { describeBytes } from './limits.ts';

export function cutNotice(limit: number): string {
  return `[Gatehouse cut this result at its limit of ${describeBytes(limit)}. Ask for less at a time.]`;
}

export function mediaNotice(limit: number): string {
  return `[Gatehouse left out media over its limit of ${describeBytes(limit)}. Ask for less at a time.]`;
}

export const CUT_NOTICE =
  /\[Gatehouse (?:cut this result at|left out media over) its limit of (\d[^\]]{0,60})\]/;

/** The limit at which a result was cut, such as "256 KB", if it was. */
export function limitIn(result: string): string | undefined {
  return CUT_NOTICE.exec(result)?.[1]?.split('. ')[0];
}

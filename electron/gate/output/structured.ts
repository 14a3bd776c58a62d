import type { Tool } from '@modelcontextprotocol/server';
import type { Limits } from '#shared/limits.ts';
import { compileSchema } from '../../base/schema-check.ts';
import type { ToolRun } from '../../runtime/runnable-tool.ts';
import { withoutMedia } from './message-text.ts';
import { structuredNotice } from './notices.ts';
import { cutToBytes, shorten } from './size-limits.ts';

/** What stands for the numbers that a server wrote and JSON does not have. */
const NON_FINITE = /"(?:NaN|-?Infinity)"/;

interface Fitting {
  schema: Tool['outputSchema'];
  wasMasked: boolean;
  limits: Limits;
}

/**
 * SDK clients throw at structured content that breaks the tool's schema, and at its absence from a success.
 * So what Gatehouse changed is kept only if it still fits; otherwise it is left out, and the result is an error.
 */
export function fitStructured(run: ToolRun, { schema, wasMasked, limits }: Fitting): ToolRun {
  const { structuredContent, ...result } = run.result;
  if (structuredContent === undefined) return run;
  const short = shorten(structuredContent, limits);
  const wasCut = short !== structuredContent;
  if (!wasCut && !wasMasked && !(schema && NON_FINITE.test(JSON.stringify(short)))) return run;
  if (short !== undefined && (!schema || fits(schema, short)))
    return { ...run, result: { ...result, structuredContent: short } };

  const held = wasMasked ? 'held a secret or hidden characters' : 'held NaN or Infinity';
  const texts = [structuredNotice(wasCut ? 'is too large. Ask for less at a time' : held)];
  if (!result.content.some(({ type }) => type === 'text'))
    texts.unshift(
      cutToBytes(
        JSON.stringify(withoutMedia({ structuredContent }).structuredContent),
        limits.resultTextBytes,
      ),
    );
  const content = [...result.content, ...texts.map((text) => ({ type: 'text' as const, text }))];
  return { outcome: schema ? 'error' : run.outcome, result: { ...result, content } };
}

function fits(schema: object, value: unknown): boolean {
  try {
    return compileSchema(schema)(value) === undefined;
  } catch {
    return false;
  }
}

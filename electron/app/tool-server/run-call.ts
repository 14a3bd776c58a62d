import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { DEFAULT_LIMITS as limits } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { capContent } from '../../gate/output/size-limits.ts';
import { fitStructured } from '../../gate/output/structured.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import type { CallGuard } from '../../runtime/sandbox/call-guard.ts';
import type { Mask } from '../../scanning/masking/mask.ts';

/** A local tool uses none of these. */
const FOR_SERVERS = {
  callId: '',
  principalId: '',
  askForInput: () => Promise.resolve({}),
  detach: () => Promise.resolve(),
};

/** Runs a call that was allowed, and masks and cuts its result. */
export async function runCall(
  tool: RunnableTool,
  args: Arguments,
  mask: Mask,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const putBack: string[] = [];
  const guard: CallGuard = {
    effect: tool.posture.effect,
    paths: () => [],
    expects: () => false,
    isRuled: () => false,
    refusalOf: () => undefined,
    // The app would ask about a host that is not granted. A program cannot be held for a question here.
    judgeConnection: () => Promise.resolve('denied'),
    onDenial() {},
    onPutBack({ files, failure }) {
      const paths = files.slice(0, 10).map(({ path }) => path);
      const fate = failure === undefined ? 'was put back' : 'could not be put back';
      putBack.push(`It changed the protected ${paths.join(', ')}, which ${fate}. Tell the user.`);
    },
  };
  const { outcome, result } = await tool.run(args, { ...FOR_SERVERS, signal, guard });

  const context = { holder: tool.id };
  const masked = (text: string) => ({ type: 'text' as const, text: mask.text(text, context) });
  const texts = result.content.flatMap((part) => (part.type === 'text' ? [part.text] : []));
  const structuredContent = mask.data(result.structuredContent, context);
  const content = [...capContent(texts.map(masked), limits), ...putBack.map(masked)];
  const fitted = fitStructured(
    { outcome, result: { content, ...(structuredContent !== undefined && { structuredContent }) } },
    {
      schema: tool.listing.outputSchema,
      wasMasked: !isDeepStrictEqual(structuredContent, result.structuredContent),
      limits,
    },
  );
  return { ...fitted.result, ...((fitted.outcome !== 'ok' || putBack.length > 0) && { isError: true }) };
}

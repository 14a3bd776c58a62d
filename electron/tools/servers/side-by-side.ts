import type { Finding } from '#shared/scan/finding.ts';
import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import type { ToolsByName } from '../../runtime/runnable-tool.ts';
import { findShadowing, findShadowingInPart } from '../../scanning/shadowing.ts';
import type { ReviewedTool, ServerReview } from './review.ts';

export interface SideBySide {
  /** Each server's review, with the findings that only show beside the other servers' tools. */
  reviews: Map<string, ServerReview>;
  /** Who has each exposed name, in lower case. */
  holders: Map<string, { source: string; tool?: ReviewedTool }>;
}

/** Applies the shadowing rules to the whole set. A name stays with whoever had it first. */
export function reviewSideBySide(own: Map<string, ServerReview>, local: ToolsByName): SideBySide {
  const holders: SideBySide['holders'] = new Map(
    [CONFIRM_TOOL_NAME, ...local.keys()].map((name) => [name.toLowerCase(), { source: 'local' }]),
  );
  const all = [...own].flatMap(([source, { tools }]) => tools.map((tool) => ({ source, tool })));
  const accepted = all
    .filter(({ tool }) => tool.accepted)
    .toSorted((a, b) => (a.tool.accepted?.at ?? 0) - (b.tool.accepted?.at ?? 0));
  for (const claim of accepted) if (!holders.has(keyOf(claim.tool))) holders.set(keyOf(claim.tool), claim);

  const reviews = new Map<string, ServerReview>();
  for (const [server, review] of own) {
    const otherTools = new Map([
      ...[...local].flatMap(([name, { withheld }]) =>
        withheld ? [] : [[name.toLowerCase(), 'local'] as const],
      ),
      ...accepted.flatMap(({ source, tool }) =>
        source === server ? [] : [[tool.name.toLowerCase(), source] as const, [keyOf(tool), source] as const],
      ),
    ]);
    const context = {
      server,
      siblings: new Set(review.tools.map(({ name }) => name)),
      otherServers: [...own.keys()].filter((name) => name !== server),
      otherTools,
    };
    // Accepting a whole server at once must not let in two of its tools under one name.
    const firstInServer = Map.groupBy(
      review.tools.filter(({ state }) => state !== 'REVOKED'),
      keyOf,
    );
    const tools = review.tools.map((tool) => {
      const holder = holders.get(keyOf(tool)) ?? {
        source: server,
        tool: firstInServer.get(keyOf(tool))?.[0] ?? tool,
      };
      const description = tool.choices.description ?? tool.live.definition.description;
      const shadowing = findShadowing(
        { ...tool.live.definition, ...(description !== undefined && { description }) },
        context,
      );
      return {
        ...tool,
        findings: [
          ...tool.findings,
          ...(holder.tool === tool ? [] : [nameTaken(tool, holder.source)]),
          ...shadowing,
        ],
      };
    });
    const parts = review.parts.map((part) => ({
      ...part,
      findings: [...part.findings, ...findShadowingInPart(part.definition, context)],
    }));
    reviews.set(server, { ...review, parts, tools });
  }
  return { reviews, holders };
}

function keyOf({ exposedAs }: ReviewedTool): string {
  return exposedAs.toLowerCase();
}

function nameTaken({ exposedAs }: ReviewedTool, source: string): Finding {
  const holder = source === 'local' ? 'a local or built-in tool' : `a tool of ${source}`;
  return {
    rule: 'shadow-name',
    verdict: 'block',
    text: `The name ${exposedAs} belongs to ${holder}. Give this one an alias.`,
  };
}

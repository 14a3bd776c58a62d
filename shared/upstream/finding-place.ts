import { describeFinding } from '../scan/definitions/describe-findings.ts';
import type { Finding } from '../scan/finding.ts';
import type { ServerPartView, ToolChoices, UpstreamToolView } from './server-views.ts';

/** What warns or blocks is in the description that agents get. A note is about the one that it replaced. */
export function isInOwnDescription({ verdict, at }: Finding, choices: ToolChoices): boolean {
  return at?.field === 'description' && choices.description !== null && verdict !== 'note';
}

/** A finding of a tool or part, with the passage from whichever text it is in. */
export function quoteFinding(finding: Finding, item: UpstreamToolView | ServerPartView): string {
  const isOwn = 'choices' in item && isInOwnDescription(finding, item.choices);
  return describeFinding(finding, isOwn ? { description: item.choices.description } : item.definition);
}

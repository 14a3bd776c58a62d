import type { ToolSummary } from '#shared/tool-views.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { standingOf, type Standing } from './list/filter-tools.ts';

const LOOKS: Record<Standing, { tone: Tone; text: string }> = {
  published: { tone: 'ok', text: 'Published' },
  draft: { tone: 'neutral', text: 'Draft' },
  off: { tone: 'neutral', text: 'Disabled' },
  withheld: { tone: 'warn', text: 'Withheld' },
};

export function StateBadge({ tool }: { tool: ToolSummary }) {
  if (tool.state === 'REVOKED_TAMPERED') return <Badge tone="danger">Tampered</Badge>;
  if (tool.draftedBy !== undefined) return <Badge tone="warn">Agent’s draft</Badge>;
  const { tone, text } = LOOKS[standingOf(tool)];
  return <Badge tone={tone}>{text}</Badge>;
}

import type { ServerSummary } from '#shared/upstream/server-views.ts';
import { Badge } from '../../../ui/badge.tsx';

/** What there is to see on a program's Sandbox tab. */
export function SandboxBadge({ server: { denials, sandbox } }: { server: ServerSummary }) {
  if (denials.length > 0) return <Badge tone="warn">{denials.length} denied</Badge>;
  if (!sandbox.enforced) return <Badge>Off</Badge>;
  return sandbox.wide && <Badge>Wide grants</Badge>;
}

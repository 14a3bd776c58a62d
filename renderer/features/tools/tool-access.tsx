import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { BLANK_TOOL, type ToolDefinition } from '#shared/tool-definition.ts';
import { trpc } from '../../api/client.ts';
import { AgentAccess } from '../../ui/agent-access.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';

/** Which agents can use a tool once it is published, and why the others do not. */
export function ToolAccess({ tool }: { tool: ToolDefinition }) {
  // Only what decides the reach is sent, so typing code asks nothing.
  const { name, grants, variables, approval, approvalWaivedAt } = tool;
  const definition = { ...BLANK_TOOL, name, grants, variables, approval, approvalWaivedAt };
  const reach = useQuery(
    trpc.tools.reach.queryOptions({ definition }, { placeholderData: keepPreviousData }),
  );
  return reach.data ? <AgentAccess reach={reach.data} /> : <LoadFailure query={reach} />;
}

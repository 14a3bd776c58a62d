import { useMutation } from '@tanstack/react-query';
import { MessageSquarePlus } from 'lucide-react';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { exposuresOf, useAgents } from './agent-status.ts';

export function ResetButton({ agent, subject = null }: { agent: string; subject?: string | null }) {
  const view = useAgents().data?.find(({ name }) => name === agent);
  const clear = useMutation(trpc.agents.clearExposure.mutationOptions());
  // A prompt keeps the reasons it was asked for, and so outlives the exposure.
  if (view && !exposuresOf(view).some((each) => each.subject === subject)) {
    return (
      <p role="status" className="text-xs/6 text-faint">
        The agent is reset. This call still needs approval.
      </p>
    );
  }
  return (
    <Button
      title="Use this only after you start a new conversation in the client. The old one still holds the untrusted content."
      size="sm"
      icon={MessageSquarePlus}
      busy={clear.isPending}
      onClick={() => clear.mutate({ name: agent, subject })}
    >
      Reset for a new conversation
    </Button>
  );
}

import { useMutation } from '@tanstack/react-query';
import { MessageSquarePlus } from 'lucide-react';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { toast } from '../../ui/toast.tsx';

export function useReset(isQuiet = false) {
  return useMutation(
    trpc.agents.clearExposure.mutationOptions({
      onSuccess: (_, { name }) =>
        isQuiet || toast.done(`Reset ${name}. Its next call starts a new conversation.`),
    }),
  );
}

interface ResetButtonProps {
  agent: string;
  subject?: string | null;
  /** For a prompt, whose buttons a toast would cover. */
  isQuiet?: boolean;
}

export function ResetButton({ agent, subject = null, isQuiet }: ResetButtonProps) {
  const reset = useReset(isQuiet);
  return (
    <Button
      title="Use this only after you start a new conversation in the client, since the old one still holds all that it has read. It also ends the allowances given for that conversation."
      size="sm"
      icon={MessageSquarePlus}
      busy={reset.isPending}
      onClick={() => reset.mutate({ name: agent, subject })}
    >
      Reset for a new conversation
    </Button>
  );
}

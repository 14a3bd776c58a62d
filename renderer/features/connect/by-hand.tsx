import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { describeRotation, useAgents } from '../agents/agent-status.ts';
import { freeName, type Client } from './client-snippets.ts';
import { FIRST_CHOICE, nameProblem, ProfileFields, profileOf } from './profile-fields.tsx';
import type { IssuedToken } from './snippet.tsx';

interface ByHandProps {
  agent: string | undefined;
  client: Client;
  onIssued: (issued: IssuedToken) => void;
}

/** Gets a token to paste into a client: a new agent's, or a new one for an agent that exists. */
export function ByHand({ agent: wanted, client, onIssued }: ByHandProps) {
  const { data: agents = [] } = useAgents();
  const [choice, setChoice] = useState({ ...FIRST_CHOICE, name: wanted });
  const [asking, setAsking] = useState(false);
  const taken = agents.map((agent) => agent.name);
  const name = choice.name ?? freeName(client.id, taken);
  const existing = agents.find((agent) => agent.name.toLowerCase() === name.trim().toLowerCase());
  const isValid = nameProblem(name) === undefined;
  const issue = useMutation({
    mutationFn: () =>
      existing
        ? api.agents.rotate.mutate({ name: existing.name })
        : api.agents.add.mutate({ name: name.trim(), profile: profileOf(choice) }),
    onSuccess: (issued) => onIssued(issued),
    onSettled: () => setAsking(false),
    gcTime: 0,
    meta: { showsOwnError: true },
  });

  return (
    <>
      <form
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isValid || issue.isPending) return;
          if (existing?.hasToken) setAsking(true);
          else issue.mutate();
        }}
      >
        <ProfileFields
          name={name}
          choice={choice}
          existing={existing}
          error={issue.error?.message}
          onChange={(changed) => {
            setChoice(changed);
            issue.reset();
          }}
        />
        <div className="flex items-center justify-between gap-3">
          <p className="text-soft">You get a token, and a snippet to paste into the client.</p>
          <Button type="submit" variant="primary" busy={issue.isPending} disabled={!isValid}>
            {existing ? 'New token' : 'Create agent'}
          </Button>
        </div>
      </form>
      {existing && (
        <ConfirmDialog
          open={asking}
          onClose={() => setAsking(false)}
          title={`Replace the token of ${existing.name}?`}
          description={describeRotation(existing)}
          action="Replace token"
          busy={issue.isPending}
          onConfirm={() => issue.mutate()}
        />
      )}
    </>
  );
}

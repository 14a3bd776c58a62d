import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { agentNameSchema, agentProfileSchema } from '#shared/agent-profile.ts';
import { api, queryClient, trpc } from '../../api/client.ts';
import { useTyped } from '../../api/unsaved.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { PaneHeader } from '../servers/pane-header.tsx';
import { agentHref } from './addresses.ts';
import { useAgents } from './agent-status.ts';
import { reachOf } from './profile/presets.ts';
import { ProfileEditor } from './profile/profile-editor.tsx';
import { showToken } from './token-dialog.tsx';

export function NewAgent({ start }: { start: string }) {
  const { data: agents = [] } = useAgents();
  const [typed, setTyped] = useTyped<string | undefined>(`new agent's name ${start}`, undefined);
  const [profile, setProfile] = useTyped(`new agent ${start}`, () =>
    agentProfileSchema.parse(reachOf(start)),
  );
  const nameInput = useRef<HTMLInputElement>(null);
  useEffect(() => nameInput.current?.focus(), []);

  const name = typed?.trim() ?? '';
  const add = useMutation({
    meta: { showsOwnError: true },
    async mutationFn() {
      showToken(await api.agents.add.mutate({ name, profile }));
      await queryClient.refetchQueries(trpc.agents.list.queryFilter());
      navigate(agentHref(name), { replace: true });
    },
  });
  const taken = !add.isPending && agents.some((agent) => agent.name.toLowerCase() === name.toLowerCase());
  const problem = taken ? 'An agent with this name already exists.' : problemWith(name);

  function create() {
    if (!problem) return add.mutate();
    setTyped(name);
    nameInput.current?.focus();
  }

  return (
    <>
      <PaneHeader screen="Agents" title="New agent" />
      <ProfileEditor
        profile={profile}
        onEdit={(change) => setProfile({ ...profile, ...change })}
        aboveForm={
          <Field
            label="Name"
            hint="Shown in prompts and in Activity."
            error={typed !== undefined && problem}
            className="border-b px-4 py-3"
          >
            <Input
              ref={nameInput}
              placeholder="release-notes"
              value={typed ?? ''}
              onChange={({ target }) => setTyped(target.value)}
            />
          </Field>
        }
        bar={{
          action: 'Create agent',
          note: 'Its token is shown next, once.',
          error: add.error?.message,
          busy: add.isPending,
          onSave: create,
          onDiscard: () => navigate(hrefOf('agents')),
        }}
      />
    </>
  );
}

function problemWith(name: string): string | undefined {
  if (name === '') return 'Give it a name.';
  const issue = agentNameSchema.safeParse(name).error?.issues[0];
  return issue && `For a name, ${issue.message}.`;
}

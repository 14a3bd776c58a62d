import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { agentProfileSchema, type AgentProfile } from '#shared/agent-profile.ts';
import type { AgentView, ProfileChange } from '#shared/agent-views.ts';
import { countOf } from '#shared/count.ts';
import { wideningsOf } from '#shared/widening.ts';
import { api, queryClient, trpc } from '../../../api/client.ts';
import { withEdits } from '../../../ui/edits.ts';
import { toast } from '../../../ui/toast.tsx';
import { dropDraft, editDraft, useDrafts, type Edits } from './drafts.ts';
import { ProfileEditor } from './profile-editor.tsx';
import { Suggestion } from './suggestion.tsx';
import { WideningDialog } from './widening-dialog.tsx';

/** An approval is for exactly this step. The host refuses it if the profile has moved on from `basis`. */
interface Step {
  name: string;
  basis: AgentProfile;
  profile: AgentProfile;
}

export function SavedProfile({ agent }: { agent: AgentView }) {
  const { name } = agent;
  const saved = agentProfileSchema.parse(agent);
  const edits = useDrafts((drafts) => drafts.get(name));
  const profile = withEdits(saved, edits);
  const [asking, setAsking] = useState<{ step: Step; change: ProfileChange }>();

  const store = useMutation({
    mutationFn: (step: Step) => api.agents.update.mutate(step),
    onSuccess({ agent: stored, lost }) {
      queryClient.setQueryData(trpc.agents.list.queryKey(), (all) =>
        all?.map((each) => (each.name === name ? stored : each)),
      );
      dropDraft(name);
      toast.done(`Saved ${name}.${lost.length > 0 ? ` It lost ${countOf(lost.length, 'tool')}.` : ''}`);
    },
    onSettled: () => setAsking(undefined),
    meta: { showsOwnError: edits !== undefined },
  });
  const save = useMutation({
    async mutationFn(next: AgentProfile) {
      const step = { name, basis: saved, profile: next };
      if (wideningsOf(saved, next).length === 0) store.mutate(step);
      else setAsking({ step, change: await api.agents.preview.query({ name, profile: next }) });
    },
  });
  const busy = save.isPending || store.isPending;
  const widens = agentProfileSchema.safeParse(profile).success && wideningsOf(saved, profile).length > 0;

  function edit(change: Edits) {
    editDraft(name, saved, change);
    store.reset();
  }

  return (
    <>
      <ProfileEditor
        profile={profile}
        onEdit={edit}
        aboveReach={
          <Suggestion
            name={name}
            disabled={edits !== undefined}
            busy={busy}
            onApply={save.mutate}
            onTry={edit}
          />
        }
        bar={
          edits
            ? {
                action: widens ? 'Review and save' : 'Save',
                note: widens
                  ? 'This gives the agent more access. You review it before it is saved.'
                  : 'This adds no access. It applies from the next call.',
                error: store.error?.message,
                busy,
                onSave: () => save.mutate(profile),
                onDiscard: () => dropDraft(name),
              }
            : null
        }
      />
      {asking && (
        <WideningDialog
          name={name}
          change={asking.change}
          busy={store.isPending}
          onClose={() => setAsking(undefined)}
          onConfirm={() => store.mutate(asking.step)}
        />
      )}
    </>
  );
}

import { useMutation, useQuery } from '@tanstack/react-query';
import { secretNamesOf } from '#shared/secret-names.ts';
import { api } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { ArrivalCard } from '../import/arrival-card.tsx';
import type { Trial } from '../run/use-trials.ts';
import { ToolAccess } from '../tool-access.tsx';

interface ReviewDialogProps {
  toolKey: string;
  agent: string;
  /** Holds the tool as it was when the review began, whatever the agent writes meanwhile. */
  trial: Trial;
  onAgreed: () => void;
  onClose: () => void;
}

/** All that a person needs to judge an agent's draft, before it is published or runs with its grants. */
export function ReviewDialog({
  toolKey: key,
  agent,
  trial: { kind, tool },
  onAgreed,
  onClose,
}: ReviewDialogProps) {
  const { data: pass, error } = useQuery({
    queryKey: ['draft review', key, tool],
    queryFn: ({ signal }) => api.tools.test.mutate({ key, definition: tool }, { signal }),
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
  const publishing = kind === 'publish';
  const names = secretNamesOf(tool);
  const agree = useMutation({
    async mutationFn() {
      if (publishing && names.length > 0) await api.tools.allowSecrets.mutate({ key, names });
    },
    onSuccess: onAgreed,
  });
  const publish = names.length > 0 ? 'Allow the secrets and publish' : 'Publish';
  const verdict = pass?.passed ? 'Its tests pass offline' : 'Its tests do not pass';

  return (
    <Dialog
      size="lg"
      title={<SafeText text={`Review the draft by ${agent}`} />}
      description="An agent wrote this code and its tests. Passing them does not show that it is safe."
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="primary"
            disabled={publishing && pass?.passed !== true}
            busy={agree.isPending}
            onClick={() => agree.mutate()}
          >
            {publishing ? publish : 'Run with its grants'}
          </Button>
        </>
      }
    >
      <ScrollArea label="Review" className="flex max-h-[62vh] flex-col gap-3">
        {pass || error ? (
          <Notice tone={pass?.passed ? 'ok' : 'danger'} title={verdict}>
            {error && <SafeText text={error.message} />}
            {pass?.cases.map(({ name, failure }, index) => (
              <SafeText
                key={index}
                text={`${name}: ${failure ?? 'passed'}`}
                className="block wrap-anywhere"
              />
            ))}
          </Notice>
        ) : (
          <Notice title="Running its tests offline…" />
        )}
        <ArrivalCard tool={tool} replaces={undefined} />
        {publishing && <ToolAccess tool={tool} />}
      </ScrollArea>
    </Dialog>
  );
}

import { useMutation, useQuery } from '@tanstack/react-query';
import { CLIENT_NAMES, type ClientId } from '#shared/connect-views.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDiff } from '../../ui/file-diff.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';

interface UndoDialogProps {
  client: ClientId;
  onClose: () => void;
  onUndone: () => void;
}

export function UndoDialog({ client, onClose, onUndone }: UndoDialogProps) {
  const query = useQuery(trpc.connect.planUndo.queryOptions({ client }, { gcTime: 0 }));
  const undo = useMutation(
    trpc.connect.undo.mutationOptions({ onSuccess: onUndone, onError: () => void query.refetch() }),
  );
  const plan = query.data;
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="danger"
        busy={undo.isPending}
        disabled={!plan}
        onClick={() => plan && undo.mutate({ client, basis: plan.basis })}
      >
        Disconnect
      </Button>
    </>
  );
  return (
    <Dialog
      size="lg"
      onClose={onClose}
      title={`Disconnect ${CLIENT_NAMES[client]}?`}
      description="Changes that you have made to its config since then stay."
      footer={footer}
    >
      <div className="flex flex-col gap-3">
        <LoadFailure query={query} />
        {undo.error && (
          <Notice tone="danger">
            <SafeText text={undo.error.message} />
          </Notice>
        )}
        {plan && plan.restored.length > 0 && (
          <Notice tone="warn">
            <SafeText text={`It will use ${plan.restored.join(', ')} without Gatehouse again.`} />
          </Notice>
        )}
        {plan?.hooks && (
          <Notice tone="warn">
            Its hooks are removed, so its own shell, file and web tools will run unguarded.
          </Notice>
        )}
        {plan && <FileDiff path={plan.path} diff={plan.diff} />}
        {plan?.hooks && <FileDiff path={plan.hooks.path} diff={plan.hooks.diff} />}
        {plan?.hooks?.policy && <FileDiff {...plan.hooks.policy} />}
        {plan?.removedAgents.map((agent) => (
          <p key={agent} className="text-soft">
            The agent {agent} is removed. Its calls stay in Activity.
          </p>
        ))}
      </div>
    </Dialog>
  );
}

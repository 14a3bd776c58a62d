import { useMutation } from '@tanstack/react-query';
import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { usersOfSecret } from '#shared/secret-users.ts';
import type { SecretView } from '#shared/tool-views.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { SecretDialog } from './secret-dialog.tsx';
import { SecretsTable } from './secrets-table.tsx';
import { useSecrets } from './use-secrets.ts';

export function SecretsSection() {
  const list = useSecrets();
  const secrets = list.data ?? [];
  const [setting, setSetting] = useState<{ name: string | null }>();
  const [removing, setRemoving] = useState<SecretView>();
  const remove = useMutation(
    trpc.secrets.remove.mutationOptions({ onSuccess: () => setRemoving(undefined) }),
  );
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setSetting({ name: null })}>
      Add a secret
    </Button>
  );

  return (
    <>
      <LoadFailure query={list} />
      {secrets.length > 0 ? (
        <>
          <SecretsTable secrets={secrets} onSet={(name) => setSetting({ name })} onRemove={setRemoving} />
          <div className="flex items-center justify-between gap-4">
            <p className="text-xs text-faint">
              A tool refers to a secret in a variable, as <code className="text-ink">{'${NAME}'}</code>, and
              can read it once you allow that.
            </p>
            {add}
          </div>
        </>
      ) : (
        list.isSuccess && (
          <div className="rounded-lg border">
            <EmptyState icon={KeyRound} title="No secrets yet" action={add}>
              A tool refers to a secret in a variable, as {'${NAME}'}, and can read it once you allow that.
            </EmptyState>
          </div>
        )
      )}
      {setting && (
        <SecretDialog name={setting.name} secrets={secrets} onClose={() => setSetting(undefined)} />
      )}
      {removing && (
        <ConfirmDialog
          danger
          title={`Remove ${removing.name}?`}
          description={
            <>
              Its value cannot be restored.{' '}
              {usersOfSecret(removing).length > 0 && (
                <SafeText
                  text={`Unless the environment has it, these stop working: ${usersOfSecret(removing).join(', ')}.`}
                />
              )}
            </>
          }
          action="Remove"
          busy={remove.isPending}
          onClose={() => setRemoving(undefined)}
          onConfirm={() => remove.mutate({ name: removing.name })}
        />
      )}
    </>
  );
}

import { useMutation } from '@tanstack/react-query';
import { useId, useState } from 'react';
import { secretNameProblem } from '#shared/secret-names.ts';
import type { SecretView } from '#shared/tool-views.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { toast } from '../../ui/toast.tsx';
import { SecretValueInput } from './secret-value-input.tsx';

interface SecretDialogProps {
  /** Null for a new secret. */
  name: string | null;
  secrets: SecretView[];
  onClose: () => void;
}

export function SecretDialog({ name: fixed, secrets, onClose }: SecretDialogProps) {
  const formId = useId();
  const [typed, setTyped] = useState('');
  const [value, setValue] = useState('');
  const name = fixed ?? typed.trim().toUpperCase();
  const problem = name === '' ? undefined : secretNameProblem(name);
  const replaces = secrets.some((secret) => secret.name === name && secret.source === 'vault');
  const ready = name !== '' && problem === undefined && value.trim() !== '';
  const set = useMutation(
    trpc.secrets.set.mutationOptions({
      gcTime: 0,
      meta: { showsOwnError: true },
      onSuccess() {
        toast.done(`Stored ${name}.`);
        onClose();
      },
    }),
  );

  return (
    <Dialog
      size="sm"
      title={fixed === null ? 'Add a secret' : `${replaces ? 'Replace' : 'Set'} ${fixed}`}
      description="The value is encrypted on this machine, and is never shown again."
      staysOnOutsideClick={value !== ''}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" form={formId} variant="primary" busy={set.isPending} disabled={!ready}>
            {replaces ? 'Replace' : 'Store'}
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (ready) set.mutate({ name, value: value.trim() });
        }}
      >
        {fixed === null && (
          <Field
            label="Name"
            hint={
              replaces
                ? 'A secret with this name exists. Its value will be replaced.'
                : `A tool refers to it as \${${name || 'NAME'}}.`
            }
            error={problem && `${problem}.`}
          >
            <Input
              mono
              className="uppercase"
              placeholder="GITHUB_TOKEN"
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
          </Field>
        )}
        <Field label="Value" error={set.error?.message}>
          <SecretValueInput value={value} onChange={setValue} />
        </Field>
      </form>
    </Dialog>
  );
}

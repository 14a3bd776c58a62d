import { useMutation } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { SecretValueInput } from './secret-value-input.tsx';
import { SourceBadge } from './source-badge.tsx';
import { useSecrets } from './use-secrets.ts';

/** A secret that a tool names: whether it has a value, and a place to set one if not. */
export function SecretStatus({ name, children }: { name: string; children?: ReactNode }) {
  const { data: secrets } = useSecrets();
  const source = secrets?.find((secret) => secret.name === name)?.source ?? null;
  const [value, setValue] = useState('');
  const set = useMutation(trpc.secrets.set.mutationOptions({ gcTime: 0, onSuccess: () => setValue('') }));
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex min-h-6 items-center gap-1.5">
        <KeyRound className="text-faint" />
        <span className="min-w-0 font-mono text-xs wrap-anywhere">{name}</span>
        {secrets && <SourceBadge source={source} />}
        <span className="ml-auto flex">{children}</span>
      </div>
      {secrets && source === null && (
        <form
          className="flex gap-1.5"
          onSubmit={(event) => {
            event.preventDefault();
            set.mutate({ name, value: value.trim() });
          }}
        >
          <SecretValueInput aria-label={`Value of ${name}`} value={value} onChange={setValue} />
          <Button type="submit" busy={set.isPending} disabled={value.trim() === ''}>
            Set
          </Button>
        </form>
      )}
    </div>
  );
}

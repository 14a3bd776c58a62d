import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { countOf } from '#shared/count.ts';
import { PROVIDER_PRESETS, type ProviderView } from '#shared/playground-providers.ts';
import { trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ProviderDialog } from '../playground/provider-dialog.tsx';

export function ProvidersSection() {
  const providers = useQuery(trpc.providers.list.queryOptions());
  const [preset, setPreset] = useState<string>();
  return (
    <>
      <LoadFailure query={providers} />
      {providers.data && providers.data.length > 0 && (
        <ul aria-label="Model providers" className="divide-y rounded-lg border">
          {providers.data.map((provider) => (
            <Row key={provider.id} provider={provider} />
          ))}
        </ul>
      )}
      <div role="group" aria-label="Add a provider" className="flex flex-wrap gap-2">
        {[...PROVIDER_PRESETS, { name: 'Another' }].map(({ name }) => (
          <Button key={name} icon={Plus} onClick={() => setPreset(name)}>
            {name}
          </Button>
        ))}
      </div>
      {preset && <ProviderDialog preset={preset} onClose={() => setPreset(undefined)} />}
    </>
  );
}

function Row({ provider }: { provider: ProviderView }) {
  const { id, name, baseUrl, hasKey } = provider;
  const [asking, setAsking] = useState<'change' | 'remove'>();
  const close = () => setAsking(undefined);
  const models = useQuery(trpc.providers.models.queryOptions({ id }, { enabled: false }));
  const remove = useMutation(trpc.providers.remove.mutationOptions());
  return (
    <li className="flex flex-col gap-2 px-3 py-2.5">
      <div className="flex items-center gap-1.5">
        <div className="mr-auto min-w-0">
          <div className="flex items-center gap-2">
            <SafeText text={name} className="truncate font-medium" />
            {hasKey && <Badge icon={KeyRound}>Key stored</Badge>}
          </div>
          <SafeText text={baseUrl} className="block truncate font-mono text-xs text-faint" />
        </div>
        <Button busy={models.isFetching} onClick={() => void models.refetch()}>
          List its models
        </Button>
        <IconButton icon={Pencil} label={`Change ${name}`} onClick={() => setAsking('change')} />
        <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setAsking('remove')} />
      </div>
      {models.error && <Notice tone="danger">{models.error.message}</Notice>}
      {models.isSuccess && (
        <Notice tone="ok" title={countOf(models.data.length, 'model')}>
          <SafeText text={models.data.join(', ')} className="line-clamp-3 font-mono text-xs" />
        </Notice>
      )}
      {asking === 'change' && <ProviderDialog provider={provider} onClose={close} />}
      <ConfirmDialog
        danger
        open={asking === 'remove'}
        title={<SafeText text={`Remove ${name}?`} />}
        description="Its key is erased. Its chats are kept, and can continue with another provider."
        action="Remove"
        busy={remove.isPending}
        onClose={close}
        onConfirm={() => remove.mutate({ id })}
      />
    </li>
  );
}
